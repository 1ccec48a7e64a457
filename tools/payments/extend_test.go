package payments_test

import (
	"context"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

const holdAgain = "processRecurrentPayment"

// withHold opens a shop in which Ana has the hold H, of USD 200, and returns the arguments that extend it on a card.
func withHold(t *testing.T) (*harness.Client, args) {
	t.Helper()
	c := harness.Empty(t)
	c.Add(hold("H", 200, 4*day))
	return c, args{"orderNumber": "H", "card": "MARKED-card-token"}
}

func released(c *harness.Client) string { return c.Approved("H", sandbox.ReversalPrefix) }

func TestExtensionCountsOnceAgainstCaps(t *testing.T) {
	c, extension := withHold(t)
	c.Add(hold("SECOND", 200, day))
	c.Run("operators", "set", "owner", "--cap-call", "USD=200", "--cap-day", "USD=400").Succeeds()
	next := c.Do(extend, extension).Done().Is("previous_order", "H", "released_order", "H").Get("orderNumber")
	c.Call(extend, extension).Is("status", "duplicate", "orderNumber", next)
	c.Call(extend, extension.With("allow_duplicate", true)).Fails("invalid_arguments", "no open hold")

	// The card is saved by now, and another deposit of the same amount is no duplicate.
	c.Do(extend, args{"orderNumber": "SECOND"}).Done().Is("released_order", "SECOND")
	c.Call(deposits, nil).Is("total", "2", "deposits.0.orderNumber", next, "deposits.0.days_left", "7")
	c.Call(extend, args{"orderNumber": next}).Fails("cap_exceeded")
}

func TestOldHoldStaysUnlessTheNewOneIsReal(t *testing.T) {
	c, extension := withHold(t)
	c.Do(extend, extension.With("card", "tok_declined")).Fails("declined", "Insufficient funds")
	c.Do(extend, extension.With("card", "tok_testmode")).Is("status", "partial").Has("old hold was kept")
	harness.Equal(t, "releases", c.Tilopay.Calls("processModification"), 0)
	c.Do(extend, extension).Done()
	harness.Equal(t, "released", released(c), "200.00")
}

func TestUnknownHoldReleasesNothing(t *testing.T) {
	c, extension := withHold(t)
	c.Tilopay.Inject(sandbox.Fault{Endpoint: holdAgain, Skip: true})
	c.Do(extend, extension).Is("status", "outcome_unknown")
	c.Call(extend, extension).Is("status", "outcome_unknown")
	c.Call(extend, extension.With("allow_duplicate", true)).Fails("blocked")
	harness.Equal(t, "requests", c.Tilopay.Calls(holdAgain)+c.Tilopay.Calls("processModification"), 1)
}

func TestExtensionSurvivesLostReplies(t *testing.T) {
	c, extension := withHold(t)
	c.Tilopay.Inject(sandbox.Fault{Endpoint: holdAgain, Drop: true})
	loseReply(c, "processModification")
	c.Do(extend, extension).Is("status", "outcome_unknown")
	c.Tilopay.Heal()
	c.Call(extend, extension).Is("status", "duplicate", "released_order", "H")
	harness.Equal(t, "requests", c.Tilopay.Calls(holdAgain)+c.Tilopay.Calls("processModification"), 2)
}

func TestKilledBetweenTheHoldAndTheRelease(t *testing.T) {
	for name, wait := range map[string]time.Duration{"at once": 0, "after duplicates are forgotten": 25 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			c, extension := withHold(t)
			c.Run("operators", "set", "owner", "--cap-day", "USD=200").Succeeds()
			approved := c.Approve(extend, extension)
			if _, err := c.Dial(harness.Dial{KillAt: "recorded"}).Try(context.Background(), extend, approved); err == nil {
				t.Fatal("the server outlived its kill point")
			}
			c.Call(extend, approved).Is("steps.0.status", "done", "steps.1.status", "unsent")
			operation := c.SQL("SELECT id FROM operations")
			c.Call("tilopay_get_operation", args{"operation_id": operation}).Is("status", "partial")
			harness.Equal(t, "released", released(c), "")

			c.Advance(wait)
			preview := c.Call(extend, extension).Has("Finish", "release the old hold").Lacks("on the card")
			c.Call(extend, c.Prove(preview, extension)).Done()
			harness.Equal(t, "holds", c.Tilopay.Calls(holdAgain), 1)
			harness.Equal(t, "released", released(c), "200.00")
		})
	}
}

func TestHoldCapturedMeanwhileIsNotReversed(t *testing.T) {
	c, extension := withHold(t)
	c.Tilopay.Inject(sandbox.Fault{Endpoint: holdAgain, After: func() { c.Add(after(sandbox.CapturePrefix, "H", 200, 0)) }})
	c.Do(extend, extension).Is("status", "partial").Has("captured or released meanwhile")
	harness.Equal(t, "released", released(c), "")
}

func TestExtensionWithoutASavedCard(t *testing.T) {
	c, _ := withHold(t)
	extension := args{"orderNumber": "H"}
	page := c.Do(extend, extension).Done().Is("hold_only", "true").Has("not extended yet")
	c.Call(extend, extension).Is("status", "duplicate", "url", page.Get("url"))
	harness.Equal(t, "released", released(c), "")

	c.Pay(page.Get("url"), sandbox.Payer{})
	c.Do(extend, extension).Done().Is("orderNumber", page.Get("orderNumber"), "released_order", "H")
	c.Call(deposits, nil).Is("total", "1", "held.USD", "200.00")
}

func TestWhatCannotBeExtended(t *testing.T) {
	c, extension := withHold(t)
	c.Add(row("SALE", 1, day), testMode(hold("TEST", 1, day)), from("", hold("NOBODY", 1, day)), hold("EXPIRED", 1, 8*day))
	c.Call(extend, extension.With("orderNumber", "SALE")).Fails("invalid_arguments", "no open hold")
	c.Call(extend, extension.With("orderNumber", "TEST")).Fails("invalid_arguments", "test mode")
	c.Call(extend, extension.With("orderNumber", "NOBODY")).Fails("unexpected_response", "whose")
	c.Call(extend, extension.With("new_page", true)).Fails("invalid_arguments", "not both")

	c.Do(extend, extension.With("orderNumber", "EXPIRED")).Done().Is("observed.held", "1.00", "released_order", "")
	c.Call(extend, args{"orderNumber": "EXPIRED"}).Is("status", "duplicate")
	c.Advance(2 * day)
	c.Call(extend, args{"orderNumber": "EXPIRED"}).Fails("invalid_arguments", "has been replaced")

	c.Tilopay.Inject(sandbox.Fault{Endpoint: "processModification", Skip: true})
	c.Do(modify, args{"orderNumber": "H", "action": "capture", "amount": "200"}).Is("status", "outcome_unknown")
	c.Call(extend, extension).Fails("blocked")
}
