package ledger

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/tilopay"
)

// story is what a scan knows of an order with a return. Only the payment shows
// whether the return released a hold, and how much a reversal gave back.
type story struct {
	movements []Movement
	// wanted are the ids of the returns that the scan has to visit.
	wanted []string
	// payer is the email on the payment, which a return may lack.
	payer string
}

// add reports whether m is the payment, which completes the story.
func (s *story) add(m *Movement, wanted bool) bool {
	payment := m.Kind.IsRevenue() || m.Kind == Hold
	if payment || m.Kind.IsReturn() {
		s.movements = append(s.movements, *m)
	}
	if payment && s.payer == "" {
		s.payer = m.Email
	}
	if wanted && m.Kind.IsReturn() {
		s.wanted = append(s.wanted, m.ID)
	}
	return payment
}

// close visits an order's returns, as far as its story explains them.
func (s *scanner) close(filed string) {
	story := s.open[filed]
	if story == nil {
		return
	}
	delete(s.open, filed)
	for _, m := range newOrder(filed, story.movements).Movements {
		if slices.Contains(story.wanted, m.ID) {
			if m.Email == "" {
				m.Email = story.payer
			}
			s.visit(m)
		}
	}
}

// fewOrders is how many are quicker to ask for one by one than to find in the days before a span.
const fewOrders = 4 * tilopay.Parallel

// traceReturns finishes the returns whose payment came before the span.
func (s *scanner) traceReturns(ctx context.Context) error {
	if len(s.open) <= fewOrders {
		s.consult(ctx, func(Movement) bool { return true })
	}
	for _, test := range slices.Compact([]bool{false, s.IncludeTest}) {
		if len(s.open) == 0 {
			return nil
		}
		// Most returns follow their payment closely, so little is fetched ahead.
		before := walk{Span: clock.Span{Start: s.Span.Start.Add(-margin), End: s.Span.Start}, api: s.api, test: test, ahead: 2, width: s.width, only: among(s.open)}
		err := before.each(ctx, func(rows []tilopay.Row) (bool, error) {
			err := s.add(rows)
			return len(s.open) == 0, err
		})
		if err != nil {
			return err
		}
	}
	// No hold lasts longer than the margin, so only a reversal's amount is still in question.
	s.consult(ctx, func(m Movement) bool { return m.Kind == Reversal })
	for filed := range s.open {
		s.close(filed)
	}
	return nil
}

// among picks the rows of the orders that are open now, with or without a movement's prefix.
func among(open map[string]*story) func(orderNumber []byte) bool {
	open = maps.Clone(open) // Windows are read while the scan closes orders.
	return func(orderNumber []byte) bool {
		_, unprefixed, _ := bytes.Cut(orderNumber, []byte("-"))
		return open[string(orderNumber)] != nil || open[string(unprefixed)] != nil
	}
}

// consult asks for each open order that has a movement in doubt, and closes those whose payment
// it finds. It stops at the first failure, since the scan has other ways to go on.
func (s *scanner) consult(ctx context.Context, inDoubt func(Movement) bool) {
	orders := slices.DeleteFunc(slices.Collect(maps.Keys(s.open)), func(filed string) bool {
		return !slices.ContainsFunc(s.open[filed].movements, inDoubt)
	})
	found := make([][]tilopay.Row, len(orders))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(tilopay.Parallel)
	for i, filed := range orders {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				found[i], err = s.api.Consult(ctx, withoutMerchant(filed))
			}
			return err
		})
	}
	_ = group.Wait() // An order that failed stays open.
	for i, filed := range orders {
		traced := false
		for _, row := range found[i] {
			// The listed rows come first in the story, so they outrank these copies.
			if m := Classify(row); m.Filed == filed && m.HasAmount && m.ID != "" {
				traced = s.open[filed].add(&m, false) || traced
			}
		}
		if traced {
			s.close(filed)
		}
	}
}
