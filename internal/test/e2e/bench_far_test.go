package e2e

import (
	"fmt"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

// reportFar gives what a benchmark has cost at Tilopay, in place of its time on this machine.
func reportFar(b *testing.B, c client, since time.Duration) {
	traffic := c.Traffic()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(traffic.Requests), "requests")
	b.ReportMetric(float64(traffic.Refused), "refused")
	b.ReportMetric((c.Waited() - since).Seconds(), "far-s")
}

// BenchmarkFarTools counts each tool's requests with the walk's arguments, preview and confirmation together.
func BenchmarkFarTools(b *testing.B) {
	for _, turn := range walkCases() {
		b.Run(turn.tool, func(b *testing.B) {
			owner, arguments := prepareFar(b, turn, sandbox.Typical)
			start := owner.Waited()
			owner.Do(turn.tool, arguments).OK()
			reportFar(b, owner, start)
		})
	}
}

// BenchmarkFarCards charges 500 cards on one code, and follows the result's advice to the end.
func BenchmarkFarCards(b *testing.B) {
	for _, refusal := range []sandbox.Refusal{sandbox.RefuseJSON, sandbox.RefuseHTML} {
		b.Run(string(refusal), func(b *testing.B) {
			far := sandbox.Typical
			far.Refusal = refusal
			far.NoRetryAfter = refusal == sandbox.RefuseHTML
			c := harness.New(b, harness.Options{Far: far}).Connect()
			chargeMembers(c, 500)
			reportFar(b, c, 0)
		})
	}
}

const chargeMany = "tilopay_saved_cards_create_payments"

// enrol grows the sandbox's first group to n members, and returns the call that charges it.
func enrol(w *harness.World, n int) args {
	const seeded = 4
	var members []sandbox.Affiliate
	for i := seeded; i < n; i++ {
		members = append(members, sandbox.Affiliate{Group: 1, Email: fmt.Sprintf("socio%d@example.com", i)})
	}
	w.Check(w.Tilopay.AddAffiliates(members...))
	return args{"reason": "Marzo", "groups": []args{{"id": 1}}}
}

// chargeMembers fails unless each of n members is charged once, and none is left unknown.
func chargeMembers(c client, n int) {
	r := c.Do(chargeMany, enrol(c.World, n))
	for r.Get("in_progress") == "true" {
		// Sleeping for the whole of the advice would skip the clock past the server.
		c.Spend(500 * time.Millisecond)
		if c.Tilopay.Calls("collect/get/massive/detail") >= n {
			r = c.Call("tilopay_get_operation", args{"operation_id": r.Get("operation_id")})
		}
	}
	r.Done().Is("observed.done", fmt.Sprint(n))
	harness.Equal(c.T, "charges", c.Tilopay.Calls("collect/set/payments"), n)
}
