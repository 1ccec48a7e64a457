package payments

import (
	"cmp"
	"context"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/parallel"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools/merchant/checkout"
	"tilopay-mcp/tools/merchant/debt"
	"tilopay-mcp/tools/merchant/elsewhere"
	"tilopay-mcp/tools/merchant/paylink"
)

// byReference is exact, so it looks at any date.
func (s *search) byReference(ctx context.Context) error {
	if s.Name != "" || s.Email != "" {
		s.note("The reference decides; name and email were not checked.")
	}
	hasMovements, isOurs, err := s.addOrder(ctx)
	if err != nil {
		return err
	}
	other, err := elsewhere.Get(ctx, s.env, s.Reference)
	if err != nil {
		return err
	}
	if other != nil {
		s.addElsewhere(*other, false)
	}
	isKnown := hasMovements || isOurs || other != nil
	links, err := s.linksByReference(ctx, !isKnown)
	if err != nil {
		return err
	}
	if !isKnown && len(links) == 0 {
		return s.byDebt(ctx)
	}
	if len(links) > 1 || len(links) == 1 && (links[0].Reusable || hasMovements) {
		s.unattributed = true
		s.note("That reference is not one customer's alone; see whose each match is.")
	}
	if _, err := s.readLinks(ctx, links, false); err != nil {
		return err
	}
	return s.readRefunds(ctx)
}

// byDebt tries a reference that no order or link has as the id of a renewal or of a failed group charge.
func (s *search) byDebt(ctx context.Context) error {
	if debt.KindOf(s.Reference) != debt.Charge {
		owed, err := debt.Find(ctx, s.env, s.Reference)
		if err == nil {
			s.result.Debts = []debt.Debt{owed}
			return nil
		}
		if !fault.Is(err, fault.NotFound) {
			return err
		}
		s.note("No open debt has that orderNumber. One that is paid by card gets another number.")
	}
	s.doubt(
		"Tilopay has no movement under the order number %s, and no charge or page made here has that reference. "+
			"A link made elsewhere is filed under another number: search by email or amount.",
		lang.Quote(s.Reference))
	return nil
}

// addOrder adds the movements of the order that has the reference as its number.
func (s *search) addOrder(ctx context.Context) (hasMovements, isOurs bool, _ error) {
	order, err := ledger.Find(ctx, s.env.Tilopay, s.Reference)
	if err != nil {
		return false, false, err
	}
	page, err := checkout.Get(ctx, s.env, order.Number)
	if err != nil {
		return false, false, err
	}
	for _, m := range order.Movements {
		s.later.note(m)
		m.Email = cmp.Or(m.Email, page.Email)
		s.add(m)
	}
	return len(order.Movements) > 0, page.Number != "", nil
}

// linksByReference may fall back on the link that has the reference as its id or address.
func (s *search) linksByReference(ctx context.Context, orByID bool) ([]paylink.Link, error) {
	links, err := paylink.Find(ctx, s.env, paylink.Filter{Reference: s.Reference, Deleted: true})
	if err != nil || len(links) > 0 || !orByID {
		return links, err
	}
	link, found, err := paylink.Lookup(ctx, s.env, s.Reference)
	if !found {
		return nil, err
	}
	if link.ID == s.Reference {
		s.note("No order has that number, so it was taken as the id of a link made here.")
	}
	return []paylink.Link{link}, nil
}

// readRefunds looks up the orders of links' payments, for a search that has scanned nothing.
func (s *search) readRefunds(ctx context.Context) error {
	var numbers []string
	for _, a := range s.attempts {
		if a.link != nil && a.Kind.IsRevenue() && !a.Test {
			numbers = append(numbers, a.Order)
		}
	}
	if len(numbers) > mostLinks {
		return s.scan(ctx, func(ledger.Movement) bool { return false })
	}
	orders, err := parallel.Map(ctx, numbers, func(ctx context.Context, number string) (ledger.Order, error) {
		return ledger.Find(ctx, s.env.Tilopay, number)
	})
	for _, order := range orders {
		for _, m := range order.Movements {
			s.later.note(m)
		}
	}
	return err
}
