package reports

import (
	"context"
	"iter"
	"slices"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/base/parallel"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
)

// The kinds of repeat.
const (
	orderPaidTwice = "order_paid_twice"
	doubleCharge   = "double_charge"
	doubleRefund   = "double_refund"
)

// repeat is two or more movements that may have been meant as one.
type repeat struct {
	kind      string
	movements []*ledger.Movement
}

func (r *repeat) last() *ledger.Movement { return r.movements[len(r.movements)-1] }

// extra is what moved beyond the first.
func (r *repeat) extra() (total money.Amount) {
	for _, m := range r.movements[1:] {
		total += m.Amount
	}
	return total
}

// repeats finds them among movements that are oldest first. Two buyers' charges must be at most gap apart.
func repeats(movements iter.Seq[*ledger.Movement], gap time.Duration) (found []*repeat) {
	type orderAmount struct {
		filed string
		money.Money
	}
	paid, charged, refunded := map[orderAmount]*repeat{}, map[buyer]*repeat{}, map[orderAmount]*repeat{}
	join := func(r *repeat, kind string, m *ledger.Movement) *repeat {
		if r == nil {
			r = &repeat{}
		}
		if r.movements = append(r.movements, m); len(r.movements) == 2 {
			r.kind, found = kind, append(found, r)
		}
		return r
	}
	for m := range movements {
		switch {
		case m.Kind == ledger.Refund:
			key := orderAmount{m.Filed, m.Money()}
			refunded[key] = join(refunded[key], doubleRefund, m)
		case m.Kind.IsRevenue():
			key := orderAmount{m.Filed, money.Money{Currency: m.Currency}}
			r, kind := paid[key], orderPaidTwice
			if m.Filed == "" || m.Kind == ledger.Capture && r != nil && r.last().Amount != m.Amount {
				r = nil // A hold may be captured in parts.
			}
			if recent := charged[buyerOf(m)]; r == nil && m.Email != "" && recent != nil && m.Date.Sub(recent.last().Date) <= gap {
				r, kind = recent, doubleCharge
			}
			r = join(r, kind, m)
			paid[key], charged[buyerOf(m)] = r, r
		}
	}
	return found
}

// entry is a movement in a list.
type entry struct {
	ID          string      `json:"id"`
	OrderNumber string      `json:"orderNumber"`
	Kind        ledger.Kind `json:"kind"`
	money.Money
	LocalDate string `json:"local_date"`
	Test      bool   `json:"test,omitempty"`
}

func entryOf(env *tools.Env, m *ledger.Movement) entry {
	return entry{m.ID, m.Order, m.Kind, m.Money(), env.LocalTime(m.Date), m.Test}
}

type duplicate struct {
	Kind     string       `json:"kind"`
	Email    string       `json:"email,omitempty"`
	Currency string       `json:"currency"`
	Times    int          `json:"times"`
	Extra    money.Amount `json:"extra"`
	// StillExtra is set on charges: the extra, less what their orders have had refunded by now.
	StillExtra *money.Amount `json:"still_extra,omitempty"`
	Movements  []entry       `json:"movements"`
}

type duplicateTotals struct {
	Charges sum `json:"double_charges"`
	Refunds sum `json:"double_refunds"`
}

type duplicateAnswer struct {
	report[*duplicateTotals]
	Note       string                `json:"note"`
	Duplicates tools.List[duplicate] `json:"duplicates"`
}

func detectDuplicates(ctx context.Context, env *tools.Env, args detectDuplicatesArgs) (duplicateAnswer, error) {
	gap := time.Duration(args.Minutes) * time.Minute
	var rows collector
	// The first of a pair can fall just before the period.
	seen, err := scanAround(ctx, env, clock.Span{Start: env.Period.Start.Add(-max(gap, 24*time.Hour)), End: env.Period.End}, func(m ledger.Movement) {
		if m.Kind.IsPayment() || m.Kind == ledger.Capture || m.Kind == ledger.Refund {
			rows.add(m)
		}
	})
	movements, err := rows.sorted(err)
	if err != nil {
		return duplicateAnswer{}, err
	}
	found := slices.DeleteFunc(repeats(movements.All(), gap), func(r *repeat) bool { return !env.Period.Contains(r.last().Date) })
	slices.Reverse(found)
	currencies := perCurrency[duplicateTotals]{}
	for _, r := range found {
		if totals := currencies.of(r.last().Currency); r.kind == doubleRefund {
			totals.Refunds.add(r.extra())
		} else {
			totals.Charges.add(r.extra())
		}
	}
	return duplicateAnswer{
		report: report[*duplicateTotals]{currencies, seen},
		Note:   "These are likely, not certain: a customer can buy the same thing twice. Ask before refunding, and never refund more than still_extra.",
		Duplicates: tools.MapPage(tools.ListOf(found), func(ctx context.Context, page []*repeat) ([]duplicate, error) {
			return parallel.Map(ctx, page, func(ctx context.Context, r *repeat) (duplicate, error) {
				return r.describe(ctx, env)
			})
		}),
	}, nil
}

// mostShown bounds the movements listed, and the orders looked up, for one repeat.
const mostShown = 20

func (r *repeat) describe(ctx context.Context, env *tools.Env) (duplicate, error) {
	d := duplicate{Kind: r.kind, Email: r.last().Email, Currency: r.last().Currency, Times: len(r.movements), Extra: r.extra()}
	orders := map[string]bool{}
	for _, m := range r.movements[:min(mostShown, len(r.movements))] {
		d.Movements, orders[m.Filed] = append(d.Movements, entryOf(env, m)), true
	}
	if r.kind == doubleRefund || len(r.movements) > mostShown || orders[""] {
		return d, nil
	}
	left := d.Extra
	for number := range orders {
		order, err := ledger.Find(ctx, env.Tilopay, number)
		if err != nil || len(order.Movements) == 0 {
			return d, err
		}
		left -= order.Refunded()
	}
	d.StillExtra = new(max(0, left))
	return d, nil
}
