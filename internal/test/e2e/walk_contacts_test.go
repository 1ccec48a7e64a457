package e2e

import "time"

func reminderArgs(c client) args {
	return args{"charge_id": "4003", "send_at": c.Now().Add(48 * time.Hour).Format(time.RFC3339)}
}

func contactsCases() []walkCase {
	return []walkCase{{
		tool: "tilopay_list_contacts", args: given(args{"search": "JOSE solis"}),
		check: func(_ client, r result) { r.Is("total", "1", "contacts.0.name", "José Solís") },
	}, {
		tool: "tilopay_list_reminders",
		args: func(c client) args {
			c.Do("tilopay_create_reminder", reminderArgs(c)).Done()
			return nil
		},
		check: func(_ client, r result) {
			r.Is("total", "1", "reminders.0.state", "scheduled", "reminders.0.charge_id", "4003")
		},
	}, {
		tool: "tilopay_list_messages",
		args: func(c client) args {
			c.Call("tilopay_send_payment_link_whatsapp", args{"link_url": newCharge(c).Get("url")}).Done()
			return nil
		},
		check: func(_ client, r result) {
			r.Is("total", "1", "messages.0.to", "+50688887777", "messages.0.status", "prepared")
		},
	}, {
		tool: "tilopay_save_contact", args: given(args{"name": "Rosa Quirós", "phone": "8888 7777"}),
		check: func(c client, r result) {
			c.Call("tilopay_list_contacts", args{"search": "quiros"}).Is("contacts.0.id", r.Get("id"), "contacts.0.phone", "+50688887777")
		},
	}, {
		tool: "tilopay_create_reminder", args: reminderArgs, record: true,
		check: func(c client, r result) {
			c.Call("tilopay_list_reminders", nil).Is("reminders.0.id", r.Get("id"), "reminders.0.email", "jose.solis@example.com")
		},
	}, {
		tool: "tilopay_delete_contact", args: given(args{"name": "Ana Mora"}), record: true,
		check: func(c client, _ result) {
			c.Call("tilopay_list_contacts", args{"search": "ana.mora@"}).Is("total", "0")
		},
	}, {
		tool: "tilopay_cancel_reminder", record: true,
		args: func(c client) args {
			return args{"id": c.Do("tilopay_create_reminder", reminderArgs(c)).Done().Get("id")}
		},
		check: func(c client, _ result) { c.Call("tilopay_list_reminders", nil).Is("reminders.0.state", "cancelled") },
	}}
}
