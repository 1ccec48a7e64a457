package e2e

import (
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

func TestWaitingForAFarTilopayMovesTheClock(t *testing.T) {
	c := harness.FarGym(t, sandbox.Far{Latency: 3 * time.Second})
	c.Call("tilopay_get_transaction", harness.Args{"orderNumber": "none"})
	traffic := c.Traffic()
	if passed := c.Now().Sub(harness.Start); traffic.Requests != 2 || passed != 6*time.Second {
		t.Errorf("a login and a read made %+v, and took %s", traffic, passed)
	}
}

func TestAUserMakesTheSandboxFar(t *testing.T) {
	t.Parallel()
	w := harness.Sandbox(t)
	w.Run("sandbox", "far", "--refusal", "xml").Exits(1, "json, html or 503")
	w.Run("sandbox", "far", "--commerce", "nobody").Exits(1, "no commerce")
	w.Run("sandbox", "far", "--latency", "1ms").Succeeds()
	w.Run("call", "tilopay_get_transaction", "orderNumber=none")
	w.Run("sandbox", "traffic", "--json").Succeeds().JSON().Is("requests", "2").Is("refused", "0")
}
