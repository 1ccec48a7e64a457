package payments_test

import (
	"time"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

type args = harness.Args

const (
	list     = "tilopay_list_transactions"
	get      = "tilopay_get_transaction"
	modify   = "tilopay_modify_transaction"
	find     = "tilopay_find_payment"
	refunds  = "tilopay_refunds_list"
	receipts = "tilopay_list_receipts"
	deposits = "tilopay_deposit_list"
	checkout = "tilopay_create_checkout"
	extend   = "tilopay_deposit_extend"
	send     = "tilopay_send_receipt"

	day = 24 * time.Hour
	ana = "ana@example.com"
)

// row is Ana's approved payment of whole dollars, some time before the clock's start.
func row(order string, dollars money.Amount, ago time.Duration) sandbox.Row {
	return sandbox.Row{Order: order, Amount: dollars * 100, Currency: "USD", Code: "1", Email: ana, Date: harness.Start.Add(-ago)}
}

func hold(order string, dollars money.Amount, ago time.Duration) sandbox.Row {
	r := row(order, dollars, ago)
	r.Hold = true
	return r
}

// after is a later movement of an order.
func after(prefix, order string, dollars money.Amount, ago time.Duration) sandbox.Row {
	r := coded("1101", row(order, dollars, ago))
	r.Prefix = prefix
	return r
}

func coded(code string, r sandbox.Row) sandbox.Row {
	r.Code = code
	return r
}

func testMode(r sandbox.Row) sandbox.Row {
	r.Test = true
	return r
}

func from(email string, r sandbox.Row) sandbox.Row {
	r.Email = email
	return r
}

// loseReply makes one request take effect unanswered, and Tilopay unreadable until it is healed.
func loseReply(c *harness.Client, endpoint string) {
	c.Tilopay.Inject(sandbox.Fault{Endpoint: endpoint, Drop: true, After: func() {
		c.Tilopay.Inject(sandbox.Fault{Endpoint: "consult", Times: -1, Status: 400})
	}})
}
