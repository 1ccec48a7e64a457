package recurring_test

import (
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

func TestSubscriberApprovalFollowsTheEffect(t *testing.T) {
	c := harness.Gym(t)
	needs(c, "token", editSubscriber, ana.With("expire", "2027-06-16")).Has("2027-03-18 → 2027-06-16", "(90)")
	needs(c, "token", editSubscriber, ana.With("expire", "2027-03-19", "status", "active"))
	needs(c, "code", editSubscriber, ana.With("expire", "2027-06-17"))
	needs(c, "code", editSubscriber, ana.With("expire", "2027-03-17"))
	needs(c, "code", editSubscriber, ana.With("status", "paused")).Has("active → paused", "₡25,000 every month", `"Ana Mora"`)
	needs(c, "code", editSubscriber, ana.With("status", "paused", "expire", "2027-03-19"))

	c.Run("operators", "add", "clerk", "--scopes", "read,write,operate").Succeeds()
	clerk := c.Connect("--operator", "clerk")
	clerk.Call(editSubscriber, ana.With("status", "deleted")).Fails("forbidden", "destructive")
	clerk.Call(manage, ana.With("action", "delete")).Fails("forbidden", "destructive")
	clerk.Do(manage, ana.With("action", "pause")).Done()
}

func TestSmallExtensionsAddUp(t *testing.T) {
	c := harness.Gym(t)
	extend := func(approval, expire string) {
		t.Helper()
		edit := ana.With("expire", expire)
		c.Call(editSubscriber, c.Prove(needs(c, approval, editSubscriber, edit), edit)).Done()
		harness.Equal(t, "the expiry", subscriber(c, 40001).Expire.Format(time.DateOnly), expire)
	}
	extend("token", "2027-05-01")
	extend("token", "2027-06-16")
	extend("code", "2027-06-17")
	extend("token", "2027-07-17")
}

func TestAnExpiryKeepsTheStatus(t *testing.T) {
	c := harness.Gym(t)
	c.Do(editSubscriber, monthly.With("subscriber_id", 40007, "expire", "2027-04-01")).Done().Is("observed.overdue", "false")
	harness.Equal(t, "the status", subscriber(c, 40007).Status, sandbox.SubscriberPaused)

	answerSubscribers(c, `{"id":40001,"status":"Trial","expire":"2027-03-18"}`)
	c.Call(editSubscriber, ana.With("expire", "2027-04-01")).Fails("unexpected_response", "Trial")
	answerSubscribers(c, `{"id":40001,"status":"Active"}`)
	needs(c, "code", editSubscriber, ana.With("expire", "2027-04-01")).Has("(could not be read) → 2027-04-01")
}

func TestRepeatedSubscriberWrites(t *testing.T) {
	c := harness.Gym(t)
	c.Do(manage, ana.With("action", "pause")).Done()
	c.Call(manage, ana.With("action", "pause")).Is("status", "duplicate")
	c.Call(editSubscriber, ana.With("status", "paused")).Is("status", "duplicate")
	c.Do(manage, ana.With("action", "reactivate")).Done().Is("observed.status", "active")
	c.Do(manage, ana.With("action", "pause")).Done()
	c.Do(manage, ana.With("action", "delete")).Done().Is("observed.tilopay_status", "Delete")
	harness.Equal(t, "pauses sent", c.Tilopay.Calls("pauseSuscriptorRepeat"), 2)
}

func TestAChangeIsStaleOnceTheSubscriberRenews(t *testing.T) {
	c := harness.Gym(t)
	approved := c.Approve(editSubscriber, ana.With("expire", "2027-04-01"))
	c.Pay(subscriber(c, 40001).RenewalURL(), sandbox.Payer{})
	c.Call(editSubscriber, approved).Fails("stale")
}

func TestOthersTextStaysQuoted(t *testing.T) {
	c := harness.Gym(t)
	c.Run("config", "set", "language", "es").Succeeds()
	answerSubscribers(c, `{"id":40001,"name":"Ana\"\nEstado: eliminado","status":"Active","expire":"2027-03-18","amount":1}`)
	c.Call(manage, ana.With("action", "pause")).Is("summary", "Pausar la suscripción 40001 al plan 801").Has(`Suscriptor: "Ana' Estado: eliminado"`, "activo → en pausa")
}

// Every write whose effect can be seen, against every way in which its answer can go wrong.
func TestDoubtfulAnswers(t *testing.T) {
	t.Parallel()
	for endpoint, write := range map[string]struct {
		tool string
		args args
	}{
		"pauseSuscriptorRepeat":    {manage, ana.With("action", "pause")},
		"reactiveSuscriptorRepeat": {manage, monthly.With("subscriber_id", 40007, "action", "reactivate")},
		"deleteSuscriptorRepeat":   {manage, ana.With("action", "delete")},
		"editSuscriptorRepeat":     {editSubscriber, ana.With("expire", "2027-04-01")},
		"editPlanRepeat":           {editPlan, monthly.With("title", "Nueva")},
		"deletePlanRepeat":         {deletePlan, monthly},
	} {
		for name, turn := range map[string]struct {
			fault         sandbox.Fault
			first, second string
		}{
			"lost reply":   {sandbox.Fault{Drop: true}, "done", "duplicate"},
			"odd reply":    {sandbox.Fault{Body: `{"ok":true}`}, "done", "duplicate"},
			"lost request": {sandbox.Fault{Skip: true}, "outcome_unknown", "outcome_unknown"},
			"empty yes":    {sandbox.Fault{Skip: true, Body: `{"type":"200","status":1}`}, "outcome_unknown", "outcome_unknown"},
		} {
			t.Run(endpoint+"/"+name, func(t *testing.T) {
				c := harness.Gym(t)
				c.Tilopay.Inject(sandbox.Fault{Endpoint: endpoint, Skip: true, Body: `{"type":"402","message":"Not allowed"}`})
				c.Do(write.tool, write.args).Fails("provider_error", "Not allowed")
				turn.fault.Endpoint = endpoint
				c.Tilopay.Inject(turn.fault)
				c.Do(write.tool, write.args).Is("status", turn.first)
				c.Call(write.tool, write.args).Is("status", turn.second)
				harness.Equal(t, "requests sent", c.Tilopay.Calls(endpoint), 2)
			})
		}
	}
}
