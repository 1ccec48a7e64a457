package recurring

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/paylink"
	"tilopay-mcp/tools/merchant/subscription"
)

// planCreation is the effect of creating a plan.
type planCreation struct {
	Terms tilopay.Terms  `json:"terms"`
	Tiers []tilopay.Tier `json:"tiers"`
	// Before lists the plans that were known already, so that ours can be told from them.
	Before []string `json:"before"`
}

type createdPlan struct {
	ID  string `json:"plan_id"`
	URL string `json:"url,omitempty"`
}

func (planCreation) Kind() string { return "plan.create" }

func (planCreation) Needs() tools.Needs {
	return tools.Needs{Scope: operators.Write, Approval: confirm.Token}
}

// planEvidence keeps a plan's id apart from a transaction's.
const planEvidence = "plan-"

func (p createdPlan) receipt() tools.Receipt {
	return tools.Receipt{Result: p, Evidence: planEvidence + p.ID}
}

// createdID is empty if it was the owner who said that the plan was made.
func createdID(receipt tools.Receipt) string {
	return strings.TrimPrefix(receipt.Evidence, planEvidence)
}

func (c planCreation) Send(ctx context.Context, wire *tools.Wire) (tools.Receipt, error) {
	id, url, err := wire.API.CreatePlan(ctx, c.Terms, c.Tiers)
	if err == nil {
		_ = paylink.Vouch(ctx, wire.Env, url) // The plan exists all the same, and reading it vouches again.
		return createdPlan{id, url}.receipt(), nil
	}
	if failure := fault.From(err); failure.Fate == fault.InDoubt {
		err = fault.New(failure.Code,
			"%v. If Tilopay's panel shows the plan, fetch it by its id with tilopay_recurring_get_plan, "+
				"and tilopay_get_operation will settle this", err)
	}
	return tools.Receipt{}, err
}

// Observe cannot look for a plan whose id was lost. It recognises one that has become known since.
func (c planCreation) Observe(ctx context.Context, env *tools.Env, probe tools.Probe) (tools.Observation, error) {
	if probe.Sent != nil {
		plan, err := subscription.Describe(ctx, env, createdID(*probe.Sent))
		if err != nil {
			return tools.Observation{}, err
		}
		return observePlan(plan), nil
	}
	known, err := subscription.Known(ctx, env.DB)
	for _, id := range known {
		if slices.Contains(c.Before, id) || probe.Claimed(planEvidence+id) {
			continue
		}
		plan, err := subscription.Describe(ctx, env, id)
		if err != nil {
			continue // It may be another that was deleted since. The outcome stays unknown.
		}
		if plan.Terms[tilopay.TermTitle] != "" && c.matches(plan) {
			seen := observePlan(plan)
			seen.Done = new(createdPlan{id, plan.Terms[tilopay.TermURL]}.receipt())
			return seen, nil
		}
	}
	return tools.Observation{}, err
}

// matches reports whether everything that can be read of a plan is as this effect asked.
func (c planCreation) matches(plan *subscription.Plan) bool {
	samePrices := plan.Tiers == nil || slices.Equal(amounts(plan.Tiers), amounts(c.Tiers))
	return samePrices && len(differing(c.Terms, plan.Terms)) == 0
}

func (c planCreation) Record(ctx context.Context, tx *tools.Tx, receipt tools.Receipt) error {
	var created createdPlan
	if err := receipt.Into(&created); err != nil || created.ID == "" {
		return err
	}
	return subscription.Label(ctx, tx.Tx, tx.Commerce, created.ID,
		merged(c.Terms, tilopay.Terms{tilopay.TermURL: created.URL}))
}

func (c planCreation) Stands(ctx context.Context, env *tools.Env, receipt tools.Receipt) (bool, error) {
	known, err := subscription.Known(ctx, env.DB)
	id := createdID(receipt)
	if err != nil || !slices.Contains(known, id) {
		return id == "", err
	}
	// Tilopay may lag or be unreadable, so only a deletion here or a change that it shows lets a second plan through.
	plan, err := env.Tilopay.Plan(ctx, id)
	core := tilopay.Terms{tilopay.TermStatus: tilopay.PlanActive}
	for _, term := range []tilopay.Term{tilopay.TermTitle, tilopay.TermCurrency, tilopay.TermFrequency} {
		core[term] = c.Terms[term]
	}
	return err != nil || len(differing(core, plan.Terms)) == 0, nil
}

func observePlan(plan *subscription.Plan) tools.Observation {
	view := viewPlan(plan)
	summary := fmt.Sprintf("plan=%s status=%s frequency=%s currency=%s",
		view.ID, view.Status, view.Frequency, view.Currency)
	return tools.Observation{State: view, Summary: summary}
}
