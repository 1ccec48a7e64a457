package journal

import (
	"time"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/tools/reports/sheet"
)

// Rows has a debit or a credit for each posting. Balances are left out, since a
// program that imports each month would add every opening balance to the last.
func (j *Journal) Rows(in lang.Language) sheet.Table {
	type place struct{ entry, posting int }
	var places []place
	for n, entry := range j.Entries {
		for posting := range entry.Postings {
			places = append(places, place{n, posting})
		}
	}
	table := sheet.Table{Len: len(places)}
	for _, title := range []lang.Text{
		lang.T("Entry", "Asiento"), lang.T("Date", "Fecha"), lang.T("Reference", "Referencia"),
		lang.T("Description", "Descripción"), lang.T("Account", "Cuenta"), lang.T("Debit", "Debe"),
		lang.T("Credit", "Haber"), lang.T("Currency", "Moneda"), lang.T("Note", "Nota"),
	} {
		table.Columns = append(table.Columns, sheet.Column{Title: title.In(in)})
	}
	var cells []any
	current := -1
	table.Cell = func(row, column int) any {
		if row != current {
			current = row
			cells = j.cells(places[row].entry, places[row].posting)
		}
		return cells[column]
	}
	return table
}

func (j *Journal) cells(n, posting int) []any {
	e := j.Entries[n]
	p := e.Postings[posting]
	var debit, credit any
	if p.Amount > 0 {
		debit = p.Amount
	} else {
		credit = -p.Amount
	}
	date := e.Date.Format(time.DateOnly)
	return []any{n + 1, date, e.Reference, e.Description, p.Account.Name, debit, credit, e.Currency, e.Missing}
}
