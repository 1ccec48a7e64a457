package product

import (
	"context"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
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

// DeletedPrice is the highest price of a product of this name that was deleted lately, or zero.
// Making it again for less is a cut.
func DeletedPrice(ctx context.Context, env *tools.Env, name string) (price money.Money, err error) {
	_, err = env.DB.Get(ctx, &price, `SELECT amount, currency FROM products p CROSS JOIN links l ON l.id = link_id
		WHERE folded = ? AND p.deleted >= ? ORDER BY amount DESC LIMIT 1`,
		lang.Fold(name), clock.At(env.Now.Add(-tools.CutSpan)))
	return price, err
}
