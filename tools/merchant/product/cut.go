package product

import (
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/tools"
)

// Gifts implements tools.Giver. It values a lower price over one sale.
func (o Offer) Gifts() []tools.Gift {
	switch {
	case o.was.Amount == 0:
		return nil
	case o.was.Currency != o.Product.Currency:
		return tools.UnboundedGift(lang.T("since the currency changes", "pues cambia la moneda"))
	}
	cut := tools.PriceCut{Of: "product " + o.Product.ID, From: o.was.Amount, To: o.Product.Amount}
	return cut.Gifts(lang.T("off each sale", "menos en cada venta"), o.was.Currency, 1)
}
