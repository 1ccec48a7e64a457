// Package products keeps a catalogue of things for sale, each with a reusable link.
package products

import (
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/product"
)

// Toolset lists the handlers.
func Toolset() tools.Toolset {
	return tools.Toolset{
		Handlers: []tools.Handler{
			tools.Read(listItems),
			tools.Read(getItem),
			tools.Planned(createItem),
			tools.Planned(updateItem),
			tools.Planned(writeFeed),
			tools.Planned(deleteItem),
		},
		Effects: []tools.Outward{product.Offer{}, retirement{}},
	}
}
