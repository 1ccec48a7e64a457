// Package sheet writes tables as CSV and as Excel workbooks. Text is never written as a formula.
package sheet

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strings"
	"time"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
)

// Table is rows under a heading.
type Table struct {
	Name    string
	Columns []Column
	Len     int
	// Cell returns a string, an int, a money.Amount, a time.Time to show in its own zone,
	// or nil for an empty cell. In a workbook it can also be a Date, a Formula or a Styled.
	Cell func(row, column int) any
	// Plain is for a page of labelled figures: its titles are left out, and it has no filter.
	Plain bool
}

// Column is a title, and a width in characters.
type Column struct {
	Title string
	Width float64
}

// longestText keeps one absurd field from swamping a file.
const longestText = 500

func tidy(text string) string {
	if len(text) > longestText || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return lang.Clip(lang.OneLine(text), longestText)
	}
	return text
}

// CSV writes a table for Excel, which needs a byte order mark to read UTF-8.
// With semicolons, amounts have a decimal comma.
func CSV(table Table, semicolons bool) ([]byte, error) {
	out := bytes.NewBufferString("\uFEFF")
	w := csv.NewWriter(out)
	point := "."
	w.UseCRLF = true
	if semicolons {
		w.Comma = ';'
		point = ","
	}
	record := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		record[i] = column.Title
	}
	err := w.Write(record)
	for row := 0; row < table.Len && err == nil; row++ {
		for i := range record {
			switch cell := table.Cell(row, i).(type) {
			case nil:
				record[i] = ""
			case string:
				record[i] = inert(tidy(cell))
			case money.Amount:
				record[i] = strings.Replace(cell.String(), ".", point, 1)
			case time.Time:
				record[i] = cell.Format(time.DateTime)
			default:
				record[i] = fmt.Sprint(cell)
			}
		}
		err = w.Write(record)
	}
	w.Flush()
	return out.Bytes(), err
}

// inert puts an apostrophe before whatever a spreadsheet could take for the start of a formula.
// That includes what follows a separator, since a reader that expects the other one starts a cell there.
func inert(text string) string {
	var safe strings.Builder
	cellStart := true
	for _, r := range text {
		if cellStart && strings.ContainsRune("=+-@＝＋－＠", r) {
			safe.WriteByte('\'')
		}
		safe.WriteRune(r)
		cellStart = r == ',' || r == ';' || cellStart && (r == ' ' || r == '"')
	}
	return safe.String()
}
