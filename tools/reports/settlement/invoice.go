package settlement

import (
	"context"
	"slices"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay/hosted"
)

// Invoice is one of Tilopay's bills to the merchant. Their shape is not published, so any part may be missing.
type Invoice struct {
	Number, Settlement, Currency string
	Date                         time.Time
	Subtotal, VAT, Total         *money.Amount
}

// Invoices lists those dated in a span and those with no date that can be read, oldest first.
func (r *Reader) Invoices(ctx context.Context, span clock.Span) ([]Invoice, error) {
	dateOf := func(row *jsontree.Node) time.Time { return readInvoice(row, r.zone).Date }
	rows, complete, err := r.listSince(ctx, hosted.ListInvoices, span.Start, dateOf)
	if err != nil {
		return nil, err
	}
	if !complete {
		return nil, fault.New(fault.UnexpectedResponse, "Tilopay may have more of them than could be listed")
	}
	var invoices []Invoice
	for _, row := range rows {
		invoice := readInvoice(row, r.zone)
		if invoice.Date.IsZero() || span.Contains(invoice.Date) {
			invoices = append(invoices, invoice)
		}
	}
	slices.SortStableFunc(invoices, func(a, b Invoice) int { return a.Date.Compare(b.Date) })
	return invoices, nil
}

func readInvoice(record *jsontree.Node, zone *time.Location) Invoice {
	invoice := Invoice{
		Number:     record.Field("number", "invoice_number", "consecutive", "id"),
		Settlement: record.Field("settlement_id", "liquidation_id"),
		Currency:   hosted.Currency(record),
		Subtotal:   amountIn(record, "subtotal"),
		VAT:        amountIn(record, "iva", "vat", "tax"),
		Total:      amountIn(record, "total"),
	}
	if days := daysIn(record.Find("date", "issue_date", "created_at"), zone); len(days) > 0 {
		invoice.Date = days[0]
	}
	return invoice
}
