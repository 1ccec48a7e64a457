package payments

import (
	"cmp"
	"container/heap"
	"context"
	"slices"

	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
)

// firstReach is how many movements a scan keeps before it is known which page is wanted.
const firstReach = 10_000

// selection is a sorted list of some of a period's movements, which can number
// millions. It keeps only the first ones, and scans again for a page beyond them.
type selection struct {
	keep    func(ledger.Movement) bool
	compare func(a, b *ledger.Movement) int
	// tally, if set, sees each movement of the period once, kept or not.
	tally func(ledger.Movement)
}

// list scans the period, and also returns how many test-mode rows it left out.
func (s selection) list(ctx context.Context, env *tools.Env) (_ tools.List[*ledger.Movement], testRows int, err error) {
	first, testRows, err := s.scan(ctx, env, firstReach)
	s.tally = nil
	return tools.Fetched(func(ctx context.Context, offset, limit int) (_ []*ledger.Movement, _ int, err error) {
		kept := first
		if offset < kept.offered && min(offset+limit, kept.offered) > len(kept.items) {
			kept, _, err = s.scan(ctx, env, offset+limit)
		}
		return kept.items[min(offset, len(kept.items)):min(offset+limit, len(kept.items))], kept.offered, err
	}), testRows, err
}

func (s selection) scan(ctx context.Context, env *tools.Env, reach int) (kept *leaders, testRows int, err error) {
	kept = &leaders{reach: reach, compare: s.compare, spare: new(ledger.Movement)}
	testRows, err = env.Scan(ctx, env.Period.Span, func(m ledger.Movement) {
		if s.tally != nil {
			s.tally(m)
		}
		if s.keep(m) {
			kept.offer(m)
		}
	})
	slices.SortFunc(kept.items, s.compare)
	return kept, testRows, err
}

// leaders holds the movements that sort first, in a heap with the last of them on top.
type leaders struct {
	items          []*ledger.Movement
	compare        func(a, b *ledger.Movement) int
	reach, offered int
	// spare is reused, so that a full heap allocates nothing.
	spare *ledger.Movement
}

func (l *leaders) offer(m ledger.Movement) {
	l.offered++
	*l.spare = m
	if len(l.items) < l.reach {
		heap.Push(l, l.spare)
		l.spare = new(ledger.Movement)
	} else if l.compare(l.spare, l.items[0]) < 0 {
		l.items[0], l.spare = l.spare, l.items[0]
		heap.Fix(l, 0)
	}
}

func (l *leaders) Len() int           { return len(l.items) }
func (l *leaders) Less(i, j int) bool { return l.compare(l.items[i], l.items[j]) > 0 }
func (l *leaders) Swap(i, j int)      { l.items[i], l.items[j] = l.items[j], l.items[i] }
func (l *leaders) Push(item any)      { l.items = append(l.items, item.(*ledger.Movement)) }

func (l *leaders) Pop() any {
	last := l.items[len(l.items)-1]
	l.items = l.items[:len(l.items)-1]
	return last
}

// fits reports whether a value passes a filter, which is off when it is zero.
func fits[T comparable](filter, value T) bool { return cmp.Or(filter, value) == value }
