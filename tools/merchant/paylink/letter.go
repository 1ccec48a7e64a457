package paylink

import (
	"cmp"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/tools/merchant/message"
)

// Letter asks someone to pay the link. Its terms and its button follow the given paragraphs.
func (l Link) Letter(subject lang.Text, name string, paragraphs ...lang.Text) message.Letter {
	rows := []message.Row{message.Line("For", "Concepto", l.Description)}
	defaultReference := cmp.Or(l.Number, l.Description)
	if l.Reference != defaultReference {
		rows = append(rows, message.Line("Reference", "Referencia", l.Reference))
	}
	if l.Amount > 0 {
		rows = append(rows, message.Total("Amount", "Monto", l.Money))
	}
	return message.Letter{
		Subject:    subject,
		Paragraphs: append([]lang.Text{message.Greeting(name)}, paragraphs...),
		Tables:     []message.Table{{Rows: rows}},
		Button:     lang.T("Pay with Tilopay", "Pagar con Tilopay"), URL: l.URL,
	}
}
