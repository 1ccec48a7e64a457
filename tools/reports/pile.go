package reports

import (
	"context"
	"slices"
	"time"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
)

// mostRows bounds the memory of the reports that need every row at once.
const mostRows = 1_500_000

// pile gathers movements for such a report.
type pile struct {
	movements []*ledger.Movement
	overflow  bool
}

func (p *pile) add(m ledger.Movement) {
	if p.overflow = len(p.movements) == mostRows; !p.overflow {
		p.movements = append(p.movements, &m)
	}
}

// sorted returns the movements oldest first, unless the scan failed. A later
// movement with no email of its own gets that of its order's payment.
func (p *pile) sorted(scanErr error) ([]*ledger.Movement, error) {
	if scanErr != nil {
		return nil, scanErr
	}
	if p.overflow {
		return nil, fault.New(fault.InvalidArguments, "the period has over %d transactions, the most that this report takes; ask for it in parts", mostRows)
	}
	slices.SortFunc(p.movements, ledger.OldestFirst)
	var nameless []*ledger.Movement
	payers := map[string]string{}
	for _, m := range p.movements {
		if m.Modifies != "" && m.Email == "" {
			nameless, payers[m.Filed] = append(nameless, m), ""
		}
	}
	for _, m := range p.movements {
		if _, wanted := payers[m.Filed]; wanted && m.Kind.IsPayment() {
			payers[m.Filed] = m.Email
		}
	}
	for _, m := range nameless {
		m.Email = payers[m.Filed]
	}
	return p.movements, nil
}

// The time to leave for each row once the deductions are fetched: to sort and check it, or also to put it in a workbook.
const (
	rowTime         = 12 * time.Microsecond
	workbookRowTime = 40 * time.Microsecond
)

// collectWithFees lists the period's movements with their deductions, oldest first.
func collectWithFees(ctx context.Context, env *tools.Env) ([]*ledger.Movement, scanned, error) {
	var rows pile
	seen, err := scanWithFees(ctx, env, env.Period.Span, ledger.Most, rows.add)
	movements, err := rows.sorted(err)
	return movements, seen, err
}
