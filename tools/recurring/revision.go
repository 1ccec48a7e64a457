package recurring

import (
	"context"
	"slices"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/subscription"
)

// planEdit is the effect of replacing a plan's terms.
type planEdit struct {
	ID      string           `json:"plan_id"`
	Before  tilopay.Terms    `json:"before"`
	After   tilopay.Terms    `json:"after"`
	Notices []tilopay.Notice `json:"notices"`
	Tiers   []tilopay.Tier   `json:"tiers"`
	// Subscribers counts those who are not deleted.
	Subscribers int `json:"subscribers"`
}

type editedPlan struct {
	ID      string         `json:"plan_id"`
	Changed []tilopay.Term `json:"changed"`
}

// changed counts a term whose old value is unknown as changed.
func (e planEdit) changed() []tilopay.Term {
	return slices.DeleteFunc(tilopay.EditableTerms(), func(term tilopay.Term) bool {
		before, wasKnown := e.Before[term]
		after, isKnown := e.After[term]
		return !isKnown || (wasKnown && before == after)
	})
}

// togglesBilling is false for opening and closing a plan, which touch no current subscriber.
func (e planEdit) togglesBilling() bool {
	before, after := e.Before[tilopay.TermStatus], e.After[tilopay.TermStatus]
	return before != after && (before == "" || before == tilopay.PlanInactive || after == tilopay.PlanInactive)
}

var billingTerms = []tilopay.Term{
	tilopay.TermCurrency, tilopay.TermFrequency, tilopay.TermFirstAmount, tilopay.TermTrial, tilopay.TermTrialDays,
	tilopay.TermAttempts, tilopay.TermEndDate,
}

func (e planEdit) affectsBilling() bool {
	// An end that could not be read may be cleared, and billing would then go on.
	_, keepsEnd := e.After[tilopay.TermEndDate]
	isBilling := func(term tilopay.Term) bool { return slices.Contains(billingTerms, term) }
	return !keepsEnd || e.togglesBilling() || slices.ContainsFunc(e.changed(), isBilling)
}

// redirects reports whether a live plan's webhooks change, or may be cleared for not having been read.
// The merchant's own systems learn of payments through them.
func (e planEdit) redirects() bool {
	dormant := e.Subscribers == 0 && e.Before[tilopay.TermStatus] == tilopay.PlanInactive
	return !dormant && slices.ContainsFunc(callbacks, func(term tilopay.Term) bool {
		_, kept := e.After[term]
		return !kept || slices.Contains(e.changed(), term)
	})
}

func (planEdit) Kind() string { return "plan.edit" }

func (e planEdit) Needs() tools.Needs {
	if e.redirects() || e.Subscribers > 0 && e.affectsBilling() {
		return tools.Needs{Scope: operators.Operate, Approval: confirm.Code}
	}
	return tools.Needs{Scope: operators.Operate, Approval: confirm.Token}
}

func (e planEdit) receipt() tools.Receipt {
	return tools.Receipt{Result: editedPlan{e.ID, e.changed()}}
}

func (e planEdit) Send(ctx context.Context, wire *tools.Wire) (tools.Receipt, error) {
	if err := wire.API.EditPlan(ctx, e.ID, e.After, e.Notices); err != nil {
		return tools.Receipt{}, err
	}
	if plan, err := wire.Tilopay.Plan(ctx, e.ID); err == nil {
		if _, kept := e.progress(plan.Terms); len(kept) > 0 {
			return tools.Receipt{}, fault.New(fault.UnexpectedResponse,
				"Tilopay accepted the edit, but still shows the old %s", argumentNames(kept))
		}
	}
	return e.receipt(), nil
}

// progress sorts the changes whose old value was known into those that now show
// their new value and those that still show the old.
func (e planEdit) progress(now tilopay.Terms) (shown, kept []tilopay.Term) {
	for _, term := range differing(e.Before, e.After) {
		switch value, known := now[term]; {
		case known && value == e.After[term]:
			shown = append(shown, term)
		case known && value == e.Before[term]:
			kept = append(kept, term)
		}
	}
	return shown, kept
}

func (e planEdit) Observe(ctx context.Context, env *tools.Env, _ tools.Probe) (tools.Observation, error) {
	plan, err := subscription.Describe(ctx, env, e.ID)
	if err != nil {
		return tools.Observation{}, err
	}
	seen := observePlan(plan)
	seen.State = struct {
		planView
		Differing []tilopay.Term `json:"not_as_sent,omitempty"`
	}{viewPlan(plan), differing(e.After, plan.Terms)}
	if shown, kept := e.progress(plan.Terms); len(shown) > 0 && len(kept) == 0 {
		seen.Done = new(e.receipt())
	}
	return seen, nil
}

func (e planEdit) Record(ctx context.Context, tx *tools.Tx, _ tools.Receipt) error {
	return subscription.Label(ctx, tx.Tx, tx.Commerce, e.ID, e.After)
}

// Stands needs the plan to show every change, so that an edit which was undone, or cannot be seen, can be made again.
func (e planEdit) Stands(ctx context.Context, env *tools.Env, _ tools.Receipt) (bool, error) {
	plan, err := env.Tilopay.Plan(ctx, e.ID)
	if fault.Is(err, fault.NotFound) {
		return false, nil
	}
	shown, _ := e.progress(plan.Terms)
	return len(shown) == len(e.changed()) && len(differing(e.After, plan.Terms)) == 0, err
}
