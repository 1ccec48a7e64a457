package e2e

import (
	"bytes"
	"image/png"
	"os"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

// quietDay is long before the sandbox's own history.
const quietDay = "2020-01-15"

// onQuietDay gives that day a double charge of USD 40, a refund of USD 15 and a decline of USD 25.
func onQuietDay(a args) func(client) args {
	return func(c client) args {
		noon := time.Date(2020, time.January, 15, 18, 0, 0, 0, time.UTC)
		c.Add(
			sandbox.Row{Order: "Q-1", Amount: 4000, Currency: "USD", Code: "1", Email: "ana@example.com", Date: noon},
			sandbox.Row{Order: "Q-2", Amount: 4000, Currency: "USD", Code: "1", Email: "ana@example.com", Date: noon.Add(time.Minute)},
			sandbox.Row{Order: "Q-2", Prefix: sandbox.RefundPrefix, Amount: 1500, Currency: "USD", Code: "1101", Email: "ana@example.com", Date: noon.Add(time.Hour)},
			sandbox.Row{Order: "Q-3", Amount: 2500, Currency: "USD", Code: "51", Email: "luis@example.com", Date: noon},
		)
		return a.With("startDate", quietDay, "endDate", quietDay)
	}
}

// reportCase expects these paths and values of a report on the quiet day.
func reportCase(tool string, a args, want ...string) walkCase {
	return walkCase{tool: tool, args: onQuietDay(a), check: func(_ client, r result) { r.Is(want...) }}
}

func reportsCases() []walkCase {
	return []walkCase{
		reportCase("tilopay_sales_summary", nil, "currencies.USD.grossAmount", "80.00", "currencies.USD.refundedAmount", "15.00",
			"currencies.USD.netToLiquidate", "69.72", "currencies.USD.payments.declined", "1", "currencies.USD.byHour.0.hour", "12"),
		reportCase("tilopay_analyze_sales", nil, "currencies.USD.current.sales", "2", "currencies.USD.trend", "insufficient_sample", "previous_range.start", "2020-01-14 00:00:00"),
		reportCase("tilopay_decline_report", nil, "currencies.USD.to_recover.amount", "25.00", "unpaid.0.reason", "insufficient_funds"),
		reportCase("tilopay_fee_report", nil, "currencies.USD.tilopay_cost.amount", "4.64", "currencies.USD.tax_withheld.amount", "5.64"),
		reportCase("tilopay_top_customers", nil, "customers.0.email", "ana@example.com", "customers.0.refundedAmount", "15.00", "currencies.USD.top_3_percent", "100.00"),
		reportCase("tilopay_customer_history", args{"email": "ana@example.com"}, "total", "3", "currencies.USD.paid.amount", "80.00"),
		reportCase("tilopay_detect_duplicates", nil, "total", "1", "duplicates.0.extra", "40.00", "duplicates.0.still_extra", "25.00"),
		reportCase("tilopay_reconcile", nil, "reconciled", "true", "currencies.USD.settlements.sales_settled.amount", "80.00", "currencies.USD.netAfterRefunds", "54.32"),
		{
			tool: "tilopay_export_reconciliation", args: onQuietDay(args{"language": "es"}),
			check: func(c client, r result) {
				book, err := excelize.OpenFile(r.Get("path"))
				c.Check(err)
				defer book.Close()
				amount, err := book.GetCellValue("Reembolsos", "G2")
				c.Check(err)
				harness.Equal(c.T, "the refund", amount, "15.00")
			},
		}, {
			tool: "tilopay_sales_chart", args: onQuietDay(nil),
			check: func(c client, r result) {
				r.Is("currencies.USD.bars.0.amount", "80.00")
				_, err := png.Decode(bytes.NewReader(r.Image))
				c.Check(err)
			},
		}, {
			tool: "tilopay_cash_close",
			args: func(c client) args {
				onQuietDay(nil)(c)
				c.Call("tilopay_cash_close", args{"action": "run", "date": quietDay}).Done()
				return args{"action": "list"}
			},
			check: func(_ client, r result) {
				r.Is("closes.0.date", quietDay, "closes.0.final", "true", "closes.0.currencies.USD.netToLiquidate", "69.72")
			},
		}, {
			tool: "tilopay_export_transactions", args: onQuietDay(nil),
			check: func(c client, r result) {
				text, err := os.ReadFile(r.Get("path"))
				c.Check(err)
				harness.Equal(c.T, "lines", strings.Count(string(text), "\r\n"), 5)
			},
		},
	}
}
