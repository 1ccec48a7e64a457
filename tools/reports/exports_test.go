package reports_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/xuri/excelize/v2"

	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/test/harness"
)

var raw = excelize.Options{RawCellValue: true}

func openBook(c *harness.Client, exported harness.Result) *excelize.File {
	book, err := excelize.OpenFile(exported.Done().Get("path"), raw)
	c.Check(err)
	c.T.Cleanup(func() { _ = book.Close() })
	return book
}

func rowsOf(c *harness.Client, book *excelize.File, sheet string) [][]string {
	rows, err := book.GetRows(sheet, raw)
	c.Check(err)
	return rows
}

// summaryOf gives the first sheet's figures by currency and label, and its notes under "notes".
// It fails the test unless each figure is what its formula comes to.
func summaryOf(c *harness.Client, exported harness.Result) map[string]string {
	c.T.Helper()
	book, figures := openBook(c, exported), map[string]string{}
	cents := func(text string) string {
		number, err := strconv.ParseFloat(text, 64)
		c.Check(err)
		return fmt.Sprintf("%.2f", number)
	}
	var currencies []string
	for y, row := range rowsOf(c, book, book.GetSheetName(0)) {
		if len(row) > 1 && len(row[1]) == 3 && row[1] >= "A" {
			currencies = row
			continue
		}
		if len(row) > 0 && currencies == nil {
			figures["notes"] += row[0] + "\n"
		}
		for x := 1; x < len(row); x++ {
			if row[x] == "" {
				continue
			}
			if row[x] == "Unknown" || row[x] == "Sin dato" {
				figures[currencies[x]+" "+row[0]] = row[x]
				continue
			}
			cell, err := excelize.CoordinatesToCellName(x+1, y+1)
			c.Check(err)
			formula, err := book.GetCellFormula(book.GetSheetName(0), cell)
			c.Check(err)
			calculated, err := book.CalcCellValue(book.GetSheetName(0), cell, raw)
			if c.Check(err); formula == "" || cents(calculated) != cents(row[x]) {
				c.T.Fatalf("%s: %s shows %s, and its formula %q comes to %s", row[0], cell, row[x], formula, calculated)
			}
			figures[currencies[x]+" "+row[0]] = cents(row[x])
		}
	}
	return figures
}

func TestOthersTextIsNeverAFormula(t *testing.T) {
	t.Parallel()
	w := harness.New(t, empty)
	hostile := sale("=1+1", "+núñez;=2+2", 123450, "02-10 22:30")
	hostile.Text = "\t@SUM(A1)\r\n" + strings.Repeat("x", 1<<20)
	w.Add(hostile)
	c := w.Connect()

	record := readCSV(c, c.Call("tilopay_export_transactions", lastMonth.With("language", "es")), ',')[1]
	harness.Equal(t, "the row", strings.Join(record[2:7], "|"), "'=1+1|Venta|'+núñez;'=2+2@example.com|USD|1234.50")
	harness.Equal(t, "the date", record[0], "2027-02-10 22:30:00")
	harness.Equal(t, "the long text", record[17][:11]+fmt.Sprint(len(record[17]) < 600), "'@SUM(A1) xtrue")
	harness.Equal(t, "a decimal comma", readCSV(c, c.Call("tilopay_export_transactions", lastMonth.With("format", "csv_semicolon")), ';')[1][6], "1234,50")

	book := openBook(c, c.Call("tilopay_export_transactions", lastMonth.With("format", "xlsx")))
	row := rowsOf(c, book, "Transactions")[1]
	harness.Equal(t, "the date, as a number", row[0], "46428.9375")
	harness.Equal(t, "the order and the amount", row[2]+"|"+row[6], "=1+1|1234.5")
	for cell, isText := range map[string]bool{"A2": false, "C2": true, "E2": true, "G2": false} {
		formula, _ := book.GetCellFormula("Transactions", cell)
		kind, err := book.GetCellType("Transactions", cell)
		if c.Check(err); formula != "" || (kind == excelize.CellTypeInlineString) != isText {
			t.Errorf("%s has the type %d and the formula %q", cell, kind, formula)
		}
	}
}

func TestExportsNeverOverwrite(t *testing.T) {
	t.Parallel()
	w := harness.New(t, empty)
	w.Add(sale("A", "ana", 4000, "02-10 10:00"))
	c := w.Connect()
	first := c.Call("tilopay_export_transactions", lastMonth.With("idempotency_key", "k")).Done().Is("observed.file_intact", "true").Get("path")
	w.Check(os.WriteFile(first, []byte("the accountant's notes"), 0o600))
	c.Call("tilopay_export_transactions", lastMonth.With("idempotency_key", "k")).Is("replayed", "true", "path", first)

	var processes sync.WaitGroup
	for range 4 {
		processes.Go(func() { w.Run("call", "tilopay_export_transactions", "period=last_month") })
	}
	processes.Wait()
	files, err := os.ReadDir(filepath.Join(w.Home, "exports"))
	w.Check(err)
	harness.Equal(t, "files", len(files), 5)
	kept, err := os.ReadFile(first)
	w.Check(err)
	harness.Equal(t, "the first file", string(kept), "the accountant's notes")
}

func TestAnInterruptedExportIsSettledByItsFile(t *testing.T) {
	t.Parallel()
	for point, want := range map[gate.Point]string{gate.Sent: "done", gate.Checkpointed: "failed"} {
		w := harness.New(t, empty)
		if _, err := w.Dial(harness.Dial{KillAt: string(point)}).Try(t.Context(), "tilopay_export_transactions", nil); err == nil {
			t.Fatal("the server was meant to die")
		}
		w.Run("run-due").Succeeds()
		harness.Equal(t, "after a crash at "+string(point), w.SQL("SELECT state FROM steps"), want)
	}
}

func TestAnExportThatCannotBeWrittenSaysWhy(t *testing.T) {
	t.Parallel()
	w := harness.New(t, empty)
	w.Check(os.WriteFile(filepath.Join(w.Home, "exports"), nil, 0o600))
	w.Connect().Call("tilopay_export_transactions", nil).Fails("internal", "Nothing was changed", "exports folder")
}

func TestAnIncompleteWorkbookSaysSo(t *testing.T) {
	t.Parallel()
	w := harness.New(t, empty)
	c := w.Connect()
	if notes := summaryOf(c, c.Call("tilopay_export_reconciliation", nil))["notes"]; !strings.Contains(notes, "no transactions") {
		t.Errorf("an empty month says %q", notes)
	}
	w.Add(sale("A", "ana", 4000, "02-10 10:00"))
	w.Tilopay.Inject(consultDown)
	exported := c.Call("tilopay_export_reconciliation", args{"language": "es", "refresh": true}).Is("complete", "false", "not_checked.#", "2")
	figures := summaryOf(c, exported)
	harness.Equal(t, "warnings", strings.Count(figures["notes"], "INCOMPLETO"), 2)
	harness.Equal(t, "gross", figures["USD Ventas brutas"], "40.00")
	harness.Equal(t, "an unknown commission", figures["USD Comisión"], "")
	harness.Equal(t, "its cell among the sales", rowsOf(c, openBook(c, exported), "Ventas")[1][7], "")
}

func TestTheSandboxMonthReconcilesWithItsSettlements(t *testing.T) {
	t.Parallel()
	c := harness.Sandbox(t).Connect()
	r := c.Call("tilopay_reconcile", nil).Is("reconciled", "true", "total", "0")
	exported := c.Call("tilopay_export_reconciliation", nil).Is("complete", "true")
	figures := summaryOf(c, exported)
	harness.Equal(t, "warnings", strings.Count(figures["notes"], "INCOMPLETE"), 0)
	harness.Equal(t, "settled", figures["CRC Sales in a settlement (gross)"], r.Get("currencies.CRC.settlements.sales_settled.amount"))
	harness.Equal(t, "deposited", figures["USD Deposited in the period, for sales of any date"], r.Get("currencies.USD.settlements.deposited_in_period.amount"))
	if first := rowsOf(c, openBook(c, exported), "Sales")[1]; first[15] == "" || first[16] == "" {
		t.Errorf("the month's first sale names no settlement: %q", first)
	}
}
