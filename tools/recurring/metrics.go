package recurring

import (
	"context"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/subscription"
)

// headcount counts subscribers by status. The overdue and the undated are among them.
type headcount struct {
	Active  int `json:"active"`
	Paused  int `json:"paused"`
	Deleted int `json:"deleted"`
	Unknown int `json:"unknown_status,omitempty"`
	Overdue int `json:"overdue"`
	Undated int `json:"unknown_expiry,omitempty"`
}

func count(plans ...*subscription.Plan) (heads headcount) {
	for _, plan := range plans {
		for _, s := range plan.Subscribers {
			switch s.Status {
			case tilopay.SubscriberActive:
				heads.Active++
			case tilopay.SubscriberPaused:
				heads.Paused++
			case tilopay.SubscriberDeleted:
				heads.Deleted++
			default:
				heads.Unknown++
			}
			if s.Overdue() {
				heads.Overdue++
			} else if undated(s) {
				heads.Undated++
			}
		}
	}
	return heads
}

func (h headcount) live() int { return h.Active + h.Paused + h.Unknown }

// tally is a number of subscribers and one period's price of each.
type tally struct {
	Subscribers int          `json:"subscribers"`
	Amount      money.Amount `json:"amount"`
}

func (t *tally) add(amount money.Amount) {
	t.Subscribers++
	t.Amount += amount
}

type revenue struct {
	Monthly money.Amount `json:"monthly_recurring_revenue"`
	// AtRisk is the part of Monthly that comes from active subscribers who are overdue.
	AtRisk  money.Amount `json:"monthly_revenue_at_risk"`
	Overdue tally        `json:"overdue"`
	Due     tally        `json:"due"`

	// Years are summed and then divided, so that rounding happens once.
	yearly, yearlyAtRisk money.Amount
}

func (r *revenue) add(s subscription.Subscriber, perYear money.Amount, dueWithin int) {
	if s.Overdue() {
		r.Overdue.add(s.Amount)
	}
	if s.Status != tilopay.SubscriberActive {
		return
	}
	r.yearly += s.Amount * perYear
	if s.Overdue() {
		r.yearlyAtRisk += s.Amount * perYear
	} else if s.Expire != "" && s.DaysLeft >= 0 && s.DaysLeft <= dueWithin {
		r.Due.add(s.Amount)
	}
}

type planMetrics struct {
	ID          string    `json:"plan_id"`
	Title       string    `json:"title,omitempty"`
	Bills       bool      `json:"billing"`
	Subscribers headcount `json:"subscribers"`
	// Monthly is left out when the plan's currency or frequency is unknown.
	Monthly *money.Money `json:"monthly_recurring_revenue,omitempty"`
}

type report struct {
	Today       string                `json:"as_of"`
	DueWithin   int                   `json:"due_within_days"`
	Subscribers headcount             `json:"subscribers"`
	Currencies  map[string]*revenue   `json:"currencies"`
	Unpriced    int                   `json:"left_out_of_amounts"`
	Plans       []planMetrics         `json:"plans"`
	Coverage    subscription.Coverage `json:"coverage"`
}

func metrics(ctx context.Context, env *tools.Env, args recurringMetricsArgs) (report, error) {
	plans, coverage, err := plansInScope(ctx, env, args.PlanID)
	if err != nil {
		return report{}, err
	}
	r := report{
		Today:       subscription.Today(env),
		DueWithin:   args.Days,
		Subscribers: count(plans...),
		Currencies:  map[string]*revenue{},
		Coverage:    coverage,
	}
	for _, plan := range plans {
		r.add(plan)
	}
	for _, sums := range r.Currencies {
		sums.Monthly = sums.yearly.Scale(1, 12)
		sums.AtRisk = sums.yearlyAtRisk.Scale(1, 12)
	}
	return r, nil
}

func (r *report) add(plan *subscription.Plan) {
	line := planMetrics{
		ID:          plan.ID,
		Title:       plan.Term(tilopay.TermTitle),
		Bills:       plan.Bills(r.Today),
		Subscribers: count(plan),
	}
	currency := plan.Term(tilopay.TermCurrency)
	perYear := plan.Frequency().PerYear
	switch {
	case !line.Bills:
	case currency == "" || perYear == 0:
		r.Unpriced += line.Subscribers.live()
	default:
		if r.Currencies[currency] == nil {
			r.Currencies[currency] = new(revenue)
		}
		sums := r.Currencies[currency]
		before := sums.yearly
		for _, s := range plan.Subscribers {
			if s.HasAmount {
				sums.add(s, perYear, r.DueWithin)
			} else if s.Live() {
				r.Unpriced++
			}
		}
		line.Monthly = &money.Money{Amount: (sums.yearly - before).Scale(1, 12), Currency: currency}
	}
	r.Plans = append(r.Plans, line)
}
