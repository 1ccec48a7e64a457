package settlement

import (
	"context"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/internal/tilopay/ledger"
)

// kept is a settlement's transactions, as they are stored. A deposit does not change,
// and a year has more of them than the hosted server lets one call read.
type kept struct {
	Read            clock.Stamp
	Subtotal, Total money.Amount
	Rows            []keptRow
}

// keptRow has short names, since there is one for each sale.
type keptRow struct {
	ID       string        `json:"i,omitempty"`
	Number   string        `json:"n,omitempty"`
	Currency string        `json:"c,omitempty"`
	Code     string        `json:"k,omitempty"`
	Email    string        `json:"e,omitempty"`
	Date     time.Time     `json:"d,omitzero"`
	Amount   *money.Amount `json:"a,omitempty"`
	Fees     *tilopay.Fees `json:"f,omitempty"`
	Held     bool          `json:"h,omitempty"`
	Test     bool          `json:"t,omitempty"`
}

// emptyLife is how long it is believed that Tilopay has no transactions for a settlement.
const emptyLife = 24 * time.Hour

// recall reports whether a settlement's transactions were kept. Any that cannot be opened are read again.
func (r *Reader) recall(ctx context.Context, s *Settlement) bool {
	var k kept
	found, err := r.env.Recall(ctx, ledger.SettlementMemos, s.ID, &k)
	switch {
	case err != nil, !found, k.Subtotal != s.Subtotal, k.Total != s.Total:
		return false
	case len(k.Rows) == 0 && r.env.Now.Sub(k.Read.Time()) > emptyLife:
		return false
	}
	s.setTransactions(k.Rows, true)
	return true
}

func (r *Reader) keep(ctx context.Context, s *Settlement, rows []keptRow) error {
	k := kept{Read: clock.At(r.env.Now), Subtotal: s.Subtotal, Total: s.Total, Rows: rows}
	return r.env.Remember(context.WithoutCancel(ctx), ledger.SettlementMemos, s.ID, k)
}

func (s *Settlement) setTransactions(rows []keptRow, whole bool) {
	for _, row := range rows {
		s.Transactions = append(s.Transactions, row.movement())
	}
	isEmpty := s.Subtotal == 0 && len(s.Missing) == 0
	s.Detailed = whole && (len(rows) > 0 || isEmpty)
	if s.Currency == "" && len(rows) > 0 {
		s.Currency = rows[0].Currency
	}
}

func (k keptRow) movement() ledger.Movement {
	row := tilopay.Row{
		ID: k.ID, OrderNumber: k.Number, Currency: k.Currency, Code: k.Code, Email: k.Email,
		Date: k.Date, Held: k.Held, Test: k.Test, HasAmount: k.Amount != nil, HasFees: k.Fees != nil,
	}
	if row.HasAmount {
		row.Amount = *k.Amount
	}
	if row.HasFees {
		row.Fees = *k.Fees
	}
	return ledger.Classify(row)
}
