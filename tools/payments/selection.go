package payments

import (
	"context"
	"slices"

	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
)

// firstReach is how many movements a scan keeps before it is known which page is wanted.
const firstReach = 2000

// selection is a sorted list of some of a period's movements, which can number
// millions. It keeps only the first ones, and scans again for a page beyond them.
type selection struct {
	keep    func(ledger.Movement) bool
	compare func(a, b *ledger.Movement) int
	// tally, if set, sees each movement of the period once, kept or not.
	tally func(ledger.Movement)
}

// selected is the start of a selection, and the size of the whole.
type selected struct {
	first           []*ledger.Movement
	total, testRows int
}

// list scans the period, and also returns how many test-mode rows it left out.
func (s selection) list(ctx context.Context, env *tools.Env) (_ tools.List[*ledger.Movement], testRows int, err error) {
	found, err := s.scan(ctx, env, firstReach)
	s.tally = nil
	page := func(ctx context.Context, offset, limit int) (_ []*ledger.Movement, _ int, err error) {
		if offset < found.total && min(offset+limit, found.total) > len(found.first) {
			found, err = s.scan(ctx, env, offset+limit)
		}
		end := min(offset+limit, len(found.first))
		return found.first[min(offset, end):end], found.total, err
	}
	return tools.Fetched(page), found.testRows, err
}

// scan keeps the movements that sort first, as many as reach.
func (s selection) scan(ctx context.Context, env *tools.Env, reach int) (found selected, err error) {
	trim := func() {
		slices.SortFunc(found.first, s.compare)
		found.first = found.first[:min(reach, len(found.first))]
	}
	found.testRows, err = env.Scan(ctx, env.Period.Span, func(m ledger.Movement) {
		if s.tally != nil {
			s.tally(m)
		}
		if !s.keep(m) {
			return
		}
		found.total++
		found.first = append(found.first, new(m))
		if len(found.first) == 2*reach {
			trim()
		}
	})
	trim()
	return found, err
}

// fits reports whether a value passes a filter, which is off when it is zero.
func fits[T comparable](filter, value T) bool {
	var off T
	return filter == off || filter == value
}
