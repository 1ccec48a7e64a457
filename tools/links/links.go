// Package links makes payment links, shares them, and tells who has paid.
package links

import (
	"context"
	"strconv"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/message"
	"tilopay-mcp/tools/merchant/paylink"
)

// Toolset lists the handlers.
func Toolset() tools.Toolset {
	return tools.Toolset{
		Handlers: []tools.Handler{
			tools.Read(listPaymentLinks),
			tools.Read(getPaymentLink),
			tools.Read(listUnpaidCharges),
			tools.Planned(paymentLinkQR),
			tools.Planned(createCharge),
			tools.Planned(createPaymentLink),
			tools.Planned(sendByWhatsApp),
			tools.Planned(sendByEmail),
			tools.Planned(deletePaymentLink),
		},
		Effects: []tools.Outward{paylink.Create{}, paylink.Delete{}, message.Email{}},
		Seed:    seed,
	}
}

func seed(ctx context.Context, tx *tools.Tx) error {
	for _, seeded := range sandbox.SeededLinks() {
		link := paylink.Link{
			ID: strconv.FormatInt(seeded.ID, 10), URL: seeded.URL(), Money: seeded.Money, Reusable: seeded.Reusable,
			Reference: seeded.Reference, Description: seeded.Description, Client: seeded.Client,
			Email: seeded.Customer.Email, Phone: seeded.Customer.Phone, Created: clock.At(tx.Now.Add(-seeded.Age)),
		}
		if !link.Reusable {
			link.Number = "CH-" + link.ID
		}
		if err := paylink.Insert(ctx, tx, link); err != nil {
			return err
		}
	}
	return nil
}
