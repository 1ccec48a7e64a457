// Package cards charges customers' saved cards: one by its token, or many through Tilopay's Collect.
package cards

import (
	"context"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/wallet"
)

// Toolset lists the handlers.
func Toolset() tools.Toolset {
	return tools.Toolset{
		Handlers: []tools.Handler{
			tools.Read(listSavedCards),
			tools.Read(listGroups),
			tools.Read(listAffiliates),
			tools.Read(listCollections),
			tools.Read(getCollection),
			tools.Planned(requestSavedCard),
			tools.Planned(saveGroup),
			tools.Planned(createSignupURL),
			tools.Planned(editAffiliate),
			tools.Planned(chargeSavedCard),
			tools.Planned(createPayments),
			tools.Planned(removeSavedCard),
		},
		Effects: []tools.Outward{
			wallet.Charge{}, removal{}, cardPage{}, signupPage{}, groupCreation{}, groupEdit{}, affiliateEdit{}, affiliateCharge{},
		},
		Seed: seed,
	}
}

// seed imports the cards in the sandbox's vault.
func seed(ctx context.Context, tx *tools.Tx) error {
	for _, saved := range sandbox.SavedCards() {
		card, err := wallet.New(tx.Caller, saved.Email, saved.Token)
		if err != nil {
			return err
		}
		card.Name, card.Brand, card.Last4 = saved.Name(), saved.Brand, saved.Last4
		if err := wallet.Keep(ctx, tx, wallet.Key{Card: card, Token: saved.Token}); err != nil {
			return err
		}
	}
	return nil
}
