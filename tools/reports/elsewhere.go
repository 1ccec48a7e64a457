package reports

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/elsewhere"
	"tilopay-mcp/tools/merchant/message"
)

// paidElsewhere is what operators recorded as paid outside Tilopay on one day.
type paidElsewhere struct {
	Totals   map[elsewhere.Method]money.Totals `json:"totals"`
	Payments []elsewhere.Payment               `json:"payments"`
}

// elsewhereIn is nil for a span with no such payment.
func elsewhereIn(ctx context.Context, env *tools.Env, span clock.Span) (*paidElsewhere, error) {
	payments, err := elsewhere.In(ctx, env, span)
	if len(payments) == 0 {
		return nil, err
	}
	paid := &paidElsewhere{Totals: map[elsewhere.Method]money.Totals{}}
	for _, payment := range payments {
		if paid.Totals[payment.Method] == nil {
			paid.Totals[payment.Method] = money.Totals{}
		}
		paid.Totals[payment.Method].Add(payment.Money)
		payment.Email = "" // A close is stored for good, and needs no way to reach the customer.
		payment.Phone = ""
		paid.Payments = append(paid.Payments, payment)
	}
	return paid, nil
}

func (p *paidElsewhere) tables(day string) []message.Table {
	if p == nil {
		return nil
	}
	table := message.Table{Title: lang.T("Paid outside Tilopay, %s", "Pagado fuera de Tilopay, %s", day)}
	for _, payment := range p.Payments {
		label := lang.T("%s (%s, recorded by %s)", "%s (%s, registró %s)",
			lang.OneLine(cmp.Or(payment.Name, payment.Debt)), payment.Method.Text(), payment.Operator)
		table.Rows = append(table.Rows, message.Row{Label: label, Value: lang.Plain(payment.Money)})
	}
	for _, method := range slices.Sorted(maps.Keys(p.Totals)) {
		table.Rows = append(table.Rows,
			message.Row{Label: method.Text(), Value: lang.Plain(p.Totals[method]), Strong: true})
	}
	return []message.Table{table}
}
