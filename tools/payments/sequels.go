package payments

import (
	"slices"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay/ledger"
)

// sequels holds, by order, the captures, refunds and releases that a scan has met.
type sequels map[orderKey][]sequel

// sequel is the little that is needed of a movement, since a scan can meet very many.
type sequel struct {
	id, code string
	kind     ledger.Kind
	amount   money.Amount
	date     clock.Stamp
}

// orderKey keeps a test order apart from a real one of the same number.
type orderKey struct {
	number string
	test   bool
}

func keyOf(m *ledger.Movement) orderKey { return orderKey{m.Order, m.Test} }

func isSequel(kind ledger.Kind) bool {
	return kind == ledger.Capture || kind == ledger.Release || kind.IsReturn()
}

func (s sequels) note(m ledger.Movement) {
	key := keyOf(&m)
	if !isSequel(m.Kind) || slices.ContainsFunc(s[key], func(known sequel) bool { return known.id == m.ID }) {
		return
	}
	next := sequel{id: m.ID, code: m.Code, kind: m.Kind, amount: m.Amount}
	if !m.Date.IsZero() {
		next.date = clock.At(m.Date)
	}
	s[key] = append(s[key], next)
}

// capture returns the capture of a hold, which keeps the hold's payer and currency.
func (s sequels) capture(hold ledger.Movement) (_ ledger.Movement, captured bool) {
	for _, next := range s[keyOf(&hold)] {
		if next.kind == ledger.Capture {
			hold.ID, hold.Code, hold.Kind, hold.Amount = next.id, next.code, next.kind, next.amount
			if next.date != 0 {
				hold.Date = next.date.Time()
			}
			return hold, true
		}
	}
	return hold, false
}

// open reports whether a hold is neither captured nor released.
func (s sequels) open(hold ledger.Movement) bool { return len(s[keyOf(&hold)]) == 0 }

// refunded is how much of a sale or a capture has gone back.
func (s sequels) refunded(payment ledger.Movement) (total money.Amount) {
	for _, next := range s[keyOf(&payment)] {
		if next.kind.IsReturn() {
			total += next.amount
		}
	}
	return total
}
