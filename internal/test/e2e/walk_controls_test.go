package e2e

func controlsCases() []walkCase {
	previewed := func(c client) result {
		c.Sale("INV-77", "40.00", "USD")
		return c.Call(modify, refund)
	}
	made := func(c client) result { return c.Call(modify, c.Prove(previewed(c), refund)).Done() }
	after := func(first func(client) result, a args) func(client) args {
		return func(c client) args {
			first(c)
			return a
		}
	}
	return []walkCase{{
		tool: "tilopay_list_pending_confirmations", args: after(previewed, nil),
		check: func(c client, r result) { r.Is("total", "1", "approvals.0.tool", modify).Lacks(c.Code()) },
	}, {
		tool: "tilopay_list_operations", args: after(made, nil),
		check: func(_ client, r result) {
			r.Is("total", "1", "operations.0.status", "done", "operations.0.money.0.amount", "15.00")
		},
	}, {
		tool: "tilopay_get_operation", record: true,
		args:  func(c client) args { return args{"operation_id": made(c).Get("operation_id")} },
		check: func(_ client, r result) { r.Is("status", "done", "tool", modify, "observed.refunded", "15.00") },
	}, {
		tool: "tilopay_audit_search", args: after(made, args{"tool": modify, "decision": "done"}),
		check: func(_ client, r result) { r.Is("total", "1", "entries.0.amount", "USD 15.00") },
	}, {
		tool: "tilopay_audit_verify", args: after(made, nil),
		check: func(_ client, r result) { r.Is("intact", "true", "breaks", "[]") },
	}, {
		tool: "tilopay_api_request", args: given(args{"path": "/api/v1/getIntegrationSetting"}),
		check: func(_ client, r result) { r.Is("response.setting.currencies", `["CRC","USD"]`).Lacks("secret", "key") },
	}, {
		tool: "tilopay_cancel_confirmation",
		args: func(c client) args { return args{"approval_id": previewed(c).Get("approval_id")} },
		check: func(c client, r result) {
			r.Is("observed.state", "cancelled")
			c.Call("tilopay_list_pending_confirmations", nil).Is("total", "0")
		},
	}}
}
