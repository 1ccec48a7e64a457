package reports_test

import (
	"time"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

type args = harness.Args

const day = 24 * time.Hour

var (
	costaRica = time.FixedZone("CST", -6*60*60)
	// empty is an account with no history of its own.
	empty     = harness.Options{Tilopay: sandbox.Options{Empty: true}}
	lastMonth = args{"period": "last_month"}
)

// at reads a time of 2027 in Costa Rica, such as "02-10 22:30".
func at(text string) time.Time {
	t, err := time.ParseInLocation("2006-01-02 15:04", "2027-"+text, costaRica)
	if err != nil {
		panic(err)
	}
	return t
}

// attempt is a payment in dollars with a result code.
func attempt(code, order, who string, cents money.Amount, when string) sandbox.Row {
	if who != "" {
		who += "@example.com"
	}
	return sandbox.Row{Order: order, Amount: cents, Currency: "USD", Code: code, Email: who, Date: at(when)}
}

func sale(order, who string, cents money.Amount, when string) sandbox.Row {
	return attempt("1", order, who, cents, when)
}

// refund has no email, as Tilopay's may not.
func refund(order string, cents money.Amount, when string) sandbox.Row {
	row := attempt("1101", order, "", cents, when)
	row.Prefix = sandbox.RefundPrefix
	return row
}

// consultDown makes every request for an order fail.
var consultDown = sandbox.Fault{Endpoint: "consult", Times: -1, Status: 400, Body: `{"type":400,"message":"maintenance"}`}
