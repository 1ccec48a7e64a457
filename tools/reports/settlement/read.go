package settlement

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/parallel"
	"tilopay-mcp/internal/tilopay/hosted"
	"tilopay-mcp/tools"
)

const (
	// LongestWait is how long after a sale its deposit is looked for, when no settlement's period says.
	LongestWait = 35 * 24 * time.Hour
	// reserve is the time that reading transactions leaves the caller to answer in.
	reserve = 5 * time.Second
)

// Reader is an open session with the hosted server.
type Reader struct {
	env     *tools.Env
	session *hosted.Session
	zone    *time.Location
}

// Open gives a not_configured error for a commerce that is not connected to the hosted server.
func Open(ctx context.Context, env *tools.Env) (*Reader, error) {
	session, err := env.Hosted.Open(ctx)
	if err != nil {
		return nil, err
	}
	return &Reader{env, session, env.Settings.Zone}, nil
}

// Close ends the session.
func (r *Reader) Close() { r.session.Close() }

// Found is the settlements of a span.
type Found struct {
	// Settlements are oldest first.
	Settlements []Settlement
	// Complete is false if Tilopay may have others that belong here.
	Complete bool
	// Unfinished means that time ran out on the transactions, and that another call would read more.
	Unfinished bool
	// Through is, by currency, the moment up to which the listed settlements of any date pay for sales.
	// It is zero if none of them says.
	Through map[string]time.Time
}

// In returns the settlements that were deposited in a span, or later for sales up to its end.
func (r *Reader) In(ctx context.Context, span clock.Span) (Found, error) {
	dateOf := func(row *jsontree.Node) time.Time { return readSettlement(row, r.zone).Date }
	rows, complete, err := r.listSince(ctx, hosted.ListSettlements, span.Start.Add(-LongestWait), dateOf)
	if err != nil {
		return Found{}, err
	}
	found := Found{Complete: complete, Through: map[string]time.Time{}}
	seen := map[string]bool{}
	for _, row := range rows {
		s := readSettlement(row, r.zone)
		switch {
		case !s.touches(span):
			found.extendThrough(s)
		case s.ID == "" || !seen[s.ID]:
			found.Settlements = append(found.Settlements, s)
			seen[s.ID] = true
		}
	}
	slices.SortStableFunc(found.Settlements, func(a, b Settlement) int { return a.Date.Compare(b.Date) })
	return found, nil
}

func (f *Found) extendThrough(s Settlement) {
	through := f.Through[s.Currency]
	if s.Period.End.After(through) {
		through = s.Period.End
	}
	if _, last, known := s.reach(); known && !last.Before(through) {
		through = last.Add(time.Second)
	}
	f.Through[s.Currency] = through
}

// listSince reads a list's pages until they end or, if the newest come first, until they pass a date.
func (r *Reader) listSince(
	ctx context.Context, tool string, since time.Time, dateOf func(*jsontree.Node) time.Time,
) (rows []*jsontree.Node, complete bool, err error) {
	if err := r.env.Gate.CheckTool(tool); err != nil {
		return nil, false, err
	}
	passed := false
	listing, err := r.session.List(ctx, tool, nil, func(rows []*jsontree.Node) bool {
		newest, oldest := dateOf(rows[0]), dateOf(rows[len(rows)-1])
		passed = !oldest.IsZero() && oldest.Before(newest) && clock.AddDays(oldest, 1).Before(since)
		return passed
	})
	return listing.Rows, listing.Complete || passed, err
}

// touches is true when in doubt.
func (s Settlement) touches(span clock.Span) bool {
	depositedSince := s.Date.IsZero() || clock.AddDays(s.Date, 1).After(span.Start)
	if s.Period.Start.IsZero() {
		return depositedSince && s.Date.Before(span.End.Add(LongestWait))
	}
	if span.Contains(s.Date) {
		return true
	}
	return s.Period.Start.Before(span.End) && (s.Period.End.After(span.Start) || !s.Date.Before(span.Start))
}

// AddTransactions leaves a settlement not Detailed if its transactions cannot be had, or not in time.
func (r *Reader) AddTransactions(ctx context.Context, found *Found, span clock.Span) error {
	if !r.env.Gate.MayCall(hosted.SettlementTransactions) {
		return nil
	}
	// Those that the span's start divides go first, since what was owed then depends on their transactions.
	var divided, others []*Settlement
	for i := range found.Settlements {
		switch s := &found.Settlements[i]; {
		case s.ID == "":
		case !r.env.Ledger.Refreshes() && r.recall(context.WithoutCancel(ctx), s):
		case s.Period.Contains(span.Start):
			divided = append(divided, s)
		default:
			others = append(others, s)
		}
	}
	var err error
	found.Unfinished, err = r.download(ctx, slices.Concat(divided, others))
	for _, s := range found.Settlements {
		found.extendThrough(s)
	}
	return err
}

// download reports whether it ran out of time in a way that another call could make up for.
func (r *Reader) download(ctx context.Context, settlements []*Settlement) (unfinished bool, _ error) {
	pin, err := r.session.Pin(hosted.SettlementTransactions)
	if err != nil {
		return false, nil //nolint:nilerr // None of them is Detailed, which the caller reports.
	}
	if deadline, bounded := ctx.Deadline(); bounded {
		var cancel context.CancelFunc
		ctx, cancel = clock.WithTimeout(ctx, time.Until(deadline)-reserve)
		defer cancel()
	}
	var began, finished, refused atomic.Bool
	err = parallel.Each(ctx, settlements, func(ctx context.Context, s *Settlement) error {
		args := hosted.Object(pin.Name(hosted.ID), s.ID)
		listing, err := r.session.List(ctx, hosted.SettlementTransactions, args, nil)
		var rows []keptRow
		for _, row := range listing.Rows {
			rows = append(rows, readTransaction(row))
			began.Store(true)
		}
		if fault.Is(err, fault.RateLimited) {
			refused.Store(true)
		}
		whole := err == nil && listing.Complete
		s.setTransactions(rows, whole)
		if !whole {
			return nil
		}
		finished.Store(true)
		return r.keep(ctx, s, rows)
	})
	if ctx.Err() == nil && !refused.Load() {
		return false, err
	}
	// One that is too long for a call would be begun again by the next, to no end.
	return finished.Load() || !began.Load(), nil
}
