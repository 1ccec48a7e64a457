package sheet_test

import (
	"strings"
	"testing"

	"tilopay-mcp/tools/reports/sheet"
)

func TestAWorkbookTooLargeForExcelNamesTheRemedy(t *testing.T) {
	t.Parallel()
	_, err := sheet.Workbook(t.Context(), sheet.Table{Name: "a", Len: 1 << 20})
	if err == nil || !strings.Contains(err.Error(), "CSV") {
		t.Errorf("got %v", err)
	}
}
