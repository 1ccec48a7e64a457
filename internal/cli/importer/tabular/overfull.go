package tabular

import (
	"slices"

	"tilopay-mcp/internal/base/lang"
)

// setOverfullAside catches a separator inside a value, as in 12,50, which shifts the rest of its row.
func (t *Table) setOverfullAside() {
	if t.separator == 0 {
		return
	}
	width := len(t.header.cells)
	t.Rows = slices.DeleteFunc(t.Rows, func(row Row) bool {
		overfull := len(row.cells) > width && slices.ContainsFunc(row.cells[width:], Cell.filled)
		if overfull {
			t.Overfull = append(t.Overfull, row)
		}
		return overfull
	})
}

// Overlong lists those of Rows that end in empty values past the header, where most rows do not.
// A separator inside a value does that to a row whose last column is blank.
func (t *Table) Overlong() (rows []Row) {
	for _, row := range t.Rows {
		if t.separator != 0 && len(row.cells) > len(t.header.cells) {
			rows = append(rows, row)
		}
	}
	if len(rows)*2 > len(t.Rows) {
		return nil
	}
	return rows
}

// Excess says what is wrong with an Overfull or Overlong row, and how to mend it.
func (r Row) Excess() lang.Text {
	return lang.T("it has %d values and the header has %d; put quotes around any value that holds %q",
		"tiene %d valores y el encabezado tiene %d; ponga entre comillas todo valor que contenga %q",
		len(r.cells), len(r.table.header.cells), r.table.separator)
}

var startsWithDigit = lang.Pattern(`^\d`)

// MaySplitNumber reports whether a row's extra separator could be inside a column's number.
func (r Row) MaySplitNumber(column string) bool {
	extra := len(r.cells) - len(r.table.header.cells)
	for _, place := range r.table.places[column] {
		for at := place; at < place+extra; at++ {
			_, _, err := splitAmount(r.at(at).Text)
			if err == nil && startsWithDigit().MatchString(r.at(at+1).Text) {
				return true
			}
		}
	}
	return false
}
