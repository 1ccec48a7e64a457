package cards_test

import (
	"net/http"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

const modify = "tilopay_modify_transaction"

// halfDone charges the first group of four, of whom Tilopay turns two away.
func halfDone(c *harness.Client, call args) harness.Result {
	c.Tilopay.Inject(sandbox.Fault{
		Endpoint: batchEndpoint,
		Times:    2,
		Skip:     true,
		Status:   http.StatusBadRequest,
		Body:     `{"type":"400","message":"Try later"}`,
	})
	return c.Do(chargeMany, call).Is("status", "partial", "observed.done", "2").Has("offers only those")
}

func eachChargedOnce(c *harness.Client) {
	c.T.Helper()
	for member := range 4 {
		harness.Equal(c.T, email(member), taken(c.World, email(member)), "25000.00")
	}
}

func TestAHalfDoneBatchOffersOnlyTheRest(t *testing.T) {
	plain := ofGroups(1)
	allowed := plain.With("allow_duplicate", true)
	for name, retry := range map[string]struct {
		first, second args
		after         time.Duration
	}{
		"plain":                         {plain, plain, 0},
		"with allow_duplicate":          {allowed, allowed, 0},
		"allow_duplicate is added":      {plain, allowed, 0},
		"reworded":                      {allowed, allowed.With("reason", "Otra vez"), time.Hour},
		"after the weekend":             {plain, plain, 72 * time.Hour},
		"allowed and after the weekend": {allowed, allowed, 72 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			c := harness.Gym(t)
			first := halfDone(c, retry.first)
			c.Advance(retry.after)
			preview := c.Call(chargeMany, retry.second).Has("Only the remaining ₡50,000")
			rest := c.Call(chargeMany, c.Prove(preview, retry.second)).Done().Is("observed.done", "2")
			eachChargedOnce(c)
			c.Call("tilopay_get_operation", args{"operation_id": first.Get("operation_id")}).
				Has(rest.Get("operation_id") + " took up the rest").Lacks("offers only those")
		})
	}
}

func TestAResumedBatchLeavesOutAMemberWhoWasRefunded(t *testing.T) {
	c := harness.Gym(t)
	order := halfDone(c, ofGroups(1)).Get("items.3.observed.orderNumber")
	c.Do(modify, args{"orderNumber": order, "action": "refund", "amount": 25000}).Done()
	c.Do(chargeMany, ofGroups(1)).Done().Is("observed.done", "2")
	harness.Equal(t, "requests", c.Tilopay.Calls(batchEndpoint), 4+2)
}

func TestABatchWhoseRestWasChargedApartIsNotRepeated(t *testing.T) {
	c := harness.Gym(t)
	call := ofGroups(1).With("allow_duplicate", true)
	halfDone(c, call)
	for member := range 4 {
		if taken(c.World, email(member)) == "" {
			c.Do(charge, chargeOf(member)).Done()
		}
	}
	c.Call(chargeMany, call).Is("status", "duplicate").Lacks("Pass allow_duplicate")
	eachChargedOnce(c)
}

func TestAMemberWhoseRequestWasLostIsOfferedOnceTheOwnerSaysSo(t *testing.T) {
	c := harness.Gym(t)
	call := ofGroups(1).With("allow_duplicate", true)
	c.Tilopay.Inject(sandbox.Fault{Endpoint: batchEndpoint, Skip: true, Drop: true})
	id := c.Do(chargeMany, call).Is("status", "outcome_unknown", "observed.done", "3").Get("operation_id")
	c.Call(chargeMany, call).Fails("blocked")
	c.Advance(48 * time.Hour)
	c.Run("operations", "resolve", id, "failed").Succeeds()
	c.Do(chargeMany, call).Done().Is("observed.done", "1")
	eachChargedOnce(c)
}

func TestAllowDuplicateRetriesOnlyTheDeclinedMember(t *testing.T) {
	c := harness.Gym(t)
	call := ofGroups(2).With("allow_duplicate", true)
	c.Do(chargeMany, call).Is("status", "partial").Has("1 were declined").Lacks("offers only those")
	c.Call(chargeMany, call).Has("Only the remaining US$120.00")
	c.Call(chargeMany, call.With("exclude", []string{email(6)})).Has("REPEAT", "2 charges")
}

func TestMoneyMatchesOnItsDueDate(t *testing.T) {
	c := harness.Gym(t)
	on := func(date string) args {
		return args{"reason": "Cuota", "users": []args{{"id": 1, "date": date}}}
	}
	c.Do(chargeMany, on("2027-11-01")).Done()
	c.Do(chargeMany, ofGroups(1)).Done().Is("observed.done", "4")
	c.Do(chargeMany, on("2027-12-01")).Done()
	c.Call(chargeMany, on("2027-11-01")).Is("status", "duplicate")

	c.SetClock(time.Date(2027, time.November, 1, 18, 0, 0, 0, time.UTC))
	c.Call(charge, chargeOf(0)).Is("status", "duplicate")

	twoMonths := []args{{"id": 2, "date": "2028-01-01"}, {"id": 2, "date": "2028-02-01"}}
	c.Do(chargeMany, args{"reason": "Cuotas", "users": twoMonths}).Done().Is("observed.done", "2")
}

func TestMoneyIsADuplicateOnlyUntilItIsUndone(t *testing.T) {
	c := harness.Gym(t)
	hold := chargeOf(0).With("capture", false)
	held := c.Do(charge, hold).Done().Get("orderNumber")
	c.Do(modify, args{"orderNumber": held, "action": "reverse"}).Done()
	held = c.Do(charge, hold).Done().Get("orderNumber")
	c.Do(modify, args{"orderNumber": held, "action": "capture", "amount": 100}).Done()
	c.Call(charge, hold).Is("status", "duplicate", "observed.held", "0.00", "observed.captured", "100.00")

	refund := func(order string, amount int) {
		c.Do(modify, args{"orderNumber": order, "action": "refund", "amount": amount}).Done()
	}
	paid := c.Do(charge, chargeOf(1)).Done().Get("orderNumber")
	refund(paid, 5000)
	c.Call(charge, chargeOf(1)).Is("status", "duplicate")
	refund(paid, 20000)
	c.Do(charge, chargeOf(1)).Done()

	// Of two charges the first still stands.
	refund(c.Do(charge, chargeOf(1).With("allow_duplicate", true)).Done().Get("orderNumber"), 25000)
	c.Call(charge, chargeOf(1)).Is("status", "duplicate")

	member := args{"reason": "Cuota", "users": []args{{"id": 3}}}
	refund(c.Do(chargeMany, member).Done().Get("items.0.observed.orderNumber"), 25000)
	c.Do(chargeMany, member).Done()
}

func TestAChargeThatCannotBeReadStillStands(t *testing.T) {
	c := harness.Gym(t)
	c.Do(charge, chargeOf(0)).Done()
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "consult", Status: http.StatusBadRequest, Skip: true, Times: -1})
	c.Call(charge, chargeOf(0)).Is("status", "duplicate").Has("could not be read again")
}
