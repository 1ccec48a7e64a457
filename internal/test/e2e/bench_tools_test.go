package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/test/harness"
)

// timing is one tool or command on the small business and on the large one.
type timing struct {
	took  [2]time.Duration
	bytes int
	note  string
}

// BenchmarkEverything times each tool once through MCP, with the walk's arguments,
// and the main commands. The sandbox runs inside the binary, so Tilopay's own work is in the times.
func BenchmarkEverything(b *testing.B) {
	businesses := [2]*harness.World{harness.Sandbox(b), harness.Sandbox(b)}
	addHistory(businesses[1])
	businesses[1].Check(businesses[1].Tilopay.Grow(largeDay))
	timings := map[string]timing{}
	measure := func(name string, work func(*harness.World) (time.Duration, result)) {
		for size, business := range businesses {
			b.Run(fmt.Sprint(name, "/", [...]string{"small", "large"}[size]), func(b *testing.B) {
				took, answer := work(harness.Sandbox(b, business))
				t := timings[name]
				t.took[size], t.bytes, t.note = took, len(answer.Text), answer.Get("error.code")
				timings[name] = t
				b.ReportMetric(float64(took), "ns/op")
			})
		}
	}
	// The walk keeps its periods short, so each tool that takes one is also timed on the whole history.
	turns, since := walkCases(), time.Now().AddDate(0, 0, -91).Format(time.DateOnly)
	for _, turn := range walkCases() {
		if catalog(b).Tool(turn.tool).Period != "" {
			turns = append(turns, walkCase{tool: turn.tool + ", 90 days", args: func(c client) args {
				return turn.args(c).With("period", nil, "startDate", since, "endDate", nil)
			}})
		}
	}
	for _, turn := range turns {
		tool, _, _ := strings.Cut(turn.tool, ",")
		measure(turn.tool, func(w *harness.World) (slowest time.Duration, answer result) {
			w.AddCommerce("other")
			w.Run("operators", "add", "clerk").Succeeds()
			c := w.Connect()
			c.Commerce = operators.DefaultCommerce
			c.Call("tilopay_account_status", nil) // A process verifies the log once; "call, a write" below shows that.
			arguments := turn.args(c)
			slowest = timed(func() { answer = c.Call(tool, arguments) })
			if answer.Get("requires_confirmation") == "true" {
				arguments = c.Prove(answer, arguments)
				slowest = max(slowest, timed(func() { answer = c.Call(tool, arguments) }))
			}
			return slowest, answer
		})
	}
	for name, command := range map[string]string{
		"call, a read": "call tilopay_whoami", "call, a write": "call tilopay_save_contact name=Nueva email=nueva@example.com",
		"call, 90 days of sales": "call tilopay_sales_summary startDate=" + since,
		"tools":                  "tools", "codes": "codes", "operations list": "operations list", "run-due": "run-due",
		"audit show": "audit show", "audit verify": "audit verify", "audit export": "audit export",
	} {
		measure(name, func(w *harness.World) (time.Duration, result) {
			return timed(func() { w.Check(w.Command(strings.Fields(command)...).Run()) }), result{}
		})
	}
	names := slices.SortedFunc(maps.Keys(timings), func(a, b string) int { return cmp.Compare(timings[b].took[1], timings[a].took[1]) })
	fmt.Printf("\n%-44s %10s %10s %8s\n", "slowest first", "large, ms", "small, ms", "bytes")
	for _, name := range names {
		t := timings[name]
		fmt.Printf("%-44s %10.1f %10.1f %8d %s\n", name, t.took[1].Seconds()*1000, t.took[0].Seconds()*1000, t.bytes, t.note)
	}
}
