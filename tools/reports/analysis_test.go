package reports_test

import (
	"fmt"
	"testing"
	"time"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

const analyze = "tilopay_analyze_sales"

func TestDecemberMeetsNovember(t *testing.T) {
	t.Parallel()
	w := harness.New(t, empty)
	w.SetClock(at("01-04 10:00"))
	for day := at("01-01 10:00").AddDate(0, -3, 0); day.Year() == 2026; day = day.AddDate(0, 0, 1) {
		row := sale(day.Format(time.DateOnly), "ana", 100_00, "01-01 10:00")
		row.Date = day
		if day.Month() == time.December {
			row.Amount = 103_45
		}
		w.Add(row)
	}
	w.Connect().Call(analyze, lastMonth).Is(
		"previous_range.start", "2026-11-01 00:00:00", "current_days", "31.00", "previous_days", "30.00",
		usd+"change_percent.grossAmount", "6.90", usd+"trend", "up", usd+"change_percent.daily_average", "3.45",
		usd+"current.daily_average", "103.45", usd+"previous.daily_average", "100.00")
}

func TestTheSandboxHasLastYear(t *testing.T) {
	t.Parallel()
	c := harness.Sandbox(t).Connect()
	c.Call(analyze, lastMonth.With("compare", "last_year")).Is("currencies.CRC.previous.sample.sufficient", "true")
}

func TestAComparisonWithLastYearSkipsTheMonthsBetween(t *testing.T) {
	t.Parallel()
	w := farShop(t, 3000)
	c := w.Connect()
	var compared harness.Result
	cost := measure(w, func() { compared = c.Call(analyze, lastMonth.With("compare", "last_year")).OK() })
	if cost.Requests > 60 || cost.Refused > 0 {
		t.Errorf("it took %+v", cost)
	}
	then := c.Call(summary, args{"startDate": "2027-02-01", "endDate": "2027-02-28", "deductions": false})
	compared.Is(usd+"previous.grossAmount", then.Get(usd+"grossAmount"))
}

func TestReportsSayWhoPaidAndForWhat(t *testing.T) {
	t.Parallel()
	c := harness.New(t, harness.Options{Tilopay: sandbox.Options{Empty: true}, Far: sandbox.Typical}).Connect()
	for n, concept := range []string{"Camiseta", "Membresía", "membresia"} {
		charge := args{"amount": money.Amount(1000 * (n + 1)).String(), "currency": "USD", "description": concept}
		link := c.Do("tilopay_create_charge", charge.With("client", fmt.Sprint("Ana ", n))).Done().Get("url")
		c.Pay(link, sandbox.Payer{Email: fmt.Sprintf("ana%d@example.com", n)})
	}
	c.Do("tilopay_save_contact", args{"name": "Luis Mora", "email": "luis@example.com"}).Done()
	c.Add(sale("L1", "luis", 7000, "03-17 10:00"), sale("L2", "luis", 7000, "03-17 10:01"),
		attempt("51", "L3", "luis", 100, "03-17 11:00"))

	today := args{"period": "today"}
	c.Call(summary, today.With("by", "concept")).Is(
		usd+"byConcept", `[{"concept":"Membresía","count":2,"amount":"50.00"},`+
			`{"concept":"Camiseta","count":1,"amount":"10.00"}]`,
		usd+"concept_unknown.amount", "140.00", usd+"grossAmount", "200.00")
	c.Call(summary, today).OK().Lacks("concept")
	c.Call("tilopay_top_customers", today).Is("customers.0.name", "Luis Mora")
	c.Call("tilopay_decline_report", today).Is("unpaid.0.name", "Luis Mora")
	c.Call("tilopay_detect_duplicates", today).Is("duplicates.0.movements.0.name", "Luis Mora")
	for _, rows := range [][][]string{
		readCSV(c, c.Call("tilopay_export_transactions", today), ','),
		rowsOf(c, openBook(c, c.Call(books, today)), "Sales"),
	} {
		last := rows[len(rows)-1]
		harness.Equal(t, "the last columns", fmt.Sprint(last[len(last)-2:]), "[Ana 2 membresia]")
	}
	record := readCSV(c, c.Call(books, today.With("format", "journal_csv")), ',')[1]
	harness.Equal(t, "an entry", record[3], "Sale L1, Luis Mora")
}
