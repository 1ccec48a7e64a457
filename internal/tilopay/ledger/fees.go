package ledger

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay"
)

// FeeStore keeps the deductions that were fetched, so that each order is asked for once.
type FeeStore interface {
	// Load returns the values whose keys start with prefix.
	Load(ctx context.Context, prefix string) (map[string]string, error)
	Keep(ctx context.Context, values map[string]string) error
}

// Effort says how hard to try for the deductions that are neither listed nor kept. Its zero value tries hardest.
type Effort struct {
	// None fetches nothing.
	None bool
	// Trial, if set, is how long to fetch before giving up on a job too long for the time left.
	Trial time.Duration
	// PerRow is the time that the caller needs afterwards for each movement.
	PerRow time.Duration
}

// Coverage says for how many sales and returns the deductions are known.
type Coverage struct {
	Complete bool `json:"complete"`
	Known    int  `json:"known"`
	// Pending were not fetched this time. Another scan goes on with them.
	Pending int `json:"pending"`
	// Unavailable are those for which Tilopay gives none.
	Unavailable int `json:"unavailable"`
	// Failure is why fetching stopped, unless it was for lack of time.
	Failure string `json:"failure,omitempty"`
}

const (
	feeRequests = 8
	// mostWaiting bounds the movements held back for their fees. No call has time to fetch more.
	mostWaiting = 20_000
	// mostFailures lets a few bad orders pass without hiding that Tilopay is down.
	mostFailures = 8
	feeBatch     = 200
	// feeTime bounds the fetching for a caller that has no deadline.
	feeTime = 2 * time.Minute
	// settling is how long absent or zero deductions may yet be filled in, and so are not kept.
	settling = 7 * day
)

// ScanWithFees is Scan that also finds the deductions of each sale and return. Where the list
// lacks them it asks order by order, for up to three quarters of the time that ctx has to spare.
// A movement whose deductions stay unknown is visited all the same, without HasFees.
func ScanWithFees(ctx context.Context, api *tilopay.Reader, query Query, store FeeStore, effort Effort, visit func(Movement)) (testRows int, coverage Coverage, err error) {
	f := &feeFinder{effort: effort, api: api, query: query, store: store, visit: visit, waiting: map[string][]Movement{}, days: map[string]map[string]string{}}
	if testRows, err = Scan(ctx, api, query, func(m Movement) { f.route(ctx, m) }); err == nil {
		f.fetch(ctx)
		err = f.err
	}
	f.Complete = f.Pending+f.Unavailable == 0
	return testRows, f.Coverage, err
}

// keptFees is what the store holds for a movement. Nil Fees means that Tilopay has none.
type keptFees struct {
	Fees *tilopay.Fees `json:"fees"`
	Net  *money.Amount `json:"net,omitempty"`
}

type feeFinder struct {
	Coverage
	api    *tilopay.Reader
	query  Query
	store  FeeStore
	effort Effort
	// rows counts the movements met.
	rows  int
	visit func(Movement)
	// days holds the store's values for the few days that the scan is passing through.
	days map[string]map[string]string
	// waiting holds, by order, the movements whose fees have to be fetched.
	waiting map[string][]Movement
	// err is the store's.
	err error
}

func feeDay(m Movement) string { return m.Date.UTC().Format("20060102/") }

func (f *feeFinder) route(ctx context.Context, m Movement) {
	f.rows++
	switch {
	case !m.Kind.IsRevenue() && !m.Kind.IsReturn():
		f.visit(m)
	case m.HasFees && (m.Kind != Capture || m.Fees.Total() != 0):
		f.Known++
		f.visit(m)
	default:
		if kept, found := f.recall(ctx, m); found {
			f.finish(m, kept, &f.Unavailable)
		} else if !f.effort.None && len(f.waiting) < mostWaiting {
			f.waiting[m.Order] = append(f.waiting[m.Order], m)
		} else {
			f.finish(m, keptFees{}, &f.Pending)
		}
	}
}

func (f *feeFinder) recall(ctx context.Context, m Movement) (kept keptFees, found bool) {
	prefix := feeDay(m)
	if _, loaded := f.days[prefix]; !loaded && f.err == nil {
		if len(f.days) > 64 {
			clear(f.days)
		}
		f.days[prefix], f.err = f.store.Load(ctx, prefix)
	}
	value, found := f.days[prefix][prefix+m.ID]
	return kept, found && json.Unmarshal([]byte(value), &kept) == nil
}

// finish visits m with its fees, or counts it in lacking.
func (f *feeFinder) finish(m Movement, kept keptFees, lacking *int) {
	if m.HasFees, m.HasNet = kept.Fees != nil, kept.Net != nil; m.HasFees {
		m.Fees = *kept.Fees
		f.Known++
	} else {
		m.Fees = tilopay.Fees{}
		*lacking++
	}
	if m.HasNet {
		m.Net = *kept.Net
	}
	f.visit(m)
}

// fetch asks for the waiting orders while there is time, and visits all of their movements.
func (f *feeFinder) fetch(ctx context.Context) {
	allowed := feeTime
	if deadline, ok := ctx.Deadline(); ok {
		allowed = (time.Until(deadline) - time.Duration(f.rows)*f.effort.PerRow) * 3 / 4
	}
	started := time.Now()
	fetching, stop := context.WithTimeout(ctx, allowed)
	defer stop()
	var (
		group          errgroup.Group
		mu             sync.Mutex
		done, failures int
		learned        = map[string]string{}
		orders         = slices.Sorted(maps.Keys(f.waiting))
	)
	keep := func() {
		if f.err == nil {
			f.err = f.store.Keep(ctx, learned)
		}
		clear(learned)
	}
	group.SetLimit(feeRequests)
	for _, order := range orders {
		if fetching.Err() != nil {
			break
		}
		group.Go(func() error {
			rows, err := f.api.Consult(fetching, order)
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				f.learn(order, rows, learned)
			} else if fetching.Err() == nil {
				f.Failure = err.Error()
				if failures++; failures == mostFailures {
					stop()
				}
			}
			if len(learned) >= feeBatch {
				keep()
			}
			if done++; f.query.Progress != nil {
				f.query.Progress(done, len(orders))
			}
			spent := time.Since(started)
			if f.effort.Trial > 0 && spent > f.effort.Trial && (f.Pending > 0 || spent/time.Duration(done)*time.Duration(len(orders)) > allowed) {
				stop()
			}
			return nil
		})
	}
	_ = group.Wait() // Failures are counted, not returned.
	keep()
	for _, movements := range f.waiting {
		for _, m := range movements {
			f.finish(m, keptFees{}, &f.Pending)
		}
	}
}

// learn finishes an order's waiting movements from its rows, and adds to learned what will not change.
func (f *feeFinder) learn(order string, rows []tilopay.Row, learned map[string]string) {
	for _, m := range f.waiting[order] {
		kept, listed := feesOf(m, rows)
		if listed && (kept.Fees != nil && kept.Fees.Total() != 0 || f.query.Now.Sub(m.Date) > settling) {
			value, _ := json.Marshal(kept) // It holds only amounts.
			learned[feeDay(m)+m.ID] = string(value)
		}
		f.finish(m, kept, &f.Unavailable)
	}
	delete(f.waiting, order)
}

// feesOf finds m among its order's rows. Whether a capture's deductions are
// on its own row or on its authorisation's is unknown, so either will do.
func feesOf(m Movement, rows []tilopay.Row) (kept keptFees, listed bool) {
	at := slices.IndexFunc(rows, func(row tilopay.Row) bool { return row.ID == m.ID })
	if at < 0 {
		return kept, false
	}
	source := rows[at]
	if m.Kind == Capture && (!source.HasFees || source.Fees.Total() == 0) {
		captures := 0
		for _, row := range rows {
			switch other := Classify(row); {
			case other.Filed != m.Filed:
			case other.Kind == Capture:
				captures++
			case row.OrderNumber == m.Filed && tilopay.Approved(row.Code) && row.HasFees && row.Fees.Total() != 0:
				source = row
			}
		}
		if captures > 1 && source.ID != m.ID { // How they share the authorisation's is unknown.
			return kept, true
		}
	}
	if source.HasFees {
		kept.Fees = &source.Fees
	}
	if source.HasNet {
		kept.Net = &source.Net
	}
	return kept, true
}
