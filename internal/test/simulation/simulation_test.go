package simulation

import (
	"context"
	"database/sql"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/state/settings"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/all"
)

var seeds = flag.Int("seeds", 6, "how many runs to simulate")

const actsPerRun = 300

func TestSimulation(t *testing.T) {
	catalog, err := os.ReadFile("../../../catalog.yaml")
	if err != nil {
		t.Fatal(err)
	}
	registry, err := tools.Load(catalog, all.Toolsets())
	if err != nil {
		t.Fatal(err)
	}
	var mu sync.Mutex
	totals := map[string]int{}
	t.Cleanup(func() {
		for _, what := range slices.Sorted(maps.Keys(totals)) {
			t.Logf("%8d %s", totals[what], what)
		}
	})
	anyFailed := t.Failed
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			if anyFailed() {
				t.Skip("another seed has failed")
			}
			// In a bubble, timeouts of minutes take no time.
			synctest.Test(t, func(t *testing.T) {
				counts := simulate(t, registry, uint64(seed))
				mu.Lock()
				defer mu.Unlock()
				for what, n := range counts {
					totals[what] += n
				}
			})
		})
	}
}

func simulate(t *testing.T, registry *tools.Registry, seed uint64) map[string]int {
	r := &run{
		T: t, random: rand.New(rand.NewPCG(seed, 0)), registry: registry, dir: home.Dir(t.TempDir()),
		people: people{switchedOff: map[string]bool{}}, oracle: oracle{counts: map[string]int{}},
	}
	r.setClock(time.Date(2027, time.March, 17, 21, 0, 0, 0, time.UTC))
	r.tilopay = sandbox.New(sandbox.Options{Now: r.now, Empty: true})
	for i := range r.processes {
		r.processes[i] = r.start()
	}
	defer func() {
		for _, p := range r.processes {
			_ = p.gate.Close(context.Background()) // The checks are over.
		}
		r.db.Close()
	}()
	r.openShop()
	if seed%2 == 1 {
		r.moveTilopayAway()
	}
	for i := 0; i < actsPerRun && !t.Failed(); i++ {
		r.act()
	}
	if t.Failed() {
		return nil
	}

	// Whatever happened, the owner can get everything going again.
	r.calm = true
	r.far = sandbox.Far{}
	r.ownerTidiesUp()
	r.must(r.change("owner", false, func(*operators.Access) {}))
	for n := range orders + 3 {
		r.setClock(r.now().Add(30 * 24 * time.Hour))
		last := &attempt{operator: "owner", items: []item{{order: fmt.Sprint("INV-", n), amount: 1}}}
		if n >= orders {
			last.items = []item{{email: sandbox.Customers()[n-orders].Email, amount: 1}}
		}
		if result := r.approve(last); result.Get("status").Scalar() != "done" {
			r.violated("no way out: "+string(result.Bytes()), last)
		}
	}
	r.checkRecords()
	r.counts["operations"], r.counts["calls"] = len(r.column("SELECT id FROM operations")), len(r.past)
	return r.counts
}

// moveTilopayAway sets a limit so low that one person meets it.
func (r *run) moveTilopayAway() {
	refusals := []sandbox.Refusal{sandbox.RefuseJSON, sandbox.RefuseHTML, sandbox.RefuseUnavailable}
	r.far = sandbox.Far{
		Latency:      300 * time.Millisecond,
		Jitter:       500 * time.Millisecond,
		PerMinute:    4 + r.random.IntN(4),
		Sliding:      r.chance(50),
		Refusal:      refusals[r.random.IntN(len(refusals))],
		NoRetryAfter: r.chance(50),
		Lag:          5 * time.Minute,
	}
	r.must(r.tilopay.SetFar(r.far))
}

func (r *run) session() *installation.Session {
	session, err := r.processes[0].gate.Installation.Open(r.Context())
	r.must(err)
	return session
}

func (r *run) openShop() {
	const commerce = operators.DefaultCommerce
	ctx, session := r.Context(), r.session()
	r.must(session.StoreCredentials(ctx, commerce, tilopay.Credentials{User: sandbox.User, Password: sandbox.Password, Key: sandbox.Key, URL: sandbox.URL(commerce)}))
	r.must(session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		r.must(operators.Link(ctx, tx, commerce))
		return settings.Set(ctx, tx, "", "language", "en")
	}))
	var err error
	r.db, err = sql.Open("sqlite", r.dir.Database()+"?_pragma=busy_timeout(10000)&_pragma=synchronous(OFF)")
	r.must(err)
	r.wireDisk()
	for _, name := range staff[1:] {
		r.must(r.change(name, true, func(a *operators.Access) {
			a.Scopes, a.CapCall, a.CapDay = operators.Grantable(), money.Totals{"USD": capPerCall}, money.Totals{"USD": capPerDay}
		}))
	}
	for n := range orders { // The first is small enough to run out.
		_, err := r.tilopay.Add(sandbox.Row{Order: fmt.Sprint("INV-", n), Amount: money.Amount(2001 + 100_000*min(n, 1)), Currency: "USD", Code: "1"})
		r.must(err)
	}
}
