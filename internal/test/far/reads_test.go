package far

import (
	"sync"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/tilopay/pace"
)

func TestReportsAtOnceShareOneBudget(t *testing.T) {
	inShop(t, sandbox.Far{Latency: 400 * time.Millisecond}, func(s *shop) {
		var reports sync.WaitGroup
		for _, period := range []string{"last_month", "this_month", "last_30_days"} {
			other := *s
			other.gate = s.start()
			reports.Go(func() { other.call("tilopay_sales_summary", args{"period": period}).OK() })
		}
		reports.Wait()
		if peak := s.traffic().PeakInFlight; peak < 3 || peak > pace.InFlight {
			s.Errorf("%d requests were in flight", peak)
		}
	})
}

func TestACallThatCannotHaveItsTurnSaysHowLongToWait(t *testing.T) {
	inShop(t, sandbox.Far{PerMinute: 6, Refusal: sandbox.RefuseHTML}, func(s *shop) {
		order := args{"orderNumber": "none"}
		for range 5 {
			s.call("tilopay_get_transaction", order)
		}
		s.call("tilopay_get_transaction", order).Fails("rate_limited").Is("retry_after_seconds", "61").Has("61 seconds")
		s.traffic()
		time.Sleep(30 * time.Second)
		s.call("tilopay_get_transaction", order).Fails("not_found")
		if traffic := s.traffic(); traffic.Refused > 0 {
			s.Errorf("Retry-After was not honoured: %+v", traffic)
		}
	})
}
