package reports_test

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

// model invents orders and adds up what February should show as it goes, with none of the product's code.
type model struct {
	*rand.Rand
	zone *time.Location
	rows []sandbox.Row
	// want holds sums by currency and name, such as "USD gross".
	want map[string]int64
}

func (m *model) inFebruary(t time.Time) bool { return t.In(m.zone).Month() == time.February }

// moment favours the seconds around midnight, and the month's two ends.
func (m *model) moment() time.Time {
	midnight := time.Date(2027, time.February, []int{1, 29, m.IntN(44) - 10, m.IntN(44) - 10, m.IntN(28)}[m.IntN(5)], 0, 0, 0, 0, m.zone)
	return midnight.Add(time.Duration([]int{-1, 0, 1, m.IntN(86400), -m.IntN(86400)}[m.IntN(5)]) * time.Second)
}

// post adds a row that means what, and is worth cents whatever the row shows.
func (m *model) post(row sandbox.Row, what string, cents money.Amount) {
	if m.rows = append(m.rows, row); !m.inFebruary(row.Date) {
		return
	}
	if row.Test {
		m.want["test"]++
		return
	}
	m.want["rows"]++
	add := func(name string, n money.Amount) { m.want[row.Currency+" "+name] += int64(n) }
	add(what+" count", 1)
	add(what, cents)
	d, local := row.Deductions(), row.Date.In(m.zone)
	switch what {
	case "refunds":
		add("refund costs", d.Total())
	case "gross":
		for name, fee := range map[string]money.Amount{
			"commission": d.Commission, "iva_commission": d.CommissionVAT, "cost": d.Cost, "iva_tilopay": d.CostVAT, "retention_iva": d.WithheldVAT, "rent": d.WithheldRent,
			"net": cents - d.Total(), "tilopay": d.Commission + d.CommissionVAT + d.Cost + d.CostVAT, "withheld": d.WithheldVAT + d.WithheldRent,
			strings.ToLower(local.Weekday().String()): cents, strconv.Itoa(local.Hour()): cents, local.Format(time.DateOnly): cents, row.Email: cents,
		} {
			add(name, fee)
		}
	}
}

func (m *model) order(n int) {
	row := sandbox.Row{
		Order:  []string{"", "A-", "R-", "C-", "Re-"}[n%5] + strconv.Itoa(n/5), // Each number has its look-alikes.
		Amount: money.Amount(4 + m.IntN(9_999_999)), Currency: []string{"CRC", "USD"}[m.IntN(2)], Code: "1",
		Email: fmt.Sprintf("c%d@example.com", m.IntN(9)), Date: m.moment(), Test: m.IntN(15) == 0,
	}
	next := func(prefix, code string, cents money.Amount) sandbox.Row {
		row.Prefix, row.Code, row.Amount, row.Hold = prefix, code, cents, false
		row.Date = row.Date.Add(time.Duration(1+m.IntN(3*86400)) * time.Second)
		return row
	}
	left := row.Amount
	switch fate := m.IntN(10); {
	case fate == 0:
		row.Code = []string{"51", "05", "B51", "N7", "ZZ"}[m.IntN(5)]
		m.post(row, "declined", row.Amount)
		return
	case fate == 1:
		row.Code = ""
		m.post(row, "abandoned", row.Amount)
		return
	case fate < 5:
		row.Hold = true
		if m.post(row, "holds", left); fate == 2 {
			m.post(next(sandbox.ReversalPrefix, "1101", left), "releases", left)
			return
		}
		left -= money.Amount(m.IntN(2))
		m.post(next(sandbox.CapturePrefix, "1101", left), "gross", left)
	default:
		m.post(row, "gross", left)
	}
	for range m.IntN(4) {
		switch part := left / 3; m.IntN(3) {
		case 0:
			m.post(next(sandbox.RefundPrefix, "12", left+1), "rejected", left+1)
		case 1:
			m.post(next(sandbox.RefundPrefix, "1101", part), "refunds", part)
			left -= part
		default:
			m.post(next(sandbox.ReversalPrefix, "1101", part), "refunds", left)
			return
		}
	}
}

func TestEveryTotalEqualsAnIndependentSum(t *testing.T) {
	t.Parallel()
	for seed, zoneName := range []string{"America/Costa_Rica", "America/Costa_Rica", "America/Panama", "Asia/Kathmandu", "UTC", "America/Santo_Domingo"} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w := harness.New(t, harness.Options{Tilopay: sandbox.Options{Empty: true, ListFees: seed%2 == 0}})
			w.Run("config", "set", "timezone", zoneName).Succeeds()
			zone, err := time.LoadLocation(zoneName)
			w.Check(err)
			m := &model{Rand: rand.New(rand.NewPCG(uint64(seed), 3)), zone: zone, want: map[string]int64{}}
			for n := range 100 + 100*seed {
				m.order(n)
			}
			w.Add(m.rows...)
			c := w.Connect()
			for _, currency := range []string{"CRC", "USD"} {
				m.check(c, currency)
			}
		})
	}
}

func (m *model) check(c *harness.Client, currency string) {
	in := "currencies." + currency + "."
	amount := func(name string) string { return money.Amount(m.want[currency+" "+name]).String() }
	count := func(name string) string { return fmt.Sprint(m.want[currency+" "+name+" count"]) }
	afterRefunds := money.Amount(m.want[currency+" net"] - m.want[currency+" refunds"] - m.want[currency+" refund costs"])
	each := func(list []harness.Result, key, value string) {
		var total money.Amount
		for _, item := range list {
			item.Is(value, amount(item.Get(key)))
			total += money.Amount(m.want[currency+" "+item.Get(key)])
		}
		harness.Equal(c.T, "the sum by "+key, total.String(), amount("gross"))
	}

	summary, reconciled, exported := c.Call("tilopay_sales_summary", lastMonth), c.Call("tilopay_reconcile", nil), c.Call("tilopay_export_transactions", lastMonth)
	for _, r := range []harness.Result{summary, reconciled, exported} {
		r.Is("test_rows_excluded", fmt.Sprint(m.want["test"]), "fee_coverage.complete", "true",
			in+"grossAmount", amount("gross"), in+"refundedAmount", amount("refunds"), in+"netToLiquidate", amount("net"), in+"netAfterRefunds", afterRefunds.String(),
			in+"payments.approved", count("gross"), in+"payments.declined", count("declined"), in+"payments.abandoned", count("abandoned"), in+"payments.refunds", count("refunds"),
			in+"not_in_totals.holds_placed.amount", amount("holds"), in+"not_in_totals.holds_released.amount", amount("releases"),
			in+"not_in_totals.rejected_modifications.amount", amount("rejected"))
		for _, name := range []string{"commission", "iva_commission", "cost", "iva_tilopay", "retention_iva", "rent"} {
			r.Is(in+name, amount(name))
		}
	}
	reconciled.Is("total", "0", "rows", fmt.Sprint(m.want["rows"]))
	each(summary.Each(in+"byWeekday"), "weekday", "amount")
	each(summary.Each(in+"byHour"), "hour", "amount")
	each(c.Call("tilopay_sales_chart", lastMonth).Each(in+"bars"), "key", "amount")
	each(c.Call("tilopay_top_customers", lastMonth.With("currency", currency)).Each("customers"), "email", "grossAmount")
	c.Call("tilopay_fee_report", lastMonth).Is(in+"tilopay_cost.amount", amount("tilopay"), in+"tax_withheld.amount", amount("withheld"))
	c.Call("tilopay_decline_report", lastMonth).Is(in+"declined.amount", amount("declined"), in+"abandoned.amount", amount("abandoned"))
	c.Call("tilopay_analyze_sales", lastMonth).Is(in+"current.grossAmount", amount("gross"), in+"current.refundedAmount", amount("refunds"))
	c.Call("tilopay_customer_history", lastMonth.With("email", "c1@example.com")).Is(in+"paid.amount", amount("c1@example.com"))

	var net money.Amount
	for _, record := range readCSV(c, exported, ',')[1:] {
		if cents, _ := money.Read(record[14]); record[5] == currency {
			net += cents
		}
	}
	harness.Equal(c.T, "the CSV's column of nets", net, afterRefunds)
	figures := summaryOf(c, c.Call("tilopay_export_reconciliation", nil))
	harness.Equal(c.T, "the workbook's net", figures[currency+" Net after refunds"], afterRefunds.String())
}

func readCSV(c *harness.Client, exported harness.Result, separator rune) [][]string {
	data, err := os.ReadFile(exported.Done().Get("path"))
	c.Check(err)
	text, marked := strings.CutPrefix(string(data), "\uFEFF")
	harness.Equal(c.T, "the byte order mark", marked, true)
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	records, err := reader.ReadAll()
	c.Check(err)
	return records
}
