package e2e

import (
	"slices"
	"strings"

	"tilopay-mcp/internal/base/addr"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/test/harness"
)

const supplierIBAN = "CR32099900000098765432"

func transferOf(amount string) args {
	return args{"destination_iban": supplierIBAN, "beneficiary_name": "Equipos del Valle", "amount": amount, "currency": "CRC"}
}

func pendingTransfer(c client) args {
	return args{"transfer_id": c.Do("baas_send_transfer", transferOf("25000")).Done().Get("transfer_id")}
}

// waitingApproval has another operator send a transfer that is large enough to need a second person.
func waitingApproval(c client) args {
	c.Run("operators", "add", "ana", "--scopes", "read,write,operate").Succeeds()
	ana := c.Connect("--operator", "ana")
	id := ana.Do("baas_send_transfer", transferOf("600000")).Done().Get("transfer_id")
	ana.Do("baas_confirm_transfer", args{"transfer_id": id}).Done().Is("transfer_status", "awaiting_approval")
	return args{"approval_id": c.Call("banca_list_approvals", nil).Get("items.0.approval_id"), "decision": "approve"}
}

func newCoupon(c client) args {
	return args{"plan_id": c.Call("tilopay_recurring_list_plans", nil).Get("plans.0.plan_id"), "code": "VERANO", "discount_type": "percent", "discount": "15"}
}

func hostedAmount(c client, r result, path string) money.Amount {
	c.T.Helper()
	amount, ok := money.Read(r.Get(path))
	harness.Equal(c.T, path+" is an amount", ok, true)
	return amount
}

func relayCases() []walkCase {
	return slices.Concat(settlementCases(), bankCases(), couponCases())
}

func settlementCases() []walkCase {
	return []walkCase{{
		tool: "tilopay_settlement_balance", args: given(nil),
		check: func(c client, _ result) {
			pending := func() (sum money.Amount) {
				for _, balance := range c.Call("tilopay_settlement_balance", nil).Each("balances") {
					if balance.Get("currency") == "USD" {
						sum += hostedAmount(c, balance, "subtotal")
					}
				}
				return sum
			}
			before := pending()
			c.Sale("INV-77", "40.00", "USD")
			harness.Equal(c.T, "growth of the pending balance", pending()-before, 40_00)
		},
	}, {
		tool: "tilopay_settlements_list", args: given(args{"limit": 3}),
		check: func(c client, r result) {
			r.Is("items.#", "3", "truncated", "true")
			total := hostedAmount(c, r, "items.0.subtotal")
			for deduction := range strings.FieldsSeq("commission iva_commission retention retention_iva cost iva_tilopay transfer transfer_iva") {
				total -= hostedAmount(c, r, "items.0."+deduction)
			}
			r.Is("items.0.total", total.String())
		},
	}, {
		tool: "tilopay_settlement_transactions", record: true,
		args: func(c client) args {
			return args{"settlement_id": c.Call("tilopay_settlements_list", nil).Get("items.2.id"), "limit": 5}
		},
		check: func(c client, r result) {
			order := c.Call("tilopay_get_transaction", args{"orderNumber": r.Get("items.0.orderNumber")}).OK()
			order.Find("movements", "id", r.Get("items.0.id")).Is("amount", r.Get("items.0.amount"))
		},
	}, {
		tool: "tilopay_billing_list", args: given(nil),
		check: func(c client, r result) {
			r.Is("items.0.settlement_id", c.Call("tilopay_settlements_list", nil).Get("items.0.id"))
		},
	}, {
		tool: "tilopay_static_payment_qr", args: given(nil),
		check: func(c client, r result) {
			r.Has("https://tp.cr/")
			harness.Equal(c.T, "the image is a PNG", strings.HasPrefix(string(r.Image), "\x89PNG"), true)
		},
	}}
}

func bankCases() []walkCase {
	statusOf := func(c client, r result) string {
		return c.Call("baas_get_transfer", args{"transfer_id": r.Get("transfer_id")}).Get("status")
	}
	return []walkCase{{
		tool: "baas_list_accounts", args: given(nil),
		check: func(_ client, r result) { r.Is("total", "2", "items.0.iban", "CR****5601") },
	}, {
		tool: "baas_list_movements", record: true,
		args: func(c client) args {
			pendingTransfer(c)
			return args{"account_id": "ACC-CRC"}
		},
		check: func(_ client, r result) {
			r.Is("items.0.amount", "-25000.00", "items.1.type", "deposit").Lacks(supplierIBAN, "USD")
		},
	}, {
		tool: "baas_get_transfer", args: pendingTransfer, record: true,
		check: func(_ client, r result) { r.Is("status", "pending_code", "destination_iban", "CR****5432") },
	}, {
		tool: "banca_list_approvals",
		args: func(c client) args {
			waitingApproval(c)
			return nil
		},
		check: func(_ client, r result) { r.Is("total", "1", "items.0.amount", "600000.00") },
	}, {
		tool: "baas_get_account_number", args: given(args{"account_id": "ACC-USD"}), record: true,
		check: func(c client, r result) {
			_, err := addr.ParseIBAN(r.Get("iban"))
			c.Check(err)
		},
	}, {
		tool: "baas_send_transfer", args: given(transferOf("25000")),
		check: func(c client, r result) {
			r.Is("observed.transfer_status", "awaiting_code").Lacks(supplierIBAN)
			harness.Equal(c.T, "status", statusOf(c, r), "pending_code")
		},
	}, {
		tool: "baas_confirm_transfer", args: pendingTransfer, record: true,
		check: func(c client, r result) {
			harness.Equal(c.T, "status", statusOf(c, r), "completed")
			c.Run("codes").Succeeds("No approval is open")
		},
	}, {
		tool: "banca_decide_approval", args: waitingApproval, record: true,
		check: func(c client, r result) { harness.Equal(c.T, "status", statusOf(c, r), "completed") },
	}}
}

func couponCases() []walkCase {
	const list = "tilopay_recurring_list_coupons"
	create := func(c client) string {
		return c.Do("tilopay_recurring_create_coupon", newCoupon(c)).Done().Get("observed.coupon.id")
	}
	return []walkCase{{
		tool: list,
		args: func(c client) args {
			create(c)
			return args{"plan_id": newCoupon(c)["plan_id"]}
		},
		check: func(c client, r result) {
			r.Is("total", "1", "items.0.code", "VERANO")
			c.Call(list, args{"plan_id": 8}).Is("total", "0")
		},
	}, {
		tool: "tilopay_recurring_create_coupon", args: newCoupon,
		check: func(c client, _ result) { c.Call(list, nil).Is("items.0.discount", "15.00") },
	}, {
		tool: "tilopay_recurring_delete_coupon", args: func(c client) args { return args{"coupon_id": create(c)} }, record: true,
		check: func(c client, r result) {
			r.Is("observed.exists", "false")
			c.Call(list, nil).Is("total", "0")
		},
	}}
}
