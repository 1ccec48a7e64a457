package settlement

import (
	"context"
	"slices"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/parallel"
	"tilopay-mcp/internal/tilopay/hosted"
	"tilopay-mcp/tools"
)

const (
	// longestWait is how long after a sale its deposit is looked for, when a settlement does not give its period.
	longestWait = 35 * 24 * time.Hour
	// reserve is the time that reading transactions leaves the caller to answer in.
	reserve = 5 * time.Second
)

// Found is the settlements of a span.
type Found struct {
	// Settlements are oldest first.
	Settlements []Settlement
	// Complete is false if Tilopay may have others that belong here.
	Complete bool
}

// In returns the settlements that were deposited in a span or may hold its sales, with their transactions.
// A commerce that is not connected to the hosted server gets a not_configured error.
func In(ctx context.Context, env *tools.Env, span clock.Span) (Found, error) {
	session, err := env.Hosted.Open(ctx)
	if err != nil {
		return Found{}, err
	}
	defer session.Close()
	read := func(row *jsontree.Node) Settlement { return readSettlement(row, env.Settings.Zone) }
	passed := false
	listing, err := session.List(ctx, hosted.ListSettlements, nil, func(rows []*jsontree.Node) bool {
		newest, oldest := read(rows[0]).Date, read(rows[len(rows)-1]).Date
		passed = !oldest.IsZero() && oldest.Before(newest) && clock.AddDays(oldest, 1).Before(span.Start)
		return passed
	})
	if err != nil {
		return Found{}, err
	}
	found := Found{Complete: listing.Complete || passed}
	seen := map[string]bool{}
	for _, row := range listing.Rows {
		if s := read(row); s.touches(span) && (s.ID == "" || !seen[s.ID]) {
			found.Settlements, seen[s.ID] = append(found.Settlements, s), true
		}
	}
	slices.SortStableFunc(found.Settlements, func(a, b Settlement) int { return a.Date.Compare(b.Date) })
	addTransactions(ctx, session, found.Settlements)
	return found, nil
}

// touches is true when in doubt.
func (s Settlement) touches(span clock.Span) bool {
	if s.Period.Start.IsZero() {
		return s.Date.IsZero() || clock.AddDays(s.Date, 1).After(span.Start) && s.Date.Before(span.End.Add(longestWait))
	}
	return span.Contains(s.Date) || s.Period.Start.Before(span.End) && s.Period.End.After(span.Start)
}

// addTransactions leaves a settlement not Detailed if its transactions cannot be had, or not in time.
func addTransactions(ctx context.Context, session *hosted.Session, settlements []Settlement) {
	pin, err := session.Pin(hosted.SettlementTransactions)
	if err != nil {
		return
	}
	if deadline, bounded := ctx.Deadline(); bounded {
		var cancel context.CancelFunc
		ctx, cancel = clock.WithTimeout(ctx, time.Until(deadline)-reserve)
		defer cancel()
	}
	var identified []*Settlement
	for i := range settlements {
		if settlements[i].ID != "" {
			identified = append(identified, &settlements[i])
		}
	}
	// The only error is that time ran out, which leaves the rest not Detailed.
	_ = parallel.Each(ctx, identified, func(ctx context.Context, s *Settlement) error {
		listing, err := session.List(ctx, hosted.SettlementTransactions, hosted.Object(pin.Name(hosted.ID), s.ID), nil)
		for _, row := range listing.Rows {
			s.Transactions = append(s.Transactions, readTransaction(row))
		}
		isEmpty := s.Subtotal == 0 && len(s.Missing) == 0
		s.Detailed = err == nil && listing.Complete && (len(s.Transactions) > 0 || isEmpty)
		if s.Currency == "" && len(s.Transactions) > 0 {
			s.Currency = s.Transactions[0].Currency
		}
		return nil
	})
}
