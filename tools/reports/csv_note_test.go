package reports_test

import (
	"testing"

	"tilopay-mcp/internal/test/harness"
)

func TestACSVExportPointsPeopleToXLSX(t *testing.T) {
	c := harness.Empty(t)
	c.Add(c.Sale("000123", "10.00", "USD"))
	for _, format := range []string{"csv", "csv_semicolon"} {
		c.Call("tilopay_export_transactions", harness.Args{"format": format}).Done().Has("csv_note", "format xlsx")
	}
	c.Call("tilopay_export_transactions", harness.Args{"format": "xlsx"}).Done().Lacks("csv_note")
}
