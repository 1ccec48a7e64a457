// Package storefront publishes products as static stores, and follows their orders.
package storefront

import (
	"context"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/shop"
)

// Toolset lists the handlers.
func Toolset() tools.Toolset {
	return tools.Toolset{
		Handlers: []tools.Handler{
			tools.Read(listStores),
			tools.Read(getStore),
			tools.Read(domainStatus),
			tools.Read(listOrders),
			tools.Read(getOrder),
			tools.Planned(saveStore),
			tools.Planned(publishStore),
			tools.Planned(addDomain),
			tools.Planned(enableOrders),
			tools.Planned(updateOrderStatus),
			tools.Planned(deleteStore),
			tools.Planned(removeDomain),
			tools.Planned(disableOrders),
		},
		Effects: []tools.Outward{publication{}},
		Seed:    seed,
	}
}

func seed(ctx context.Context, tx *tools.Tx) error {
	store := shop.Store{ID: "gimnasio-pura-vida"}
	store.Design.V = shop.Design{
		Name: sandbox.BusinessName, Description: "Ropa, accesorios y nutrición para entrenar mejor.", Language: lang.Spanish,
		WhatsApp: "+50685550000", Email: "tienda@example.com", Address: "San Pedro de Montes de Oca, San José",
		Shipping: "Retire su compra en recepción, o recíbala por correo en dos a cuatro días hábiles.",
		Returns:  "Tiene 30 días para cambiar un artículo sin usar.",
	}
	if err := shop.Save(ctx, tx, store); err != nil {
		return err
	}
	_, err := trackingStart{clock.At(tx.Now.AddDate(0, -1, 0))}.Apply(ctx, tx)
	return err
}
