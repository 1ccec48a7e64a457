package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

var kills = flag.Int("kills", 15, "how many times TestKilledAtRandom kills the server")

// TestKilledAtRandom sends SIGKILL at a random moment of a confirmed refund,
// inside a transaction or a checkpoint as likely as between them.
func TestKilledAtRandom(t *testing.T) {
	w := shop(t)
	random, found := rand.New(rand.NewPCG(9, 9)), map[string]int{}
	c := w.Connect()
	// Kills are spread over the time that the last whole refund took.
	approved, started := c.Approve(modify, refund), time.Now()
	c.Call(modify, approved).Done()
	span := time.Since(started)
	for n := range *kills {
		order := fmt.Sprint("K", n)
		w.Sale(order, "40", "USD")
		this := refund.With("orderNumber", order)
		approved, doomed := c.Approve(modify, this), c
		killed := make(chan error)
		time.AfterFunc(time.Duration(random.Float64()*1.2*float64(span)), func() { killed <- doomed.Process.Process.Kill() })
		_, _ = doomed.Try(t.Context(), modify, approved) // It may finish first.
		w.Check(<-killed)
		_ = doomed.Close()

		state := w.SQL("SELECT state FROM steps JOIN operations ON id = operation WHERE resource = ?", "order:"+order)
		c = w.Connect()
		started = time.Now()
		retry := c.Call(modify, approved).OK()
		if state == "" {
			span = time.Since(started)
		}
		found[fmt.Sprintf("left %q, then %s", state, retry.Get("status"))]++
		// A request that was on its way may land after the retry has looked.
		if id := retry.Get("operation_id"); retry.Get("status") == "outcome_unknown" {
			if w.Run("operations", "resolve", id, "failed").Status == 0 {
				c.Do(modify, this).Done()
			}
		}
		c.Call(modify, this).Is("status", "duplicate")
		harness.Equal(t, "refunds of "+order, w.Approved(order, sandbox.RefundPrefix), "15.00")
	}
	w.Run("audit", "verify").Succeeds("intact")
	t.Log(found)
}
