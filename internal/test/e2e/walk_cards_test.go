package e2e

import (
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

// withSavedCard names the first customer's card by its handle.
func withSavedCard(a args) func(client) args {
	return func(c client) args {
		email := sandbox.SavedCards()[0].Email
		return a.With("email", email, "card", c.Call("tilopay_list_saved_cards", args{"email": email}).Get("cards.0.card"))
	}
}

// collectFromAna charges the first affiliate, and returns the collection's code.
func collectFromAna(c client) string {
	return c.Do("tilopay_saved_cards_create_payments", args{"reason": "Marzo", "users": []args{{"id": 1}}}).Done().Get("items.0.collection")
}

func cardsCases() []walkCase {
	ana := sandbox.SavedCards()[0]
	return []walkCase{{
		tool: "tilopay_list_saved_cards", args: given(args{"email": ana.Email}),
		check: func(c client, r result) {
			r.Is("total", "1", "cards.0.name", ana.Name(), "cards.0.last4", ana.Last4)
			c.AssertNowhere(ana.Token)
		},
	}, {
		tool: "tilopay_saved_cards_list_groups", args: given(nil),
		check: func(_ client, r result) {
			r.Is("total", "2", "groups.0.name", "Mensualidad", "groups.0.amount", "25000.00")
		},
	}, {
		tool: "tilopay_saved_cards_list_affiliates", args: given(args{"group_id": "mensualidad"}), record: true,
		check: func(_ client, r result) {
			r.Is("total", "4", "affiliates.0.email", ana.Email, "affiliates.0.other.card", "****"+ana.Last4)
		},
	}, {
		tool: "tilopay_saved_cards_list_collections",
		args: func(c client) args {
			collectFromAna(c)
			return nil
		},
		check: func(_ client, r result) { r.Is("total", "1").Has("Marzo") },
	}, {
		tool: "tilopay_saved_cards_get_collection", args: func(c client) args { return args{"code": collectFromAna(c)} }, record: true,
		check: func(_ client, r result) {
			r.Is("outcomes.approved", "1", "charges.0.email", ana.Email, "charges.0.amount", "25000.00")
		},
	}, {
		tool: "tilopay_request_saved_card", args: given(args{"email": "new@example.com", "first_name": "Eva", "last_name": "Rojas"}),
		check: func(c client, r result) {
			pages, err := c.Tilopay.CardPages()
			c.Check(err)
			harness.Equal(c.T, "the page", pages[0], sandbox.CardPage{URL: r.Get("url"), Email: "new@example.com", Redirect: r.Get("return_url"), Language: "es"})
		},
	}, {
		tool: "tilopay_saved_cards_save_group", args: given(args{"group_id": 1, "amount": "27000"}), record: true,
		check: func(_ client, r result) { r.Is("observed.amount", "27000.00", "observed.name", "Mensualidad") },
	}, {
		tool: "tilopay_saved_cards_create_signup_url", args: given(args{"group_id": 2}), record: true,
		check: func(c client, r result) {
			c.Run("sandbox", "pay", r.Get("url")).Succeeds()
			c.Call("tilopay_saved_cards_list_affiliates", args{"group_id": 2}).Is("total", "4", "affiliates.3.base_amount", "120.00")
		},
	}, {
		tool: "tilopay_saved_cards_edit_affiliate", args: given(args{"affiliate_id": 1, "base_amount": "20000", "city": "Cartago"}), record: true,
		check: func(_ client, r result) {
			r.Is("observed.base_amount", "20000.00", "observed.city", "Cartago", "observed.phone", ana.Phone)
		},
	}, {
		tool: "tilopay_charge_saved_card", args: withSavedCard(args{"amount": "19.99", "currency": "USD"}), record: true,
		check: func(c client, r result) {
			r.Is("observed.paid", "true")
			harness.Equal(c.T, "charges", c.Approved(r.Get("orderNumber"), ""), "19.99")
			c.AssertNowhere(ana.Token)
		},
	}, {
		tool: "tilopay_saved_cards_create_payments", args: given(args{"reason": "Marzo", "groups": []args{{"id": 1}}}), record: true,
		check: func(c client, r result) {
			r.Is("requested.CRC", "100000.00", "observed.done", "4", "items.3.observed.outcome", "approved")
			c.Call("tilopay_get_transaction", args{"orderNumber": r.Get("items.3.observed.orderNumber")}).Is("captured", "25000.00")
		},
	}, {
		tool: "tilopay_remove_saved_card", args: withSavedCard(nil), record: true,
		check: func(c client, _ result) {
			removed, err := c.Tilopay.CardRemoved(ana.Token)
			c.Check(err)
			harness.Equal(c.T, "removed at Tilopay", removed, true)
			c.Call("tilopay_list_saved_cards", args{"email": ana.Email}).Is("total", "0")
		},
	}}
}
