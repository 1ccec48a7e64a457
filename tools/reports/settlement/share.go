package settlement

import (
	"slices"
	"time"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay/ledger"
)

// Net is what a sale adds to the merchant's balance, or a return takes from it.
// It is unknown without the deductions, and for any other kind of movement.
func Net(m *ledger.Movement) (net money.Amount, known bool) {
	known = m.HasAmount && m.HasFees
	if m.Kind.IsReturn() {
		return -m.Amount - m.Fees.Total(), known
	}
	return m.Amount - m.Fees.Total(), known && m.Kind.IsRevenue()
}

// OldestFirst lists the transactions by date.
func (s Settlement) OldestFirst() []*ledger.Movement {
	movements := make([]*ledger.Movement, len(s.Transactions))
	for i := range s.Transactions {
		movements[i] = &s.Transactions[i]
	}
	slices.SortFunc(movements, ledger.OldestFirst)
	return movements
}

// Has reports whether Tilopay gave the figure of a name.
func (s Settlement) Has(figure string) bool { return !slices.Contains(s.Missing, figure) }

// HasTotals reports whether Tilopay gave the amount deposited and the cost of depositing it.
func (s Settlement) HasTotals() bool {
	return s.Has("total") && s.Has("transfer") && s.Has("transfer_iva")
}

// Paid is what the settlement takes off Tilopay's debt: the deposit and its cost.
func (s Settlement) Paid() money.Amount { return s.Total + s.Transfer + s.TransferVAT }

// PaidForBefore returns the part of Paid that is for movements earlier than t.
func (s Settlement) PaidForBefore(t time.Time) (part money.Amount, known bool) {
	first, last, dated := s.reach()
	switch {
	case !dated:
		return 0, false
	case last.Before(t):
		return s.Paid(), s.HasTotals()
	case !first.Before(t):
		return 0, true
	case !s.hasDatedDetail():
		return 0, false
	}
	for i := range s.Transactions {
		m := &s.Transactions[i]
		if m.Test || !m.Date.Before(t) {
			continue
		}
		net, known := Net(m)
		if !known {
			return 0, false
		}
		part += net
	}
	return part, true
}

// reach gives the first and last moment that the settlement pays for.
// Its transactions go before its period, since Tilopay may cut its days at another hour than the merchant.
func (s Settlement) reach() (first, last time.Time, known bool) {
	if !s.hasDatedDetail() {
		return s.Period.Start, s.Period.End.Add(-time.Second), !s.Period.Start.IsZero()
	}
	byDate := func(a, b ledger.Movement) int { return a.Date.Compare(b.Date) }
	return slices.MinFunc(s.Transactions, byDate).Date, slices.MaxFunc(s.Transactions, byDate).Date, true
}

func (s Settlement) hasDatedDetail() bool {
	isUndated := func(m ledger.Movement) bool { return m.Date.IsZero() }
	return s.Detailed && len(s.Transactions) > 0 && !slices.ContainsFunc(s.Transactions, isUndated)
}
