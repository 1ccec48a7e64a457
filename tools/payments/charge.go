package payments

import (
	"cmp"
	"context"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/paylink"
)

// getOrder reads an order by its number, or by that of the charge that it paid.
func getOrder(ctx context.Context, env *tools.Env, number string) (ledger.Order, error) {
	paidWith, err := orderOfCharge(ctx, env, number)
	if err != nil {
		return ledger.Order{}, err
	}
	return ledger.Get(ctx, env.Tilopay, cmp.Or(paidWith, number))
}

// orderOfCharge returns the order that Tilopay filed a charge's payment as, or "" if the number is no charge's.
func orderOfCharge(ctx context.Context, env *tools.Env, number string) (string, error) {
	link, found, err := paylink.Lookup(ctx, env, number)
	if err != nil || !found || link.Reusable || link.ID == number { // A link's id could be an order's number too.
		return "", err
	}
	states, err := paylink.ReadAll(ctx, env, []paylink.Link{link})
	if err != nil {
		return "", err
	}
	charge := states[0]
	var orders []string
	for _, payment := range charge.With(paylink.Paid) {
		orders = append(orders, payment.Order)
	}
	quoted := lang.Quote(number)
	switch {
	case len(orders) == 1:
		return orders[0], nil
	case len(orders) > 1:
		return "", fault.Among(orders, "the charge %s was paid %d times; give the order number of one payment",
			quoted, len(orders))
	case charge.Status == paylink.PaidElsewhere:
		return "", fault.New(fault.NotFound,
			"the charge %s was paid outside Tilopay (%s), so Tilopay has no order for it and can refund nothing",
			quoted, charge.Elsewhere.Method)
	case charge.Status == paylink.CannotTell:
		return "", fault.New(fault.ProviderError, "it cannot be told whether the charge %s is paid: %s",
			quoted, charge.Doubt)
	case charge.Status == paylink.Deleted:
		return "", fault.New(fault.NotFound,
			"the charge %s has been deleted, and no payment of it is known; "+
				"tilopay_find_payment searches by amount or customer", quoted)
	}
	return "", fault.New(fault.NotFound, "the charge %s has not been paid; tilopay_get_payment_link shows any attempts",
		quoted)
}
