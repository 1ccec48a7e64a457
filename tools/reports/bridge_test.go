package reports_test

import (
	"strings"
	"testing"
	"time"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

const (
	reconcile = "tilopay_reconcile"
	books     = "tilopay_export_reconciliation"
)

func connected(t *testing.T, options ...harness.Options) *harness.Client {
	t.Parallel()
	w := harness.New(t, options...)
	w.ConnectHosted()
	return w.Connect()
}

func amountOf(t testing.TB, text string) money.Amount {
	t.Helper()
	amount, ok := money.Read(text)
	if !ok {
		t.Fatalf("%q is no amount", text)
	}
	return amount
}

// Each period's opening is worked out by itself, so the chain shows that it is right wherever a period starts:
// within a settlement, between one's end and its deposit, or after the last.
func TestEachBridgeStartsWhereTheLastEnded(t *testing.T) {
	c := connected(t, harness.Options{Tilopay: sandbox.Options{ListFees: true, HistoryDays: 40}})
	owed := map[string]string{"CRC": "0.00", "USD": "0.00"}
	starts := []string{
		"02-01 00:00", "02-18 00:00", "02-22 00:00", "02-23 00:00", "03-04 13:30", "03-15 00:00", "03-17 00:00",
		"03-18 00:00",
	}
	for i, start := range starts[:len(starts)-1] {
		last := at(starts[i+1]).Add(-time.Second)
		period := args{"startDate": at(start).Format(time.RFC3339), "endDate": last.Format(time.RFC3339)}
		r := c.Call(reconcile, period).Is("reconciled", "true")
		for currency := range owed {
			in := "currencies." + currency + ".bridge."
			r.Is(in+"owed_at_start", owed[currency], in+"of_which_unexplained", "0.00")
			owed[currency] = r.Get(in + "owed_at_end")
		}
	}
	pending := money.Totals{}
	for _, balance := range c.Call("tilopay_settlement_balance", nil).OK().Each("balances") {
		for _, figure := range []string{"total", "transfer", "transfer_iva"} {
			pending[balance.Get("currency")] += amountOf(t, balance.Get(figure))
		}
	}
	for currency := range owed {
		harness.Equal(t, "Tilopay's own balance in "+currency, owed[currency], pending[currency].String())
	}
}

func TestTheWorkbookLeadsFromSalesToTheBank(t *testing.T) {
	c := connected(t, harness.Options{Far: sandbox.Typical})
	exported := c.Call(books, nil).Is("reconciled", "true")
	figures := summaryOf(c, exported)
	for label, field := range map[string]string{
		"Owed by Tilopay at the start": "owed_at_start",
		"(+) Sales":                    "plus_sales",
		"(−) Transfer fees, with VAT":  "less_transfer_fees",
		"Transfer fees, with VAT":      "less_transfer_fees",
		"(−) Deposits to the bank":     "less_deposits",
		"Owed by Tilopay at the end":   "owed_at_end",
		"Of which: Settled since":      "owed_at_end",
	} {
		harness.Equal(t, label, figures["USD "+label], amountOf(t, exported.Get(usd+"bridge."+field)).String())
	}
	harness.Equal(t, "four transfers", figures["USD Transfer fees, with VAT"], "4.52")

	book := openBook(c, exported)
	const kind, net, deposited = 3, 9, 10
	var running money.Amount
	deposits := 0
	for _, row := range rowsOf(c, book, "Deposits")[1:] {
		switch row[kind] {
		case "Not itemised":
			t.Errorf("the settlement %s has a remainder", row[0])
		case "Deposit":
			harness.Equal(t, "the nets of "+row[0], running, amountOf(t, row[deposited]))
			running = 0
			deposits++
		default:
			running += amountOf(t, row[net])
		}
	}
	harness.Equal(t, "deposits: four in February and one after it, in two currencies", deposits, 10)

	var billed money.Amount
	for _, invoice := range c.Call("tilopay_billing_list", nil).OK().Each("items") {
		if invoice.Get("currency") == "USD" && strings.HasPrefix(invoice.Get("date"), "2027-02") {
			billed += amountOf(t, invoice.Get("total"))
		}
	}
	harness.Equal(t, "invoices", len(rowsOf(c, book, "Invoices")), 1+8)
	harness.Equal(t, "their total", figures["USD Invoices dated in the period, with VAT"], billed.String())
}

func TestWhatNeedsConnectIsMarkedUnknown(t *testing.T) {
	c := harness.Empty(t)
	c.Add(sale("A", "ana", 4000, "02-10 10:00"))
	exported := c.Call(books, nil).Has("tilopay-mcp connect").Is(usd+"bridge.plus_sales", "40.00")
	for _, field := range []string{"owed_at_start", "less_transfer_fees", "less_deposits", "owed_at_end"} {
		exported.Is(usd+"bridge."+field, "null")
	}
	figures := summaryOf(c, exported)
	for _, label := range []string{
		"Owed by Tilopay at the start", "Transfer fees, with VAT", "(−) Deposits to the bank",
		"Owed by Tilopay at the end", "Invoices dated in the period, with VAT",
	} {
		harness.Equal(t, label, figures["USD "+label], "Unknown")
	}
	harness.Equal(t, "the commission", figures["USD (−) Commission"], "1.70")
}

func TestCapturedHoldsAreNotListedAsLeftOut(t *testing.T) {
	c := harness.Empty(t)
	hold := func(order string, cents money.Amount, prefix, ended string) {
		placed, end := sale(order, "ana", cents, "02-25 10:00"), refund(order, cents, ended)
		placed.Hold = true
		end.Prefix = prefix
		c.Add(placed, end)
	}
	hold("captured", 1000, sandbox.CapturePrefix, "02-26 10:00")
	hold("released", 2000, sandbox.ReversalPrefix, "02-26 10:00")
	hold("in March", 4000, sandbox.CapturePrefix, "03-01 10:00")
	chargeback := sale("X", "ana", 800, "02-20 10:00")
	chargeback.Type = "Chargeback"
	c.Add(chargeback)
	exported := c.Call(books, nil).Is(usd+"not_in_totals.holds_captured_and_in_gross.amount", "10.00")
	figures := summaryOf(c, exported)
	harness.Equal(t, "gross", figures["USD Gross sales"], "10.00")
	harness.Equal(t, "holds", figures["USD Holds not captured in the period: amount"], "60.00")
	harness.Equal(t, "chargebacks", figures["USD Other types, such as chargebacks: amount"], "8.00")
}

// A year has more settlements than the hosted server lets a call read.
func TestAYearOfBooksOnAFarTilopay(t *testing.T) {
	t.Parallel()
	w := farShop(t, 100)
	w.ConnectHosted()
	c := w.Connect()
	var answer harness.Result
	ask := func() spent {
		w.Advance(time.Minute)
		return measure(w, func() { answer = c.Call(reconcile, pastYear(w)).OK() })
	}
	ask()
	answer.Is("complete", "false", usd+"bridge.of_which_unexplained", "null").Has("ask again in a minute")
	owed := amountOf(t, answer.Get(usd+"bridge.owed_at_end"))
	ask()
	ask()
	answer.Is("reconciled", "true", usd+"bridge.owed_at_end", owed.String(), "deposits.#", "40")
	if cost := ask(); cost.Requests > 10 {
		t.Errorf("once all is kept, it takes %+v", cost)
	}
}
