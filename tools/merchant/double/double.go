// Package double finds movements that may have been meant as one.
package double

import (
	"iter"
	"slices"
	"time"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay/ledger"
)

// The kinds of double.
const (
	OrderPaidTwice = "order_paid_twice"
	Charge         = "double_charge"
	Refund         = "double_refund"
)

// UsualGap is how close two of a buyer's equal payments must be to count, unless someone says otherwise.
const UsualGap = time.Hour

// Double is two or more movements, oldest first, that may have been meant as one.
type Double struct {
	Kind      string
	Movements []*ledger.Movement
}

// Last is the newest of them.
func (d *Double) Last() *ledger.Movement { return d.Movements[len(d.Movements)-1] }

// Extra is what moved beyond the first.
func (d *Double) Extra() (total money.Amount) {
	for _, m := range d.Movements[1:] {
		total += m.Amount
	}
	return total
}

// Orders lists their order numbers, once each.
func (d *Double) Orders() (orders []string) {
	for _, m := range d.Movements {
		orders = append(orders, m.Order)
	}
	slices.Sort(orders)
	return slices.Compact(orders)
}

// Concerns reports whether Find has any use for a movement.
func Concerns(m ledger.Movement) bool { return m.Kind.IsRevenue() || m.Kind == ledger.Refund }

// key is an order or a buyer, with an amount.
type key struct {
	name string
	money.Money
}

// finder holds the latest run of movements under each key.
type finder struct {
	gap                     time.Duration
	paid, charged, refunded map[key]*Double
	found                   []*Double
}

// Find looks among movements that are oldest first. A buyer's charges on different orders must be at most gap apart.
func Find(movements iter.Seq[*ledger.Movement], gap time.Duration) []*Double {
	f := finder{gap: gap, paid: map[key]*Double{}, charged: map[key]*Double{}, refunded: map[key]*Double{}}
	for m := range movements {
		if m.Kind == ledger.Refund {
			order := key{m.Filed, m.Money()}
			f.refunded[order] = f.join(f.refunded[order], Refund, m)
		} else if m.Kind.IsRevenue() {
			f.addPayment(m)
		}
	}
	return f.found
}

func (f *finder) addPayment(m *ledger.Movement) {
	order := key{m.Filed, money.Money{Currency: m.Currency}}
	buyer := key{m.Email, m.Money()}
	ofOrder := f.paid[order]
	ofBuyer := f.charged[buyer]
	// A hold may be captured in parts.
	isPart := m.Kind == ledger.Capture && ofOrder != nil && ofOrder.Last().Amount != m.Amount
	var run *Double
	switch {
	case ofOrder != nil && m.Filed != "" && !isPart:
		run = f.join(ofOrder, OrderPaidTwice, m)
	case ofBuyer != nil && m.Email != "" && m.Date.Sub(ofBuyer.Last().Date) <= f.gap:
		run = f.join(ofBuyer, Charge, m)
	default:
		run = f.join(nil, "", m)
	}
	f.paid[order] = run
	f.charged[buyer] = run
}

// join adds a movement to a run, or starts one. A run is a double from its second movement on.
func (f *finder) join(run *Double, kind string, m *ledger.Movement) *Double {
	if run == nil {
		run = new(Double)
	}
	run.Movements = append(run.Movements, m)
	if len(run.Movements) == 2 {
		run.Kind = kind
		f.found = append(f.found, run)
	}
	return run
}
