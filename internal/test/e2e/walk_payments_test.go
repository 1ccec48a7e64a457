package e2e

import (
	"path/filepath"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

// withSale makes the order INV-77, of USD 40, before a case.
func withSale(a args) func(client) args {
	return func(c client) args {
		c.Sale("INV-77", "40.00", "USD")
		return a
	}
}

// withDeposit has a customer authorise the hold DEP-7, of USD 200, before a case.
func withDeposit(a args) func(client) args {
	return func(c client) args {
		c.Add(sandbox.Row{Order: "DEP-7", Amount: 20000, Currency: "USD", Code: "1", Hold: true, Email: "guest@example.com"})
		return a
	}
}

// paysHostedPage checks that paying the page of a result makes a movement of this kind.
func paysHostedPage(kind string) func(client, result) {
	return func(c client, r result) {
		c.Run("sandbox", "pay", r.Get("url")).Succeeds()
		c.Call("tilopay_get_transaction", args{"orderNumber": r.Get("orderNumber")}).Is("movements.0.kind", kind, "movements.0.amount", "19.99")
	}
}

func paymentsCases() []walkCase {
	page := args{"amount": "19.99", "currency": "USD", "name": "Rita Vega", "email": "rita@example.com"}
	return []walkCase{{
		tool: "tilopay_list_transactions", args: withSale(args{"email": "ana@example.com"}),
		check: func(_ client, r result) {
			r.Is("total", "1", "transactions.0.orderNumber", "PFC000123-INV-77", "transactions.0.amount", "40.00", "transactions.0.kind", "sale")
		},
	}, {
		tool: "tilopay_get_transaction", args: withSale(args{"orderNumber": "PFC000123-INV-77"}), record: true,
		check: func(_ client, r result) {
			r.Is("refundable", "40.00", "paid", "true", "movements.0.commission", "1.70")
		},
	}, {
		tool: "tilopay_find_payment", args: withSale(args{"email": "ana@example.com", "amount": "40"}),
		check: func(_ client, r result) { r.Is("paid", "true", "total", "1", "matches.0.orderNumber", "INV-77") },
	}, {
		tool: "tilopay_refunds_list",
		args: func(c client) args {
			c.Sale("INV-77", "40.00", "USD")
			c.Add(sandbox.Row{Order: "INV-77", Prefix: sandbox.RefundPrefix, Amount: 1500, Currency: "USD", Code: "1101"})
			return nil
		},
		check: func(_ client, r result) {
			r.Find("refunds", "original_order", "INV-77").Is("amount", "15.00", "transactionStatus", "refund")
		},
	}, {
		tool: "tilopay_list_receipts", args: withSale(args{"email": "ana@example.com"}),
		check: func(_ client, r result) {
			r.Is("total", "1", "receipts.0.order_number", "INV-77", "totals.USD", "40.00")
		},
	}, {
		tool: "tilopay_explain_decline", args: given(args{"code": "B51"}),
		check: func(_ client, r result) { r.Is("reason", "insufficient_funds", "retry", "later").Has("otra") },
	}, {
		tool: "tilopay_deposit_list", args: withDeposit(args{"email": "guest@example.com"}),
		check: func(_ client, r result) {
			r.Is("deposits.0.orderNumber", "DEP-7", "deposits.0.days_left", "7", "held.USD", "200.00")
		},
	}, {
		tool: "tilopay_create_checkout", args: given(page), check: paysHostedPage("sale"),
	}, {
		tool: "tilopay_deposit_create", args: given(page), check: paysHostedPage("hold"),
	}, {
		tool: "tilopay_deposit_extend", args: withDeposit(args{"orderNumber": "DEP-7", "card": "guest-card-token"}), record: true,
		check: func(c client, r result) {
			r.Is("observed.held", "200.00", "observed.previous.held", "0.00").Lacks("guest-card-token")
			harness.Equal(c.T, "new hold", c.Approved(r.Get("orderNumber"), ""), "200.00")
			harness.Equal(c.T, "release", c.Approved("DEP-7", sandbox.ReversalPrefix), "200.00")
		},
	}, {
		tool: "tilopay_send_receipt", args: withSale(args{"orderNumber": "INV-77"}), record: true,
		check: func(c client, r result) {
			r.Is("to", "ana@example.com")
			sent, err := filepath.Glob(filepath.Join(c.Dir(), "outbox", "*"))
			c.Check(err)
			harness.Equal(c.T, "emails", len(sent), 1)
		},
	}, {
		tool: "tilopay_modify_transaction", args: withSale(args{"orderNumber": "INV-77", "action": "refund", "amount": "15"}), record: true,
		check: func(c client, r result) {
			r.Is("observed.refunded", "15.00", "observed.refundable", "25.00")
			harness.Equal(c.T, "refunds", c.Approved("INV-77", sandbox.RefundPrefix), "15.00")
		},
	}}
}
