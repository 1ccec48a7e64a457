// Package cards charges customers' saved cards: one by its token, or many through Tilopay's Collect.
package cards

import (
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
			wallet.Charge{}, removal{}, cardPage{}, signupPage{}, groupCreation{}, groupEdit{}, affiliateEdit{},
			wallet.AffiliateCharge{},
		},
	}
}
