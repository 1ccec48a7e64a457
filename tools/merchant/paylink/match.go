package paylink

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
)

const (
	day = 24 * time.Hour
	// undatedDays is how far back a payment without a date is looked for.
	undatedDays = 31

	unlisted = "the link shows a payment that Tilopay's transaction list does not have yet, so it may be real or a test card. Look again in a few minutes"
	onlyHeld = "the amount is held on the card and has not been captured; tilopay_get_transaction shows the order"
)

// window is one day of one environment's transactions.
type window struct {
	start time.Time
	test  bool
}

// matcher settles payments against the transaction list, which alone tells a test card from money.
type matcher struct {
	env     *tools.Env
	fetched map[window]bool

	mu sync.Mutex
	// wanted holds, by id, the payments whose transactions are still to be found.
	wanted map[string][]*Payment
}

// match looks on each payment's own day and then, as the two dates may be in different zones, on the days around it.
func match(ctx context.Context, env *tools.Env, states []State) {
	ctx, cancel := context.WithTimeout(ctx, matchTime)
	defer cancel()
	m := matcher{env: env, fetched: map[window]bool{}, wanted: map[string][]*Payment{}}
	for _, state := range states {
		for i, payment := range state.Payments {
			if payment.Status == CannotTell && payment.ID != "" {
				m.wanted[payment.ID] = append(m.wanted[payment.ID], &state.Payments[i])
			}
		}
	}
	for _, offsets := range [][]int{{0}, {-1, 1}} {
		for _, test := range []bool{false, true} {
			if err := m.search(ctx, m.windows(offsets, test)); err != nil {
				m.giveUp(func(p *Payment) {
					p.Doubt = "the link shows a payment, but the transaction list that tells a test card from money could not be read: " + err.Error()
				})
				return
			}
		}
	}
	m.giveUp(func(p *Payment) {
		// An attempt with no code that never reached the list was abandoned.
		if !tilopay.Approved(p.Code) && p.Date != 0 && env.Now.Sub(p.Date.Time()) > day {
			p.Status, p.Doubt = NotApproved, ""
		}
	})
}

func (m *matcher) giveUp(mark func(*Payment)) {
	for _, payments := range m.wanted {
		for _, payment := range payments {
			mark(payment)
		}
	}
}

// windows lists those that the wanted payments need and that have not been fetched.
func (m *matcher) windows(offsets []int, test bool) (windows []window) {
	for _, payments := range m.wanted {
		date, days := payments[0].Date.Time(), 1
		if payments[0].Date == 0 {
			date, days = m.env.Now, undatedDays
		}
		for back := range days {
			for _, offset := range offsets {
				if w := (window{clock.StartOfDay(date, m.env.Tilopay.Zone).AddDate(0, 0, offset-back), test}); !m.fetched[w] {
					m.fetched[w], windows = true, append(windows, w)
				}
			}
		}
	}
	return windows
}

func (m *matcher) search(ctx context.Context, windows []window) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for _, w := range windows {
		group.Go(func() error {
			rows, err := m.env.Tilopay.Transactions(ctx, clock.Span{Start: w.start, End: w.start.AddDate(0, 0, 1)}, w.test)
			for _, row := range rows {
				row.Test = row.Test || w.test // Production was searched first.
				for _, payment := range m.take(row.ID) {
					m.settle(ctx, payment, ledger.Classify(row))
				}
			}
			return err
		})
	}
	return group.Wait()
}

func (m *matcher) take(id string) []*Payment {
	m.mu.Lock()
	defer m.mu.Unlock()
	payments := m.wanted[id]
	delete(m.wanted, id)
	return payments
}

func (m *matcher) settle(ctx context.Context, p *Payment, row ledger.Movement) {
	p.Order, p.Code, p.Email, p.Doubt = row.Order, row.Code, cmp.Or(p.Email, row.Email), ""
	if row.HasAmount && row.Currency != "" {
		p.Money = row.Money()
	}
	if !row.Date.IsZero() {
		p.Date = clock.At(row.Date)
	}
	switch {
	case !tilopay.Approved(row.Code):
		p.Status = NotApproved
	case row.Test:
		p.Status = TestCard
	case row.Kind != ledger.Hold:
		p.Status = Paid
	default:
		switch order, err := ledger.Get(ctx, m.env.Tilopay, row.OrderNumber); {
		case err != nil || order.Held() > 0:
			p.Doubt = onlyHeld
		case order.Paid():
			p.Status, p.Amount = Paid, order.Captured()
		default:
			p.Status = NotApproved
		}
	}
	p.fresh = p.fresh || tilopay.Approved(row.Code)
}
