// Package products keeps a catalogue of things for sale, each with a reusable link.
package products

import (
	"context"
	"strconv"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/paylink"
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
		Seed:    seed,
	}
}

func seed(ctx context.Context, tx *tools.Tx) error {
	for _, seeded := range sandbox.SeededProducts() {
		linkID := strconv.FormatInt(seeded.ID, 10)
		p := product.Product{ID: "prd_GYM" + linkID, Name: seeded.Reference, Description: seeded.Description, Category: seeded.Category, LinkID: linkID}
		err := paylink.Insert(ctx, tx, paylink.Link{
			ID: linkID, URL: seeded.URL(), Money: seeded.Money, Reusable: true, Reference: p.Name, Description: p.Name,
			Product: p.ID, Created: clock.At(tx.Now.AddDate(0, -1, 0)),
		})
		if err == nil {
			err = product.Save(ctx, tx, p)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
