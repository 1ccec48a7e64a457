package cards_test

import (
	"fmt"
	"testing"
	"time"

	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

const batchEndpoint = "collect/set/payments"

func ofGroups(ids ...any) args {
	var groups []args
	for _, id := range ids {
		groups = append(groups, args{"id": id})
	}
	return args{"reason": "Marzo", "groups": groups}
}

func TestBatchPreviewsEveryMemberAndSettlesEach(t *testing.T) {
	c := harness.Gym(t)
	call := ofGroups("Mensualidad", 2).With("users", []args{{"id": email(7), "amount": "1000.50"}})
	preview := c.Call(chargeMany, call).Is("risk_level", "high").Has("8 charges", "₡101,000.50 and US$360.00")
	for customer := range 8 {
		preview.Has(email(customer))
	}
	c.Call(chargeMany, c.Prove(preview, call)).
		Is("status", "partial", "observed.done", "7", "items.0.status", "failed", "items.0.error.code", "declined", "items.0.error.provider_code", "51")
	for customer, want := range []string{"25000.00", "25000.00", "25000.00", "25000.00", "120.00", "120.00", "", "1000.50"} {
		harness.Equal(t, email(customer), taken(c.World, email(customer)), want)
	}
	c.Call(chargeMany, call).Is("status", "duplicate")
	harness.Equal(t, "requests", c.Tilopay.Calls(batchEndpoint), 8)
}

func TestBatchRetriedLessOneMember(t *testing.T) {
	c := harness.Gym(t)
	c.Do(chargeMany, ofGroups(1)).Done()
	c.Call(chargeMany, args{"reason": "Otra vez", "users": []args{{"id": 1}, {"id": 2}, {"id": 3}}}).Is("status", "duplicate")
	c.Call(chargeMany, ofGroups(1).With("exclude", []int{2})).Is("status", "duplicate")
	c.Call(charge, chargeOf(2)).Is("status", "duplicate")
	harness.Equal(t, "requests", c.Tilopay.Calls(batchEndpoint)+c.Tilopay.Calls(chargeEndpoint), 4)
}

func TestBatchSeesASingleCharge(t *testing.T) {
	c := harness.Gym(t)
	c.Do(charge, chargeOf(0)).Done()
	c.Call(chargeMany, ofGroups(1)).Is("status", "duplicate", "not_sent.#", "3")
	c.Do(chargeMany, ofGroups(1).With("exclude", []string{email(0)})).Done().Is("observed.done", "3", "skipped.0.why", "excluded")
	harness.Equal(t, "taken", taken(c.World, email(0)), "25000.00")
}

func TestBatchIsStaleWhenTheGroupChanges(t *testing.T) {
	c := harness.Gym(t)
	approved := c.Approve(chargeMany, ofGroups(1))
	c.Check(c.Tilopay.AddAffiliates(sandbox.Affiliate{Group: 1, Email: "late@example.com"}))
	c.Call(chargeMany, approved).Fails("stale")
	harness.Equal(t, "requests", c.Tilopay.Calls(batchEndpoint), 0)
}

func TestBatchCountsAgainstCaps(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.Run("operators", "add", "clerk", "--scopes", "read,write,operate", "--cap-day", "CRC=110000").Succeeds()
	c := w.Connect("--operator", "clerk")
	c.Call(chargeMany, ofGroups(1, 2)).Fails("cap_exceeded", "USD")
	c.Do(chargeMany, ofGroups(1)).Done()
	c.Call(charge, chargeOf(5)).Fails("cap_exceeded")
}

func TestBatchSettlesALostReplyByItsReference(t *testing.T) {
	c := harness.Gym(t)
	c.Tilopay.Inject(sandbox.Fault{Endpoint: batchEndpoint, Drop: true, Times: 3})
	c.Do(chargeMany, ofGroups(2)).Is("status", "partial", "observed.done", "2", "items.0.error.code", "declined")

	c.Tilopay.Inject(sandbox.Fault{Endpoint: batchEndpoint, Skip: true})
	c.Do(chargeMany, ofGroups(1)).Is("status", "outcome_unknown", "observed.done", "3", "items.0.status", "unknown")
	c.Call(chargeMany, ofGroups(1)).Is("status", "outcome_unknown")
	harness.Equal(t, "requests", c.Tilopay.Calls(batchEndpoint), 7)
}

func TestBatchScheduledAndHeld(t *testing.T) {
	c := harness.Gym(t)
	later := args{"reason": "Abril", "users": []args{{"id": 1, "date": "2027-04-01"}}}
	c.Call(chargeMany, later).Has("Charge ₡25,000 on an enrolled card", "on 2027-04-01", "cannot be cancelled")
	c.Do(chargeMany, later).Done().Is("items.0.observed.outcome", "pending")
	harness.Equal(t, "taken", taken(c.World, email(0)), "")
	held := c.Do(chargeMany, args{"reason": "Depósito", "capture": "false", "users": []args{{"id": 2}}}).Done().Has("nothing is paid until")
	c.Call("tilopay_get_transaction", args{"orderNumber": held.Get("items.0.observed.orderNumber")}).Is("held", "25000.00", "captured", "0.00")
}

func TestBatchRefusals(t *testing.T) {
	c := harness.Gym(t)
	c.Check(c.Tilopay.AddAffiliates(sandbox.Affiliate{Group: 1, Email: email(7), Status: "Inactive", Currency: "CRC"}))
	user := func(fields args) args { return args{"reason": "x", "users": []args{fields}} }
	c.Call(chargeMany, args{"reason": "x"}).Fails("invalid_arguments", "give users")
	c.Call(chargeMany, ofGroups(0)).Fails("not_found")
	c.Call(chargeMany, ofGroups(1, 1)).Fails("invalid_arguments", "twice")
	c.Call(chargeMany, ofGroups(1).With("exclude", "ana.mora@example.org")).Fails("not_found", "exclude")
	c.Call(chargeMany, user(args{"id": email(7)})).Fails("ambiguous")
	c.Call(chargeMany, user(args{"id": 9})).Fails("invalid_arguments", "Inactive")
	c.Call(chargeMany, user(args{"id": 1, "currency": "USD"})).Fails("invalid_arguments", "no usual amount in USD")
	c.Call(chargeMany, user(args{"id": 1, "date": "2027-03-16"})).Fails("invalid_arguments", "has passed")
	c.Call(chargeMany, ofGroups(1)).Has("4 charges", "Not charged, inactive")
}

func TestLargestBatch(t *testing.T) {
	c := harness.Gym(t)
	members := make([]sandbox.Affiliate, 497)
	for i := range members {
		members[i] = sandbox.Affiliate{Group: 1, Name: "Socio", Email: fmt.Sprintf("socio%d@example.com", i)}
	}
	members[400].Decline = "05"
	c.Check(c.Tilopay.AddAffiliates(members...))
	c.Call(chargeMany, ofGroups(1)).Fails("invalid_arguments", "501 charges")
	c.Do(chargeMany, ofGroups(1).With("exclude", 1)).Is("status", "partial", "observed.done", "499", "items.0.status", "failed", "requested.CRC", "12500000.00")
	harness.Equal(t, "requests", c.Tilopay.Calls(batchEndpoint), 500)
}

func TestAMemberNamedUnderUsersIsChargedOnce(t *testing.T) {
	c := harness.Gym(t)
	call := ofGroups(1).With("users", []args{{"id": email(0), "amount": "20000"}})
	c.Call(chargeMany, call.With("exclude", 1)).Fails("invalid_arguments", "both users and exclude")
	c.Do(chargeMany, call).Done().Is("requested.CRC", "95000.00", "items.#", "4")
	harness.Equal(t, "taken", taken(c.World, email(0)), "20000.00")
}

func TestAScheduledChargeIsADuplicateUntilItsDayIsOver(t *testing.T) {
	c := harness.Gym(t)
	later := args{"reason": "Abril", "users": []args{{"id": 1, "date": "2027-04-01"}}}
	c.Do(chargeMany, later).Done()
	c.Advance(3 * 24 * time.Hour)
	c.Call(chargeMany, later).Is("status", "duplicate")
	c.Advance(time.Date(2027, 4, 2, 5, 0, 0, 0, time.UTC).Sub(c.Now())) // 23:00 on that day in Costa Rica.
	c.Call(chargeMany, later).Is("status", "duplicate")
	c.Call(charge, chargeOf(0)).Is("status", "duplicate")
	c.Advance(26 * time.Hour)
	c.Call(charge, chargeOf(0)).Is("approval", "code")
	c.Call(chargeMany, args{"reason": "x", "users": []args{{"id": 2, "date": "2072-04-01"}}}).Fails("invalid_arguments", "over a year")
}

func TestBatchPreviewShowsWhatIsUnusualAboutAMember(t *testing.T) {
	c := harness.Gym(t)
	c.Check(c.Tilopay.AddAffiliates(sandbox.Affiliate{Group: 1, Email: "beca@example.com", BaseAmount: 1000000, Currency: "CRC", Status: "En revisión"}))
	c.Call(chargeMany, ofGroups(1)).Has("affiliate \"9\" (own usual amount: ₡10,000) (status: \"En revisión\")", "affiliate \"1\", ")
}

func TestBatchSaysWhenTilopayShowsAnotherAmount(t *testing.T) {
	c := harness.Gym(t)
	answer(c, "get/massive/detail", `[{"status":"Approved","amount":"25000","currency":"CRC"}]`)
	c.Do(chargeMany, args{"reason": "x", "users": []args{{"id": 1, "amount": "100"}}}).Has("Tilopay shows CRC 25000.00, not the CRC 100.00")
	c.Do(chargeMany, args{"reason": "x", "users": []args{{"id": 1, "amount": "25000", "currency": "USD"}}}).Has("not the USD 25000.00")
	c.Do(chargeMany, args{"reason": "x", "users": []args{{"id": 2}}}).Done().Is("items.0.observed.warning", "")
}

func TestBatchKilledHalfwayChargesEachMemberOnce(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	members := make([]sandbox.Affiliate, 12)
	for i := range members {
		members[i] = sandbox.Affiliate{Group: 1, Email: fmt.Sprintf("socio%d@example.com", i)}
	}
	w.Check(w.Tilopay.AddAffiliates(members...))
	doomed := w.Dial(harness.Dial{KillAt: string(gate.Recorded) + "+4"})
	if r, err := doomed.Try(t.Context(), chargeMany, doomed.Approve(chargeMany, ofGroups(1))); err == nil {
		t.Fatalf("the server lived to say %s", r.Text)
	}
	c := w.Connect()
	killed := w.Run("operations", "list").Succeeds().JSON()
	if killed.Get("0.status") == "outcome_unknown" { // A member was about to be sent, and Tilopay shows nothing.
		w.Run("operations", "resolve", killed.Get("0.operation_id"), "done").Succeeds()
	}
	retry := c.Call(chargeMany, ofGroups(1))
	rest := c.Call(chargeMany, c.Prove(retry.Has("Finish what was interrupted"), ofGroups(1))).Done()
	retry.Has(fmt.Sprintf("Total: ₡%d,000", 25*len(rest.Each("items"))))
	c.Call(chargeMany, ofGroups(1)).Is("status", "duplicate")
	for _, member := range members {
		if got := taken(w, member.Email); got != "" && got != "25000.00" {
			t.Errorf("%s was charged %s", member.Email, got)
		}
	}
	harness.Equal(t, "the last member", taken(w, members[11].Email), "25000.00")
}
