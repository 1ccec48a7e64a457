package debt

import (
	"context"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/paylink"
	"tilopay-mcp/tools/merchant/subscription"
)

// KindOf tells a debt's kind from its id.
func KindOf(id string) Kind {
	switch {
	case strings.HasPrefix(id, subscription.RenewalPrefix):
		return Subscription
	case strings.HasPrefix(id, groupPrefix):
		return GroupCharge
	}
	return Charge
}

// Find returns the open debt that an id names, read afresh. A charge goes by any of its names.
func Find(ctx context.Context, env *tools.Env, id string) (Debt, error) {
	switch KindOf(id) {
	case Subscription:
		return findRenewal(ctx, env, id)
	case GroupCharge:
		debts, err := failedGroupCharges(ctx, env, anyone)
		if at := slices.IndexFunc(debts, func(debt Debt) bool { return debt.ID == id }); at >= 0 {
			return debts[at], nil
		}
		if err != nil {
			return Debt{}, err
		}
		return Debt{}, notOwed(id)
	}
	return findCharge(ctx, env, id)
}

func notOwed(id string) error {
	return fault.New(fault.NotFound,
		"no open debt has the orderNumber %s. tilopay_list_unpaid_charges with by=customer lists them; "+
			"for a sale that was never charged, make one with tilopay_create_charge first", lang.Quote(id))
}

func findRenewal(ctx context.Context, env *tools.Env, id string) (Debt, error) {
	named := func(s subscription.Subscriber) bool { return s.Live() && s.RenewalID() == id }
	plans, coverage, err := subscription.Recent(ctx, env, named)
	subscribers := subscription.SubscribersOf(plans)
	if at := slices.IndexFunc(subscribers, named); at >= 0 {
		return renewal(subscribers[at]), nil
	}
	if at := slices.IndexFunc(coverage.Missed, subscription.Missed.MayExist); at >= 0 {
		return Debt{}, coverage.Missed[at].Error
	}
	if err != nil {
		return Debt{}, err
	}
	return Debt{}, notOwed(id)
}

func findCharge(ctx context.Context, env *tools.Env, id string) (Debt, error) {
	link, err := paylink.Get(ctx, env, id)
	switch {
	case fault.Is(err, fault.NotFound):
		return Debt{}, notOwed(id)
	case err != nil:
		return Debt{}, err
	case link.Reusable:
		return Debt{}, fault.New(fault.InvalidArguments,
			"the link %s is reusable, so it is no one's debt. Make the customer a charge with tilopay_create_charge",
			link.ID)
	}
	charge, err := paylink.Read(ctx, env, link)
	switch {
	case err != nil:
		return Debt{}, err
	case charge.Status == paylink.CannotTell:
		return Debt{}, fault.New(fault.ProviderError, "the charge %s may have been paid by card: %s",
			link.Number, charge.Doubt)
	case charge.Status.Closed():
		return Debt{}, fault.New(fault.InvalidArguments, "the charge %s has been %s, so nothing is owed on it",
			link.Number, charge.Status.Words())
	}
	debt := chargeDebt(env, charge)
	debt.Customer, err = link.Customer(ctx, env)
	return debt, err
}
