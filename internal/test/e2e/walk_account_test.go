package e2e

import "tilopay-mcp/internal/test/harness"

func accountCases() []walkCase {
	clerk := func(c client) result {
		return c.Call("tilopay_list_employees", nil).Find("employees", "name", "clerk")
	}
	return []walkCase{{
		tool: "tilopay_get_business_profile", args: given(nil),
		check: func(_ client, r result) {
			r.Is("name", "Gimnasio Pura Vida", "currency", "CRC", "timezone", "America/Costa_Rica")
		},
	}, {
		tool: "tilopay_account_status", args: given(nil),
		check: func(_ client, r result) {
			r.Is("credentials", "working", "channels.mail", "true").Lacks(`"mode":"unknown"`)
		},
	}, {
		tool: "tilopay_whoami", args: given(nil),
		check: func(_ client, r result) { r.Is("name", "owner", "role", "owner", "commerces", `["default","other"]`) },
	}, {
		tool: "tilopay_help_guides", args: given(args{"query": "modify transaction"}),
		check: func(_ client, r result) { r.Is("sections.0.heading", "tilopay_modify_transaction") },
	}, {
		tool: "tilopay_list_employees", args: given(nil),
		check: func(_ client, r result) {
			r.Is("total", "2", "employees.0.name", "clerk", "employees.0.role", "employee")
		},
	}, {
		tool: "tilopay_update_business_profile", args: given(args{"name": "Gimnasio Sur", "timezone": "America/Panama"}),
		check: func(c client, _ result) {
			c.Call("tilopay_get_business_profile", nil).Is("name", "Gimnasio Sur", "timezone", "America/Panama")
			c.Run("config", "get", "--commerce", "other", "timezone").Succeeds("America/Costa_Rica")
		},
	}, {
		tool: "tilopay_switch_commerce", args: given(args{"commerce": "other"}),
		check: func(c client, r result) {
			r.Is("active", "other")
			c.Commerce = ""
			c.Call("tilopay_list_transactions", nil).Is("commerce", "other", "total", "0")
		},
	}, {
		tool: "tilopay_add_employee", args: given(args{"name": "Ana", "scopes": []string{"read"}, "cap_per_day": []string{"USD=100"}}),
		check: func(c client, _ result) {
			c.Connect("--operator", "ana").Call("tilopay_whoami", nil).Is("scopes", `["read"]`, "left_today.USD", "100.00", "commerces", `["default"]`)
		},
	}, {
		tool: "tilopay_update_employee", args: given(args{"name": "clerk", "enabled": false}),
		check: func(c client, _ result) { clerk(c).Is("enabled", "false") },
	}, {
		tool: "tilopay_remove_employee", args: given(args{"name": "clerk"}),
		check: func(c client, r result) {
			r.Has("changing them at Tilopay")
			c.Call("tilopay_list_employees", nil).Is("total", "1")
		},
	}, {
		tool: "tilopay_unlink_account", args: given(nil),
		check: func(c client, r result) {
			r.Is("observed.linked", "false")
			c.Call("tilopay_list_transactions", nil).Fails("not_configured", " login --commerce default`")
			harness.Equal(c.T, "linked commerces", c.SQL("SELECT name FROM commerces WHERE revision <> ''"), "other")
		},
	}}
}
