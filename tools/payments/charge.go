package payments

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/paylink"
)

// getOrder reads an order by its number, or by that of the charge that it paid.
func getOrder(ctx context.Context, env *tools.Env, number string) (ledger.Order, error) {
	charge, err := paidCharge(ctx, env, number)
	if err != nil {
		return ledger.Order{}, err
	}
	return ledger.Get(ctx, env.Tilopay, cmp.Or(charge.Order, number))
}

// paidCharge describes the charge that has this number, under the order that Tilopay filed its payment as.
// It returns the zero record if the number is no charge's.
func paidCharge(ctx context.Context, env *tools.Env, number string) (none pageRecord, _ error) {
	link, found, err := paylink.Lookup(ctx, env, number)
	if err != nil || !found || link.Reusable || link.ID == number { // A link's id could be an order's number too.
		return none, err
	}
	states, err := paylink.ReadAll(ctx, env, []paylink.Link{link})
	if err != nil {
		return none, err
	}
	var orders []string
	for _, payment := range states[0].With(paylink.Paid) {
		orders = append(orders, payment.Order)
	}
	switch quoted := lang.Quote(number); {
	case len(orders) == 1:
		return pageRecord{Order: orders[0], Name: link.Client, Email: link.Email, Phone: link.Phone, Description: link.Description}, nil
	case len(orders) > 1:
		return none, fault.Among(orders, "the charge %s was paid %d times; give the order number of one payment", quoted, len(orders))
	case states[0].Status == paylink.CannotTell:
		return none, fault.New(fault.ProviderError, "it cannot be told whether the charge %s is paid: %s", quoted, states[0].Doubt)
	case states[0].Status == paylink.Deleted:
		return none, fault.New(fault.NotFound, "the charge %s has been deleted, and no payment of it is known; tilopay_find_payment searches by amount or customer", quoted)
	default:
		return none, fault.New(fault.NotFound, "the charge %s has not been paid; tilopay_get_payment_link shows any attempts", quoted)
	}
}

// learnCharges finds out which of the charges made by the period's end have been paid since
// they were last read. The note is empty unless some could not be checked.
func learnCharges(ctx context.Context, env *tools.Env) (note string, err error) {
	links, err := paylink.Find(ctx, env, paylink.Filter{Open: true})
	if err != nil {
		return "", err
	}
	links = slices.DeleteFunc(links, func(link paylink.Link) bool { return link.Created.Time().After(env.Period.End) })
	states, err := paylink.ReadAll(ctx, env, links[:min(mostLinks, len(links))])
	known := slices.DeleteFunc(states, func(state paylink.State) bool { return state.Status == paylink.CannotTell })
	if unchecked := len(links) - len(known); unchecked > 0 {
		note = fmt.Sprintf("%d open charges could not be checked, so a payment of one may be listed under Tilopay's number "+
			"and not the charge's. tilopay_find_payment checks one charge.", unchecked)
	}
	return note, err
}
