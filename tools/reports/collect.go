package reports

import (
	"context"
	"hash/maphash"
	"slices"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
)

// mostRows bounds the memory of the reports that need every row at once.
const mostRows = 1_500_000

// collector gathers movements for such a report.
type collector struct {
	movements ledger.MovementList
	overflow  bool
}

func (c *collector) add(m ledger.Movement) {
	c.overflow = c.movements.Len() == mostRows
	if !c.overflow {
		c.movements.Add(m)
	}
}

// sorted returns the movements oldest first, unless the scan failed.
func (c *collector) sorted(scanErr error) (*ledger.MovementList, error) {
	if scanErr != nil {
		return nil, scanErr
	}
	if c.overflow {
		return nil, fault.New(fault.InvalidArguments,
			"the period has over %d transactions, the most that this report takes; ask for it in parts", mostRows)
	}
	c.movements.Sort()
	return &c.movements, nil
}

// collectWithFees lists the period's movements with their deductions, oldest first.
// ctx must last for as long as they are used.
func collectWithFees(ctx context.Context, env *tools.Env) (*ledger.MovementList, scanned, error) {
	var rows collector
	seen, err := scanWithFees(ctx, env, env.Period.Span, ledger.Most, func(m ledger.Movement) {
		rows.add(m)
		if rows.movements.Len() == manyRows {
			keepHeapTight(ctx)
		}
	})
	movements, err := rows.sorted(err)
	return movements, seen, err
}

// sharingAnOrder returns, oldest first, the sales and returns whose order has another.
// Checks within an order need only these, which are few. It may return a few more.
func sharingAnOrder(movements *ledger.MovementList) (shared []*ledger.Movement) {
	moved := movements.Only(ledger.Sale, ledger.Capture, ledger.Refund, ledger.Reversal)
	seed := maphash.MakeSeed()
	orders := make([]uint64, 0, moved.Len())
	for m := range moved.All() {
		orders = append(orders, maphash.String(seed, m.Filed))
	}
	sorted := slices.Sorted(slices.Values(orders))
	for n, order := range orders {
		first, _ := slices.BinarySearch(sorted, order)
		if first+1 < len(sorted) && sorted[first+1] == order {
			shared = append(shared, moved.At(n))
		}
	}
	return shared
}
