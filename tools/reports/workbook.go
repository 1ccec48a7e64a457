package reports

import (
	"context"
	"slices"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/reports/settlement"
	"tilopay-mcp/tools/reports/sheet"
)

// sheets are those that the workbook's summary adds up.
type sheets struct{ sales, refunds, declines, holds, settlements sheet.Table }

// settlementColumn is the place of the settlement's id, on the sheets of sales and refunds.
const settlementColumn = firstFeeColumn + 8

func exportReconciliation(ctx context.Context, env *tools.Env, args exportReconciliationArgs) (*tools.Plan, error) {
	r, err := reconcilePeriod(ctx, env, workbookRowTime)
	if err != nil {
		return nil, err
	}
	in := language(env, args.Language)
	list := func(name lang.Text, columns []movementColumn, kinds ...ledger.Kind) sheet.Table {
		rows := r.movements.Only(kinds...)
		return table(name, in, slices.Concat(leadingColumns(env.Settings.Zone), columns, modeColumns(env.Period.IncludeTest)), rows)
	}
	settled := slices.Concat(feeColumns(), r.settledColumns())
	s := sheets{
		sales:       list(lang.T("Sales", "Ventas"), append(slices.Clone(settled), authColumn()), ledger.Sale, ledger.Capture),
		refunds:     list(lang.T("Refunds", "Reembolsos"), settled, ledger.Refund, ledger.Reversal),
		declines:    list(lang.T("Declines", "Rechazos"), outcomeColumns(), ledger.Decline, ledger.Abandoned),
		holds:       list(lang.T("Holds", "Preautorizaciones"), []movementColumn{authColumn()}, ledger.Hold, ledger.Release),
		settlements: table(lang.T("Settlements", "Liquidaciones"), in, depositColumns(env.Period.Span), listed[settlement.Settlement](r.settlements)),
	}
	tables := []sheet.Table{summarySheet(env, in, r, s), s.sales, s.refunds, s.declines, s.holds, s.settlements}
	for _, extra := range []sheet.Table{
		table(lang.T("Findings", "Diferencias"), in, findingColumns(), listed[finding](r.findings)),
		list(lang.T("Other", "Otros"), outcomeColumns(), ledger.Rejected, ledger.Pending, ledger.Split, ledger.Other, ledger.LateCapture),
	} {
		if extra.Len > 0 {
			tables = append(tables, extra)
		}
	}
	result := r.verdict() // Before the workbook, so that the rows can be freed while it is compressed.
	data, err := sheet.Workbook(ctx, tables...)
	return exportPlan(env, lang.T("reconciliation", "conciliacion").In(in), "xlsx", data, result), err
}

func (r *reconciliation) settledColumns() []movementColumn {
	of := func(cell func(*settlement.Settlement) any) func(*ledger.Movement) any {
		return func(m *ledger.Movement) any {
			if s := r.settledIn[m.ID]; s != nil {
				return cell(s)
			}
			return nil
		}
	}
	return []movementColumn{
		{lang.T("Settlement", "Liquidación"), 14, of(func(s *settlement.Settlement) any { return s.ID })},
		{lang.T("Deposit date", "Fecha de depósito"), 13, of(func(s *settlement.Settlement) any { return dateCell(s.Date, 0) })},
	}
}

func dateCell(t time.Time, days int) any {
	if t.IsZero() {
		return nil
	}
	return sheet.Date(clock.AddDays(t, days))
}

// The places of the settlements' columns that the summary refers to.
const (
	depositCurrencyColumn = 4
	depositedColumn       = 15
)

func depositColumns(span clock.Span) []column[settlement.Settlement] {
	type row = settlement.Settlement
	columns := []column[row]{
		{lang.T("Settlement", "Liquidación"), 14, func(s row) any { return s.ID }},
		{lang.T("Deposit date", "Fecha de depósito"), 13, func(s row) any { return dateCell(s.Date, 0) }},
		{lang.T("Sales from", "Ventas desde"), 13, func(s row) any { return dateCell(s.Period.Start, 0) }},
		{lang.T("Sales to", "Ventas hasta"), 13, func(s row) any { return dateCell(s.Period.End, -1) }},
		{lang.T("Currency", "Moneda"), 11, func(s row) any { return s.Currency }},
	}
	figure := func(title lang.Text, field string, value func(row) money.Amount) {
		columns = append(columns, column[row]{title, 18, func(s row) any {
			if slices.Contains(s.Missing, field) {
				return nil
			}
			return value(s)
		}})
	}
	figure(lang.T("Subtotal", "Subtotal"), "subtotal", func(s row) money.Amount { return s.Subtotal })
	for _, d := range deductions() {
		figure(d.title, d.field, func(s row) money.Amount { return d.of(s.Fees) })
	}
	figure(lang.T("Transfer fee", "Costo de transferencia"), "transfer", func(s row) money.Amount { return s.Transfer })
	figure(lang.T("VAT on transfer fee", "IVA de la transferencia"), "transfer_iva", func(s row) money.Amount { return s.TransferVAT })
	figure(lang.T("Total", "Total"), "total", func(s row) money.Amount { return s.Total })
	return append(columns, column[row]{lang.T("Deposited in the period", "Depositado en el período"), 18, func(s row) any {
		if !depositedIn(&s, span) {
			return nil
		}
		return s.Total
	}}, column[row]{lang.T("Arithmetic", "Cuadre"), 15, func(s row) any {
		switch verdict, _ := s.Check(); verdict {
		case settlement.Agrees:
			return lang.T("Adds up", "Cuadra")
		case settlement.Differs:
			return lang.T("Differs", "No cuadra")
		}
		return lang.T("Not checked", "Sin comprobar")
	}})
}

func findingColumns() []column[finding] {
	return []column[finding]{
		{lang.T("Order", "Orden"), 20, func(f finding) any { return f.OrderNumber }},
		{lang.T("Transaction", "Transacción"), 14, func(f finding) any { return f.Transaction }},
		{lang.T("Settlement", "Liquidación"), 14, func(f finding) any { return f.Settlement }},
		{lang.T("Currency", "Moneda"), 11, func(f finding) any { return f.Currency }},
		{lang.T("Difference", "Diferencia"), 15, func(f finding) any {
			if f.Difference == nil {
				return nil
			}
			return *f.Difference
		}},
		{lang.T("What was found", "Qué se encontró"), 110, func(f finding) any { return f.text }},
	}
}
