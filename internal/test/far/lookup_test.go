package far

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/test/harness"
)

// forget makes every step unknown, as the released program left a batch that it sent into an outage.
func (s *shop) forget() {
	s.must(s.session().DB.Write(s.Context(), func(ctx context.Context, tx *database.Tx) error {
		return tx.Exec(ctx, "UPDATE steps SET state = 'unknown', evidence = ''")
	}))
}

// serve runs three servers for a while, and returns the requests that they made.
func (s *shop) serve(d time.Duration) int {
	s.traffic()
	ctx, stop := context.WithTimeout(s.Context(), d+time.Second)
	defer stop()
	var servers sync.WaitGroup
	for range 3 {
		g := s.start()
		_, err := g.Installation.Open(ctx)
		s.must(err)
		servers.Go(func() { g.KeepRunningDue(ctx) })
	}
	servers.Wait()
	return s.traffic().Requests
}

func TestUnknownCardsAreLookedForTogether(t *testing.T) {
	inShop(t, sandbox.Far{}, func(s *shop) {
		id := s.call(chargeMany, s.approve(chargeMany, s.members(400))).Is("observed.done", "396").Get("operation_id")
		s.forget()
		s.must(s.tilopay.SetFar(sandbox.Typical))
		const list = "collect/get/massive"
		s.tilopay.Inject(sandbox.Fault{Endpoint: list, Times: -1, Body: `{"type":"200","massive":[]}`})
		s.serve(time.Hour)
		if looks := s.tilopay.Calls(list); looks < 5 || looks > 8 {
			s.Errorf("%d looks in an hour", looks)
		}

		s.tilopay.Heal()
		s.serve(30 * time.Minute)
		s.call("tilopay_get_operation", args{"operation_id": id}).Is("observed", `{"done":396,"failed":4}`)
	})
}

func TestUnknownOrdersTakeTurns(t *testing.T) {
	inShop(t, sandbox.Far{}, func(s *shop) {
		const orders = 20
		for n := range orders {
			order := fmt.Sprint("INV-", n)
			_, err := s.tilopay.Add(sandbox.Row{Order: order, Amount: money.Amount(5000), Currency: "USD", Code: "1"})
			s.must(err)
			approved := s.approve(refund, args{"orderNumber": order, "action": "refund", "amount": "10.00"})
			s.tilopay.Inject(sandbox.Fault{Endpoint: refundEndpoint, Skip: true})
			s.call(refund, approved).Is("status", "outcome_unknown")
			time.Sleep(4 * time.Minute) // An operator gets three codes in ten minutes.
		}
		before := s.tilopay.Calls("consult")
		s.serve(5 * time.Minute)
		harness.Equal(s, "looks in five minutes", s.tilopay.Calls("consult")-before, orders)

		// The last of them turns up late.
		late := sandbox.Row{Order: "INV-19", Prefix: sandbox.RefundPrefix, Amount: 1000, Currency: "USD", Code: "1101"}
		_, err := s.tilopay.Add(late)
		s.must(err)
		s.serve(6 * time.Minute)
		s.call("tilopay_list_operations", args{"only_unknown": true}).Is("total", "19")
	})
}
