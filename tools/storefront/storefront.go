// Package storefront publishes products as static stores, and follows their orders.
package storefront

import (
	"tilopay-mcp/tools"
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
	}
}
