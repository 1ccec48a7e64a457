package e2e

import (
	"slices"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

// prepareFar readies one tool's turn, and only then moves Tilopay away.
func prepareFar(t testing.TB, turn walkCase, far sandbox.Far) (client, args) {
	w := harness.HookedSandbox(t)
	isTurn := func(other walkCase) bool { return other.tool == turn.tool }
	if slices.ContainsFunc(slices.Concat(accountCases(), controlsCases()), isTurn) {
		w.AddCommerce("other")
		w.Run("operators", "add", "clerk").Succeeds()
	}
	owner := w.Connect()
	arguments := turn.args(owner)
	w.SetFar(far)
	return owner, arguments
}

// TestWalkFar takes every tool through MCP again, against a Tilopay that is slow, cuts its
// lists, and has no allowance left when the call arrives and when its approval does.
func TestWalkFar(t *testing.T) {
	t.Parallel()
	far := sandbox.Typical
	far.Refusal = sandbox.RefuseHTML
	far.Cut = 100
	for _, turn := range walkCases() {
		t.Run(turn.tool, func(t *testing.T) {
			t.Parallel()
			owner, arguments := prepareFar(t, turn, far)
			owner.Check(owner.Tilopay.Exhaust(8 * time.Second))
			r := owner.Call(turn.tool, arguments)
			if r.Get("requires_confirmation") == "true" {
				owner.Check(owner.Tilopay.Exhaust(8 * time.Second))
				r = owner.Call(turn.tool, owner.Prove(r, arguments))
			}
			turn.check(owner, r.OK())
		})
	}
}
