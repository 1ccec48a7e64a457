package simulation

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/tilopay/hosted"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/all"
	"tilopay-mcp/tools/relay"
)

var (
	seeds       = flag.Int("seeds", 2, "how many runs to simulate")
	firstSeed   = flag.Int("first", 0, "the first run's seed")
	storyLength = flag.Int("story", 12, "how many of the last calls a violation prints")
)

const actsPerRun = 500

func TestSimulation(t *testing.T) {
	usual := debug.SetGCPercent(800) // A run keeps little and allocates much.
	t.Cleanup(func() { debug.SetGCPercent(usual) })
	catalog, err := os.ReadFile("../../../catalog.yaml")
	if err != nil {
		t.Fatal(err)
	}
	registry, err := tools.Load(catalog, all.Toolsets())
	if err != nil {
		t.Fatal(err)
	}
	sections, err := tools.Parse(catalog)
	if err != nil {
		t.Fatal(err)
	}
	wants := relay.Wants(sections)
	var mu sync.Mutex
	totals := map[string]int{}
	t.Cleanup(func() {
		for _, what := range slices.Sorted(maps.Keys(totals)) {
			t.Logf("%8d %s", totals[what], what)
		}
	})
	anyFailed := t.Failed
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			if anyFailed() {
				t.Skip("another seed has failed")
			}
			// In a bubble, timeouts of minutes take no time.
			synctest.Test(t, func(t *testing.T) {
				counts := simulate(t, registry, wants, uint64(seed))
				mu.Lock()
				defer mu.Unlock()
				for what, n := range counts {
					totals[what] += n
				}
			})
		})
	}
}

func simulate(t *testing.T, registry *tools.Registry, wants []hosted.Want, seed uint64) map[string]int {
	r := &run{
		T:        t,
		random:   rand.New(rand.NewPCG(seed, 0)),
		registry: registry,
		dir:      home.Dir(t.TempDir()),
		people:   people{switchedOff: map[string]bool{}},
		oracle:   newOracle(),
	}
	r.setClock(opening)
	defer r.stop()
	r.openShop(wants)
	r.moveTilopayAway(seed%2 == 1)
	for i := 0; i < actsPerRun && !t.Failed(); i++ {
		r.act()
	}
	if t.Failed() {
		return nil
	}
	r.checkWayOut()
	r.checkRecords()
	r.counts["operations"] = len(r.column("SELECT id FROM operations"))
	r.counts["calls"] = len(r.past)
	return r.counts
}

func (r *run) stop() {
	for _, p := range append(r.processes[:], r.terminal) {
		if p != nil {
			_ = p.gate.Close(context.Background()) // The checks are over.
		}
	}
	if r.db != nil {
		r.db.Close()
	}
}

// checkWayOut shows that, whatever happened, the owner can get every kind of write going again.
func (r *run) checkWayOut() {
	r.calm = true
	r.far.PerMinute = 0
	r.far.HostedPerMinute = 0
	r.must(r.tilopay.SetFar(r.far))
	r.ownerTidiesUp()
	r.must(r.unlock("owner"))
	r.setClock(r.now().Add(30 * day))
	for _, last := range r.oneOfEach() {
		r.setClock(r.now().Add(time.Hour))
		last.operator = "owner"
		last.commerce = commerces[0]
		if answer := r.approve(last); statusOf(answer) != "done" {
			r.violated("no way out", last)
		}
	}
}
