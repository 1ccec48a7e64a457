package reports

import (
	"context"
	"fmt"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
)

// scanned is what every report says about the rows behind it.
type scanned struct {
	TestRows int          `json:"test_rows_excluded"`
	Fees     *feeCoverage `json:"fee_coverage,omitempty"`
}

type feeCoverage struct {
	ledger.Coverage
	Note string `json:"note,omitempty"`
}

// scanWithFees visits a span's movements with the deductions that can be had in the call's time.
func scanWithFees(ctx context.Context, env *tools.Env, span clock.Span, effort ledger.Effort, visit func(ledger.Movement)) (scanned, error) {
	testRows, coverage, err := ledger.ScanWithFees(ctx, env.Tilopay, env.LedgerQuery(span), feeMemos{env}, effort, visit)
	fees := &feeCoverage{Coverage: coverage}
	switch {
	case coverage.Pending > 0 && effort.None:
		fees.Note = "Amounts and counts are complete. For the net, call again without deductions=false."
	case coverage.Pending > 0:
		fees.Note = fmt.Sprintf("Amounts and counts are complete, but the deductions of %d movements were not fetched yet. Call again to go on from here.", coverage.Pending)
		if effort != (ledger.Effort{}) {
			fees.Note += " tilopay_fee_report on the same period fetches the most in one call, and they are kept."
		}
	case coverage.Unavailable > 0:
		fees.Note = fmt.Sprintf("Tilopay gives no deductions for %d movements. They are unknown, not zero.", coverage.Unavailable)
	}
	return scanned{testRows, fees}, err
}

// feeMemos keeps fetched deductions among the commerce's memos.
type feeMemos struct{ env *tools.Env }

const feeTopic = "fees"

func (f feeMemos) Load(ctx context.Context, prefix string) (map[string]string, error) {
	var rows []struct{ Key, Value string }
	err := f.env.DB.Select(ctx, &rows, "SELECT key, value FROM memos WHERE commerce = ? AND topic = ? AND key BETWEEN ? AND ?",
		f.env.Commerce, feeTopic, prefix, prefix+"\U0010FFFF")
	values := make(map[string]string, len(rows))
	for _, row := range rows {
		values[row.Key] = row.Value
	}
	return values, err
}

func (f feeMemos) Keep(ctx context.Context, values map[string]string) error {
	return f.env.Memos.Keep(ctx, feeTopic, values)
}

// scanAround visits a span that reaches beyond the period, and counts only the period's own test rows.
func scanAround(ctx context.Context, env *tools.Env, span clock.Span, visit func(ledger.Movement)) (seen scanned, err error) {
	err = env.ScanWithTests(ctx, span, func(m ledger.Movement) {
		if !m.Test || env.Period.IncludeTest {
			visit(m)
		} else if env.Period.Contains(m.Date) {
			seen.TestRows++
		}
	})
	return seen, err
}
