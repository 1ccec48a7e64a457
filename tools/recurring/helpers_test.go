package recurring_test

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

type args = harness.Args

const (
	listPlans       = "tilopay_recurring_list_plans"
	getPlan         = "tilopay_recurring_get_plan"
	listSubscribers = "tilopay_recurring_list_subscribers"
	getSubscriber   = "tilopay_recurring_get_subscriber"
	signupURL       = "tilopay_recurring_get_signup_url"
	metrics         = "tilopay_recurring_metrics"
	createPlan      = "tilopay_recurring_create_plan"
	editPlan        = "tilopay_recurring_edit_plan"
	settleBatch     = "tilopay_recurring_settle_batch"
	manage          = "tilopay_recurring_manage_subscriber"
	editSubscriber  = "tilopay_recurring_edit_subscriber"
	deletePlan      = "tilopay_recurring_delete_plan"
)

var (
	monthly = args{"plan_id": "801"}
	// ana is active, and paid up to the day after the clock's start: 2027-03-18.
	ana     = monthly.With("subscriber_id", "40001")
	newPlan = args{"title": "Yoga", "amount": "19.99", "currency": "USD", "frequency": "monthly"}
)

// answer replaces an endpoint's every reply, and any other fault.
func answer(c *harness.Client, endpoint, body string) {
	c.Tilopay.Heal()
	c.Tilopay.Inject(sandbox.Fault{Endpoint: endpoint, Times: -1, Body: body})
}

func answerSubscribers(c *harness.Client, rows ...string) {
	answer(c, "getSuscriptorRepeat", `{"type":200,"suscriptor":[`+strings.Join(rows, ",")+`]}`)
}

func plan(c *harness.Client, id string) sandbox.Plan {
	c.T.Helper()
	plans, err := c.Tilopay.Plans()
	c.Check(err)
	at := slices.IndexFunc(plans, func(p sandbox.Plan) bool { return strconv.Itoa(p.ID) == id })
	if at < 0 {
		c.T.Fatalf("Tilopay has no plan %q", id)
	}
	return plans[at]
}

func subscriber(c *harness.Client, id int) sandbox.Subscriber {
	c.T.Helper()
	subscribers, err := c.Tilopay.Subscribers()
	c.Check(err)
	return subscribers[slices.IndexFunc(subscribers, func(s sandbox.Subscriber) bool { return s.ID == id })]
}

// join adds members to a plan, whose expiry is a number of days from now.
func join(c *harness.Client, planID string, members, days int) []sandbox.Subscriber {
	c.T.Helper()
	subscribers := make([]sandbox.Subscriber, members)
	for i, id := 0, plan(c, planID).ID; i < members; i++ {
		name := "m" + strconv.Itoa(days) + "x" + strconv.Itoa(i)
		subscribers[i] = sandbox.Subscriber{Plan: id, Customer: sandbox.Customer{First: name, Email: name + "@example.com"}, Expire: c.Now().AddDate(0, 0, days)}
	}
	added, err := c.Tilopay.Subscribe(subscribers...)
	c.Check(err)
	return added
}

// needs previews a call and asserts its kind of approval, first waiting out the limit on codes.
func needs(c *harness.Client, approval, tool string, a args) harness.Result {
	c.T.Helper()
	c.Advance(4 * time.Minute)
	return c.Call(tool, a).Is("approval", approval)
}
