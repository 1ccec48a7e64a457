package recurring_test

import (
	"reflect"
	"testing"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

func TestAnEditKeepsEveryOtherTerm(t *testing.T) {
	c := harness.Gym(t)
	c.Run("config", "set", "allowed_hosts", "gym.example").Succeeds()
	id := c.Do(createPlan, newPlan.With("amount", nil, "tiers", []args{{"title": "A", "amount": "1.15"}, {"title": "B", "amount": 19.99}},
		"description", "Con Sofía", "first_amount", "5", "trial_days", 7, "attempts", 0, "end_date", "2028-02-01",
		"thanks_url", "https://gym.example/gracias", "webhook_rejected", "https://gym.example/secret-hook")).Done().Get("plan_id")
	want := sandbox.Plan{
		ID: 810, Title: "Yoga", Currency: "USD", Frequency: 3, Status: 1, FirstAmount: 500, Trial: 1, TrialDays: 7, Tiers: []sandbox.Tier{{Title: "A", Amount: 115}, {Title: "B", Amount: 1999}},
		Optional: map[string]string{
			"description": "Con Sofía", "end_at": "01-02-2028", "thanks_url": "https://gym.example/gracias", "notify": "0", "webhook_subscribe": "",
			"webhook_payment": "", "webhook_rejected": "https://gym.example/secret-hook", "webhook_unsubscribe": "", "webhook_reactive": "",
		},
	}
	holds := func() {
		t.Helper()
		if got := plan(c, id); !reflect.DeepEqual(got, want) {
			t.Fatalf("Tilopay has %+v, want %+v", got, want)
		}
	}
	holds()
	c.Do(editPlan, args{"plan_id": id, "title": "Pilates"}).Done().Is("observed.not_as_sent", "")
	want.Title = "Pilates"
	holds()
	clearing := args{"plan_id": id, "clear": []string{"end_date", "webhook_rejected"}, "first_amount": 0, "trial_days": 0}
	c.Call(editPlan, clearing).Has("2028-02-01 → (none)", "US$5.00 → US$0.00").Lacks("secret-hook")
	c.Do(editPlan, clearing).Done()
	want.Optional["end_at"], want.Optional["webhook_rejected"], want.FirstAmount, want.Trial, want.TrialDays = "", "", 0, 0, 0
	holds()
}

func TestAnEditDoesNotClearWhatItCannotRead(t *testing.T) {
	c := harness.Gym(t)
	const required = `"title":"Oro","currency":"CRC","frecuency":3,"first_amount":0,"trial":false,"attempts":"3","status":1`
	rename := monthly.With("title", "Plata")
	answer(c, "getPlanRepeat", `{"type":"200","plan":{"title":"Oro","currency":"CRC","frecuency":"Bimonthly"}}`)
	c.Call(editPlan, rename.With("accept_unread", true)).Fails("unexpected_response", "frequency, first_amount, trial_days, attempts, status")
	// Beside the envelope's type, status 1 may be the request's and not the plan's.
	answer(c, "getPlanRepeat", `{"type":"200",`+required+`}`)
	c.Call(editPlan, rename).Fails("unexpected_response", "lacks: status")
	answer(c, "getPlanRepeat", `{"type":"200","plan":{`+required+`,"end_at":null}}`)
	c.Call(editPlan, rename).Fails("unexpected_response", "description, thanks_url, webhook_subscribe", "accept_unread")
	// The webhooks are among what may be cleared.
	needs(c, "code", editPlan, rename.With("accept_unread", true)).Is("reversible", "false").Has("may clear them: description")
	const hooks = `,"thanks_url":"","webhook_subscribe":"","webhook_payment":"","webhook_rejected":"",` +
		`"webhook_unsubscribe":"","webhook_reactive":""`
	answer(c, "getPlanRepeat", `{"type":"200","plan":{`+required+hooks+`,"end_at":null}}`)
	needs(c, "token", editPlan, rename.With("accept_unread", true)).Has("may clear them: description")
	answer(c, "getPlanRepeat", `{"type":"200","plan":{`+required+hooks+`,"end_at":"soon"}}`)
	needs(c, "code", editPlan, rename.With("accept_unread", true)).Has("end_date")
	harness.Equal(t, "edits sent", c.Tilopay.Calls("editPlanRepeat"), 0)
}

func TestPlanApprovalFollowsTheEffect(t *testing.T) {
	c := harness.Gym(t)
	empty := args{"plan_id": c.Do(createPlan, newPlan).Done().Get("plan_id")}
	for _, change := range [][]any{
		{"status", "inactive"}, {"frequency", "weekly"}, {"end_date", "2027-04-01"}, {"attempts", 0}, {"first_amount", 1}, {"trial_days", 5},
	} {
		needs(c, "code", editPlan, monthly.With(change...))
		needs(c, "token", editPlan, empty.With(change...))
	}
	needs(c, "code", editPlan, empty.With("currency", "GTQ")).Has("no known limit")
	needs(c, "token", editPlan, monthly.With("status", "closed", "title", "Antigua", "description", ""))
	c.Do(editPlan, monthly.With("status", "inactive")).Done()
	needs(c, "code", editPlan, monthly.With("status", "closed")).Has("Reactivate")
	needs(c, "code", deletePlan, monthly).Has("30 (active: 25, paused: 5)")

	approved := c.Approve(deletePlan, empty)
	join(c, "810", 1, 30)
	c.Call(deletePlan, approved).Fails("stale")
	answer(c, "getSuscriptorRepeat", `{"type":"200"}`)
	c.Call(deletePlan, empty).Fails("unexpected_response")
	c.Call(editPlan, empty.With("status", "inactive")).Fails("unexpected_response")
	harness.Equal(t, "deletions sent", c.Tilopay.Calls("deletePlanRepeat"), 0)
}

func TestAnEditIsStaleOnceAnyTermMoves(t *testing.T) {
	c := harness.Gym(t)
	approved := c.Approve(editPlan, monthly.With("title", "Nueva"))
	c.Do(editPlan, monthly.With("attempts", 5)).Done()
	c.Call(editPlan, approved).Fails("stale")
}

func TestRepeatedPlanWrites(t *testing.T) {
	c := harness.Gym(t)
	id := c.Do(createPlan, newPlan).Done().Get("plan_id")
	c.Call(createPlan, newPlan.With("title", "YOGA", "description", "reworded", "idempotency_key", "b")).Is("status", "duplicate", "plan_id", id)
	closing := args{"plan_id": id, "status": "closed"}
	c.Do(editPlan, closing).Done()
	c.Call(editPlan, closing).Is("status", "duplicate")
	c.Do(editPlan, closing.With("status", "active")).Done()
	c.Do(editPlan, closing).Done()
	c.Do(deletePlan, args{"plan_id": id}).Done()
	c.Call(deletePlan, args{"plan_id": id}).Is("status", "duplicate")
	c.Do(createPlan, newPlan).Done().Is("plan_id", "811")
	harness.Equal(t, "deletions sent", c.Tilopay.Calls("deletePlanRepeat"), 1)
}

func TestALostCreationIsNeverRepeated(t *testing.T) {
	c := harness.Gym(t)
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "createPlanRepeat", Drop: true})
	operation := c.Do(createPlan, newPlan).Is("status", "outcome_unknown").Has(getPlan).Get("operation_id")
	c.Call(createPlan, newPlan).Is("status", "outcome_unknown", "operation_id", operation)
	c.Call(getPlan, args{"plan_id": 810}).OK()
	c.Call(createPlan, newPlan).Is("status", "duplicate", "plan_id", "810", "url", plan(c, "810").SignupURL())
	harness.Equal(t, "plans sent", c.Tilopay.Calls("createPlanRepeat"), 1)

	c.Tilopay.Inject(sandbox.Fault{Endpoint: "createPlanRepeat", Body: `{"type":"200"}`})
	c.Do(createPlan, newPlan.With("title", "Zumba")).Is("status", "outcome_unknown")
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "createPlanRepeat", Skip: true, Body: `{"type":"402","message":"Currency not enabled"}`})
	c.Do(createPlan, newPlan.With("currency", "EUR")).Fails("provider_error", "Currency not enabled")
}

func TestAPlanDeletedInThePanelIsForgotten(t *testing.T) {
	c := harness.Gym(t)
	c.SQL("UPDATE plans SET id = id + 100")
	c.Call(listPlans, nil).Is("total", "0", "coverage.not_read.#", "3")
	c.Do(deletePlan, args{"plan_id": 901}).Done()
	c.Call(listPlans, nil).Is("coverage.not_read.#", "2")
	c.Call(deletePlan, args{"plan_id": 999}).Fails("not_found")
	harness.Equal(t, "deletions sent", c.Tilopay.Calls("deletePlanRepeat"), 0)
}
