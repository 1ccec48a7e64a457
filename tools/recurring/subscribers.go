package recurring

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/subscription"
)

type subscriberView struct {
	ID         string                   `json:"subscriber_id"`
	PlanID     string                   `json:"plan_id"`
	Plan       string                   `json:"plan,omitempty"`
	Name       string                   `json:"name"`
	Email      string                   `json:"email"`
	Status     tilopay.SubscriberStatus `json:"status"`
	StatusText string                   `json:"tilopay_status"`
	Expire     string                   `json:"expire,omitempty"`
	// Overdue is null when there is no expiry to tell by.
	Overdue       *bool  `json:"overdue"`
	DaysOverdue   int    `json:"days_overdue,omitempty"`
	Replaced      bool   `json:"has_another_subscription,omitempty"`
	PausedByOwner bool   `json:"paused_by_owner,omitempty"`
	ResumeOn      string `json:"resume_on,omitempty"`
	// PaidUntil is set when renewals paid outside Tilopay reach past Expire.
	PaidUntil string        `json:"paid_elsewhere_until,omitempty"`
	Tier      string        `json:"tier,omitempty"`
	Amount    *money.Amount `json:"amount,omitempty"`
	Currency  string        `json:"currency,omitempty"`
	Coupon    string        `json:"coupon,omitempty"`
	Since     string        `json:"since,omitempty"`
	// Provider is the row as it came, when part of it was not understood.
	Provider redact.Foreign `json:"provider,omitzero"`
}

func viewSubscriber(s subscription.Subscriber) subscriberView {
	view := subscriberView{
		ID:         s.ID,
		PlanID:     s.PlanID,
		Plan:       s.Plan.Term(tilopay.TermTitle),
		Name:       s.Name,
		Email:      s.Email,
		Status:     s.Status,
		StatusText: s.StatusText,
		Expire:     s.Expire,
		Replaced:   s.Replaced,
		Tier:       s.Tier,
		Currency:   s.Plan.Term(tilopay.TermCurrency),
		Coupon:     s.Coupon,
		Since:      s.Since,
	}
	view.PausedByOwner = s.PausedByOwner
	view.ResumeOn = s.ResumeOn
	if s.PaidUntil != s.Expire {
		view.PaidUntil = s.PaidUntil
	}
	if !undated(s) {
		view.Overdue = new(s.Overdue())
	}
	if s.Overdue() {
		view.DaysOverdue = -s.DaysLeft
	}
	if s.HasAmount {
		view.Amount = &s.Amount
	}
	if s.ID == "" || s.Status == tilopay.SubscriberUnknown || undated(s) || !s.HasAmount {
		view.Provider = redact.Foreign{Node: s.Raw}
	}
	return view
}

// undated reports whether it cannot be told if a subscriber is overdue.
func undated(s subscription.Subscriber) bool { return s.Expire == "" && s.Live() }

// choose lists the subscribers who pass a test: the earliest expiry first, and deleted ones last.
func choose(plans []*subscription.Plan, passes func(subscription.Subscriber) bool) []subscription.Subscriber {
	var live, deleted []subscription.Subscriber
	for _, plan := range plans {
		for _, s := range plan.Subscribers {
			if !passes(s) {
				continue
			}
			if s.Live() {
				live = append(live, s)
			} else {
				deleted = append(deleted, s)
			}
		}
	}
	byExpiry := func(a, b subscription.Subscriber) int {
		return cmp.Or(cmp.Compare(a.Expire, b.Expire), cmp.Compare(a.ID, b.ID))
	}
	slices.SortFunc(live, byExpiry)
	slices.SortFunc(deleted, byExpiry)
	return append(live, deleted...)
}

type subscriberList struct {
	Subscribers tools.List[subscriberView] `json:"subscribers"`
	// Paused names those whom a search for the overdue leaves out.
	Paused   []string              `json:"paused_left_out,omitempty"`
	Warning  string                `json:"warning,omitempty"`
	Coverage subscription.Coverage `json:"coverage"`
}

func listSubscribers(ctx context.Context, env *tools.Env, args recurringListSubscribersArgs) (subscriberList, error) {
	plans, coverage, err := plansInScope(ctx, env, args.PlanID)
	if err != nil {
		return subscriberList{}, err
	}
	words := lang.Words(args.Search)
	untold := 0
	var paused []string
	matching := choose(plans, func(s subscription.Subscriber) bool {
		if !lang.Mentions(s.Name+" "+s.Email, words) {
			return false
		}
		if args.Overdue && undated(s) || args.Status != "" && s.Status == tilopay.SubscriberUnknown {
			untold++
		}
		if args.Overdue && s.PausedByOwner && s.DaysLeft < 0 {
			paused = append(paused, s.Name)
		}
		return (args.Status == "" || args.Status == string(s.Status)) && (!args.Overdue || s.Overdue())
	})
	list := subscriberList{
		Subscribers: tools.Map(tools.ListOf(matching), viewSubscriber),
		Paused:      paused,
		Coverage:    coverage,
	}
	if untold > 0 {
		list.Warning = fmt.Sprintf(
			"%d more may belong here, but their status or expiry could not be read. "+
				"List without status and overdue to see them.", untold)
	}
	return list, nil
}

// onlySubscriber finds the one subscriber with this id and this email, either of which may
// be empty. Subscriptions that were deleted count only if there is no other.
func onlySubscriber(plans []*subscription.Plan, id, email string) (subscription.Subscriber, error) {
	found := choose(plans, func(s subscription.Subscriber) bool {
		return (id == "" || id == s.ID) && (email == "" || email == s.Email)
	})
	switch {
	case len(found) == 0:
		var ids []string
		for _, plan := range plans {
			ids = append(ids, plan.ID)
		}
		return subscription.Subscriber{}, fault.New(fault.NotFound,
			"there is no such subscriber in the plan %s. tilopay_recurring_list_subscribers searches them; "+
				"a new one can take a while to be listed", strings.Join(ids, " or "))
	case len(found) == 1, id == "" && found[0].Live() && !found[1].Live():
		return found[0], nil
	}
	var candidates []string
	for _, s := range found[:min(len(found), 20)] {
		candidates = append(candidates,
			fmt.Sprintf("subscriber_id %s (plan %s, %s, expires %s)", s.ID, s.PlanID, s.Status, s.Expire))
	}
	return subscription.Subscriber{}, fault.Among(candidates,
		"%d subscriptions fit. Ask which one is meant, and give its subscriber_id", len(found))
}
