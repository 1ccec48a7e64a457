package relay

import (
	"context"
	"slices"
	"strconv"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/internal/tilopay/hosted"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/subscription"
)

// The arguments of a coupon that have no role, as the catalog names them.
const (
	discountArg     = "discount"
	discountTypeArg = "discount_type"
	usesArg         = "max_uses"
	expiryArg       = "expires"
)

// Gifts implements tools.Giver.
func (c couponChange) Gifts() []tools.Gift { return c.gifts }

// couponGifts values a new coupon as if each use were on the tier where it takes off the most.
func (r *request) couponGifts(ctx context.Context) ([]tools.Gift, error) {
	uses, _ := strconv.Atoi(r.args.Get(usesArg).Scalar()) // Anything but a number sets no limit.
	if uses < 1 {
		return tools.UnboundedGift(lang.T("since the coupon has no max_uses",
			"pues el cupón no tiene máximo de usos")), nil
	}
	unknown := tools.UnboundedGift(lang.T("since the coupon cannot be valued", "pues no se puede valorar el cupón"))
	if !r.couponIsUnderstood() {
		return unknown, nil
	}
	plan, err := subscription.Describe(ctx, r.Env, r.text(hosted.Plan))
	if fault.Is(err, fault.UnexpectedResponse) {
		return unknown, nil
	}
	if err != nil {
		return nil, err
	}
	if len(plan.Tiers) == 0 {
		return unknown, nil
	}
	var prices []money.Amount
	for _, tier := range plan.Tiers {
		prices = append(prices, tier.Amount)
	}
	what := lang.T("in discounts on one payment of each use (%d). Tilopay may discount the renewals too",
		"en descuentos sobre un pago por cada uso (%d). Tilopay podría descontar también las renovaciones", uses)
	gifts := r.discounted(slices.Max(prices)).Gifts(what, plan.Term(tilopay.TermCurrency), uses)
	for i := range gifts {
		gifts[i].Cut = r.discounted(slices.Min(prices)) // A fixed discount is steepest on the cheapest tier.
	}
	return gifts, nil
}

// couponIsUnderstood is false if the server's own arguments say something that the value would leave out.
func (r *request) couponIsUnderstood() bool {
	known := []string{discountArg, discountTypeArg, usesArg, expiryArg}
	for _, arg := range r.pin.Args {
		if arg.Role == "" && r.args.Get(arg.Name) != nil && !slices.Contains(known, arg.Name) {
			return false
		}
	}
	discount, _ := money.Read(r.args.Get(discountArg).Scalar())
	kind := r.args.Get(discountTypeArg).Scalar()
	return discount > 0 && (kind == "percent" || kind == "fixed") && r.text(hosted.Plan) != ""
}

func (r *request) discounted(price money.Amount) tools.PriceCut {
	const whole = 100_00 // A hundred percent, as an amount.
	off, _ := money.Read(r.args.Get(discountArg).Scalar())
	if r.args.Get(discountTypeArg).Scalar() == "percent" {
		off = price.Scale(int64(min(off, whole)), whole)
	}
	return tools.PriceCut{From: price, To: max(0, price-off)}
}
