package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

func TestABatchOutlastsItsCallAndTheLimit(t *testing.T) {
	c := harness.FarGym(t, sandbox.Far{PerMinute: 20, Refusal: sandbox.RefuseHTML})
	chargeMembers(c, 16)
	if traffic := c.Traffic(); traffic.Refused == 0 || c.Waited() < time.Minute {
		t.Errorf("the limit was not met: %+v in %s", traffic, c.Waited())
	}
}

func TestTwoNamesForOneAccountShareItsLimit(t *testing.T) {
	c := harness.FarGym(t, sandbox.Far{})
	c.Login(c.Credentials(), "--commerce", "twin").Succeeds()
	c.SetFar(sandbox.Far{PerMinute: 120})
	c.Check(c.Tilopay.Exhaust(time.Minute))
	c.Call("tilopay_get_transaction", args{"orderNumber": "none"}).Fails("rate_limited", "60 seconds")
	c.Run("call", "--commerce", "twin", "tilopay_get_transaction", "orderNumber=none").Exits(1, "60 seconds")
	harness.Equal(t, "requests", c.Traffic().Requests, 1)
}

// hang keeps an endpoint's requests waiting until release is called. arrived is closed by the first.
func hang(w *harness.World, endpoint string) (arrived <-chan struct{}, release func()) {
	first, proceed := make(chan struct{}), make(chan struct{})
	arrive := sync.OnceFunc(func() { close(first) })
	w.Tilopay.Inject(sandbox.Fault{Endpoint: endpoint, Times: -1, Before: func() {
		arrive()
		<-proceed
	}})
	release = sync.OnceFunc(func() { close(proceed) })
	w.T.Cleanup(release)
	return first, release
}

func TestPipelinedCallsCountTheirTimeFromArrival(t *testing.T) {
	w := shop(t)
	server := startRaw(w)
	arrived, _ := hang(w, "consult")
	const calls = 150
	for id := range calls {
		line := callLine("tilopay_get_transaction", `{"orderNumber":"INV-77"}`, "")
		server.send(strings.Replace(line, `"id":1`, fmt.Sprint(`"id":`, id), 1))
	}
	server.send(`{"jsonrpc":"2.0","id":"all read","method":"ping"}`)
	server.read().Is("id", "all read")
	<-arrived

	w.Spend(38 * time.Second)
	neverStarted := 0
	for range calls {
		answer := server.read().Is("result.isError", "true").Has("Try again")
		if strings.Contains(answer.Text, "waited behind") {
			neverStarted++
		}
	}
	// With 32 at a time, the rest would otherwise start their 38 seconds only now.
	if neverStarted < calls-32 || w.Waited() > 45*time.Second {
		t.Errorf("%d calls were refused from the queue, and the last answer took %s", neverStarted, w.Waited())
	}
}
