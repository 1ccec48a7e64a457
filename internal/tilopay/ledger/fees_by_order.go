package ledger

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/parallel"
	"tilopay-mcp/internal/tilopay"
)

// queue groups the waiting movements by order. Those that were never asked for come first, then those asked
// longest ago.
func (f *feeFinder) queue() [][]*Movement {
	byOrder := map[string][]*Movement{}
	for _, m := range f.waiting {
		byOrder[m.Order] = append(byOrder[m.Order], m)
	}
	asked := func(order []*Movement) clock.Stamp {
		if order[0].learned == nil {
			return 0
		}
		return order[0].learned.asked
	}
	return slices.SortedFunc(maps.Values(byOrder), func(a, b []*Movement) int {
		return cmp.Or(cmp.Compare(asked(a), asked(b)), f.order(a[0], b[0]))
	})
}

// fromOrders asks Tilopay for the waiting movements' orders, while that is worth the caller's time.
func (f *feeFinder) fromOrders(ctx context.Context) error {
	queue := f.queue()
	var (
		mu             sync.Mutex
		done, failures int
		learned        = lessons{}
		storeErr       error
	)
	if !f.isWorthAsking(ctx, len(queue)) {
		return nil
	}
	stopped := parallel.Each(ctx, queue, func(ctx context.Context, order []*Movement) error {
		rows, err := f.book.config.API.Consult(ctx, order[0].Order)
		mu.Lock()
		defer mu.Unlock()
		switch {
		case err == nil:
			failures = 0
		case outOfTime(ctx, err):
			return err
		default:
			failures++
			f.Failure = err.Error()
		}
		for _, m := range order {
			learned.teach(m, f.detailOf(m, rows, err))
		}
		done++
		if f.query.Progress != nil {
			f.query.Progress(done, len(queue))
		}
		if done%feeBatch == 0 && storeErr == nil {
			storeErr = f.book.keepDetails(ctx, learned, 0)
			clear(learned)
		}
		if failures == mostFailures || done%parallel.Limit == 0 && !f.isWorthAsking(ctx, len(queue)-done) {
			return errEnough
		}
		return nil
	})
	if !errors.Is(stopped, errEnough) {
		f.interruption = stopped
	}
	err := f.book.keepDetails(ctx, learned, 0)
	if storeErr != nil {
		return storeErr
	}
	return err
}

// isWorthAsking is false when the caller would wait for a net that stays unknown all the same.
func (f *feeFinder) isWorthAsking(ctx context.Context, orders int) bool {
	if f.effort == Most {
		return true
	}
	deadline, _ := ctx.Deadline()
	return f.Pending == 0 && f.book.config.API.Estimate(ctx, orders) <= time.Until(deadline)
}

// detailOf is what asking for a movement's order has shown.
func (f *feeFinder) detailOf(m *Movement, rows []tilopay.Row, failure error) detail {
	d := detail{asked: clock.At(f.book.config.Now())}
	if failure != nil {
		d.failures = 1
		if m.learned != nil {
			d.failures += m.learned.failures
		}
		return d
	}
	if source, found := feeRow(m, rows); found {
		d.fees, d.hasFees = source.Fees, source.HasFees
		d.net, d.hasNet = source.Net, source.HasNet
	}
	return d
}

// feeRow finds the row of an order that has a movement's deductions. Whether a
// capture's are on its own row or on its authorisation's is unknown, so either will do.
func feeRow(m *Movement, rows []tilopay.Row) (_ tilopay.Row, found bool) {
	at := slices.IndexFunc(rows, func(row tilopay.Row) bool { return row.ID == m.ID })
	if at < 0 {
		return tilopay.Row{}, false
	}
	source := rows[at]
	if m.Kind != Capture || source.HasFees && source.Fees.Total() != 0 {
		return source, true
	}
	captures := 0
	for _, row := range rows {
		switch other := Classify(row); {
		case other.Filed != m.Filed:
		case other.Kind == Capture:
			captures++
		case other.Kind.IsPayment() && row.HasFees && row.Fees.Total() != 0:
			source = row
		}
	}
	// How several captures share the authorisation's deductions is unknown.
	return source, captures == 1 || source.ID == m.ID
}
