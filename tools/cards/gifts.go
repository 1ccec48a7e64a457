package cards

import (
	"context"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
)

// Gifts implements tools.Giver.
func (e affiliateEdit) Gifts() []tools.Gift { return e.gifts }

// Gifts implements tools.Giver.
func (e groupEdit) Gifts() []tools.Gift { return e.gifts }

func oldAmountUnknown() []tools.Gift {
	return tools.UnboundedGift(lang.T("since Tilopay does not report the old amount",
		"pues Tilopay no informa el monto anterior"))
}

// affiliateCut values a lower usual amount over one charge.
func affiliateCut(affiliate tilopay.Affiliate, after money.Amount) []tools.Gift {
	if affiliate.BaseAmount == nil {
		return oldAmountUnknown()
	}
	cut := tools.PriceCut{Of: affiliateLock(affiliate.ID), From: *affiliate.BaseAmount, To: after}
	return cut.Gifts(lang.T("off each charge", "menos en cada cobro"), affiliate.Currency, 1)
}

// groupCut values a lower amount over one charge of every member.
func groupCut(ctx context.Context, env *tools.Env, group tilopay.Group, after money.Amount) ([]tools.Gift, error) {
	if group.Amount == nil {
		return oldAmountUnknown(), nil
	}
	if after >= *group.Amount {
		return nil, nil
	}
	members, err := env.Tilopay.Affiliates(ctx, group.ID)
	if err != nil {
		return nil, err
	}
	if !members.Found || members.Partial {
		return tools.UnboundedGift(lang.T("since Tilopay does not list all the members",
			"pues Tilopay no lista a todos los miembros")), nil
	}
	count := len(members.Items)
	cut := tools.PriceCut{Of: "group " + group.ID, From: *group.Amount, To: after}
	what := lang.T("off each charge of the group (members: %d)", "menos en cada cobro del grupo (miembros: %d)", count)
	return cut.Gifts(what, group.Currency, count), nil
}
