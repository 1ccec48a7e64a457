package far

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/test/harness"
)

func TestFiveHundredCardsOnOneCode(t *testing.T) {
	inShop(t, sandbox.Typical, func(s *shop) {
		approved := s.approve(chargeMany, s.members(500))
		first := s.call(chargeMany, approved).Is("in_progress", "true").Has("goes on by itself")
		first.Is("items.#", "50").Has("tilopay_get_operation pages all 500")
		s.call(chargeMany, approved).Is("replayed", "true", "in_progress", "true")
		time.Sleep(2 * time.Minute)
		s.call("tilopay_get_transaction", args{"orderNumber": "COL-1-1"}).OK()

		last, calls := s.follow(first)
		last.Is("status", "partial", "observed", `{"done":495,"failed":5}`, "items.0.error.code", "declined")
		traffic := s.traffic()
		s.Log(time.Since(harness.Start), traffic, calls)
		harness.Equal(s, "cards", s.chargedOnce(), 500)
		if traffic.Requests > 1100 || calls > 3 {
			s.Errorf("it took %+v, and %d calls to see the end", traffic, calls)
		}

		listed := map[string]bool{}
		page := args{"operation_id": first.Get("operation_id"), "limit": 500}
		for cursor := ""; cursor != "null"; {
			result := s.call("tilopay_get_operation", page.With("cursor", cursor)).Is("total", "500")
			for i := 0; result.Get("items.#") != fmt.Sprint(i); i++ {
				item := fmt.Sprint("items.", i)
				if result.Get(item+".status") == "done" {
					result.Is(item+".observed.outcome", "approved")
				}
				listed[result.Get(item+".n")] = true
			}
			cursor = result.Get("next_cursor")
		}
		harness.Equal(s, "items listed", len(listed), 500)
	})
}

func TestEveryKindOfRefusalIsWaitedOut(t *testing.T) {
	for name, far := range map[string]sandbox.Far{
		"a page":                   {PerMinute: 30, Refusal: sandbox.RefuseHTML},
		"no Retry-After":           {PerMinute: 31, NoRetryAfter: true, Latency: 300 * time.Millisecond},
		"a low and sliding limit":  {PerMinute: 9, Sliding: true, Latency: time.Second, Jitter: time.Second},
		"the same, saying nothing": {PerMinute: 9, Sliding: true, NoRetryAfter: true, Refusal: sandbox.RefuseHTML},
	} {
		t.Run(name, func(t *testing.T) {
			inShop(t, far, func(s *shop) {
				last, _ := s.follow(s.call(chargeMany, s.approve(chargeMany, s.members(40))))
				last.Is("status", "done", "observed.done", "40")
				for i := range 40 {
					last.Is(fmt.Sprint("items.", i, ".observed.outcome"), "approved")
				}
				harness.Equal(s, "cards", s.chargedOnce(), 40)
				if s.traffic().Refused == 0 {
					s.Error("nothing was refused")
				}
			})
		})
	}
}

func TestDisablingItsOperatorHaltsABatchThatWaits(t *testing.T) {
	inShop(t, sandbox.Far{PerMinute: 30}, func(s *shop) {
		first := s.call(chargeMany, s.approve(chargeMany, s.members(40))).Is("in_progress", "true")
		charged := s.chargedOnce()
		s.must(s.session().DB.Write(s.Context(), func(ctx context.Context, tx *database.Tx) error {
			return tx.Exec(ctx, "UPDATE operators SET access = json_set(access, '$.enabled', json('false'))")
		}))
		s.gate.Wait()
		harness.Equal(s, "cards", s.chargedOnce(), charged)
		operation, _, err := operations.Get(s.Context(), s.session().DB, first.Get("operation_id"))
		s.must(err)
		harness.Equal(s, "unsent", operation.Count(operations.Unsent), 40-charged)
	})
}

func refundOf(s *shop) args {
	_, err := s.tilopay.Add(sandbox.Row{Order: "INV-1", Amount: 5000, Currency: "USD", Code: "1"})
	s.must(err)
	return s.approve(refund, args{"orderNumber": "INV-1", "action": "refund", "amount": "10.00"})
}

const (
	refund         = "tilopay_modify_transaction"
	refundEndpoint = "processModification"
)

func TestARefusedWriteIsLookedForBeforeItIsSentAgain(t *testing.T) {
	for name, c := range map[string]struct {
		fault sandbox.Fault
		sends int
	}{
		"not done":         {sandbox.Fault{Status: 429, Body: "<html>", Skip: true}, 2},
		"done after all":   {sandbox.Fault{Status: 429, Body: "<html>"}, 1},
		"said in the body": {sandbox.Fault{Body: `{"type":429,"message":"Slow down"}`, Skip: true}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			inShop(t, sandbox.Far{}, func(s *shop) {
				approved := refundOf(s)
				c.fault.Endpoint = refundEndpoint
				s.tilopay.Inject(c.fault)
				s.call(refund, approved).Done()
				rows, err := s.tilopay.Order("INV-1")
				s.must(err)
				harness.Equal(s, "movements", len(rows), 2)
				harness.Equal(s, "sends", s.tilopay.Calls(refundEndpoint), c.sends)
			})
		})
	}
}

func TestAWriteThatIsAlwaysRefusedEndsUnsent(t *testing.T) {
	inShop(t, sandbox.Far{}, func(s *shop) {
		approved := refundOf(s)
		s.tilopay.Inject(sandbox.Fault{Endpoint: refundEndpoint, Status: 429, Skip: true, Times: -1})
		last, _ := s.follow(s.call(refund, approved))
		last.Is("status", "failed").Has("Try again in")
	})
}

// failFrom makes every charge after the first few end in an outage.
func failFrom(s *shop, few int64, fault sandbox.Fault) {
	var sent atomic.Int64
	fault.Endpoint = chargeEndpoint
	fault.Times = -1
	s.tilopay.Inject(sandbox.Fault{Endpoint: chargeEndpoint, Times: int(few), Before: func() {
		if sent.Add(1) == few {
			s.tilopay.Inject(fault)
		}
	}})
}

func TestAnOutageStopsABatch(t *testing.T) {
	for name, c := range map[string]struct {
		fault       sandbox.Fault
		mostUnknown int
	}{
		"503":     {sandbox.Fault{Status: http.StatusServiceUnavailable, Skip: true}, 4},
		"dropped": {sandbox.Fault{Drop: true, Skip: true}, 6},
	} {
		t.Run(name, func(t *testing.T) {
			inShop(t, sandbox.Far{Latency: 400 * time.Millisecond}, func(s *shop) {
				call := s.members(60)
				failFrom(s, 20, c.fault)
				stopped := s.call(chargeMany, s.approve(chargeMany, call))
				stopped.Is("status", "outcome_unknown", "observed.done", "20").Has("were not sent at all")
				unknown := s.tilopay.Calls(chargeEndpoint) - 20
				if unknown > c.mostUnknown {
					s.Errorf("%d were sent into the outage", unknown)
				}
				stopped.Is("observed.unknown", fmt.Sprint(unknown), "observed.unsent", fmt.Sprint(40-unknown))

				s.tilopay.Heal()
				time.Sleep(time.Minute)
				s.call(chargeMany, s.approve(chargeMany, call)).Done().Is("observed.done", fmt.Sprint(40-unknown))
				harness.Equal(s, "cards", s.chargedOnce(), 60-unknown)
			})
		})
	}
}
