package harness

import (
	"strings"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
)

// FarGym is Gym with a Tilopay that is slow, limited or odd. Waiting for it moves the World's clock.
func FarGym(t *testing.T, far sandbox.Far) *Client {
	t.Helper()
	t.Parallel()
	return New(t, Options{Far: far}).Connect()
}

// SetFar changes how Tilopay behaves from now on.
func (w *World) SetFar(far sandbox.Far) {
	w.T.Helper()
	w.Check(w.Tilopay.SetFar(far))
}

// ConnectHosted connects the commerce to its Tilopay's hosted server, on loopback.
func (w *World) ConnectHosted() {
	w.T.Helper()
	w.Run("connect-stand-in", strings.TrimSuffix(w.API, "/api/v1")+"/mcp").Succeeds()
}

// Traffic counts what has reached Tilopay since the last call of Traffic or SetFar.
func (w *World) Traffic() sandbox.Traffic {
	w.T.Helper()
	traffic, err := w.Tilopay.Traffic()
	w.Check(err)
	return traffic
}

// Waited is how far waiting has moved the World's clock.
func (w *World) Waited() time.Duration { return w.timer.elapsed() }

// Spend lets time pass as if something had waited for Tilopay. Unlike Advance, it uses up the time of calls under way.
func (w *World) Spend(d time.Duration) { w.Check(w.timer.Sleep(w.T.Context(), d)) }
