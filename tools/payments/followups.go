package payments

import (
	"slices"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay/ledger"
)

// followUps holds, by order, the captures, refunds and releases that a scan has met.
type followUps map[orderKey][]followUp

// followUp is the little that is needed of a movement, since a scan can meet very many.
type followUp struct {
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

func isFollowUp(kind ledger.Kind) bool {
	return kind == ledger.Capture || kind == ledger.Release || kind.IsReturn()
}

func (f followUps) note(m ledger.Movement) {
	key := keyOf(&m)
	same := func(known followUp) bool { return known.id == m.ID }
	if !isFollowUp(m.Kind) || slices.ContainsFunc(f[key], same) {
		return
	}
	next := followUp{id: m.ID, code: m.Code, kind: m.Kind, amount: m.Amount}
	if !m.Date.IsZero() {
		next.date = clock.At(m.Date)
	}
	f[key] = append(f[key], next)
}

// capture returns the capture of a hold, which keeps the hold's payer and currency.
func (f followUps) capture(hold ledger.Movement) (_ ledger.Movement, captured bool) {
	for _, next := range f[keyOf(&hold)] {
		if next.kind == ledger.Capture {
			hold.ID = next.id
			hold.Code = next.code
			hold.Kind = next.kind
			hold.Amount = next.amount
			if next.date != 0 {
				hold.Date = next.date.Time()
			}
			return hold, true
		}
	}
	return hold, false
}

// open reports whether a hold is neither captured nor released.
func (f followUps) open(hold ledger.Movement) bool { return len(f[keyOf(&hold)]) == 0 }

// refunded is how much of a sale or a capture has gone back.
func (f followUps) refunded(payment ledger.Movement) (total money.Amount) {
	for _, next := range f[keyOf(&payment)] {
		if next.kind.IsReturn() {
			total += next.amount
		}
	}
	return total
}
