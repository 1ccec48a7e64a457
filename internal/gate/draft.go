package gate

import (
	"context"
	"fmt"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/tools"
)

// draft is a plan on its way to becoming an operation.
type draft struct {
	*tools.Plan
	// rows are the plan's steps as they will be stored.
	rows []operations.Step
	// tick was read before planning began.
	tick operations.Tick
	// lapsed are earlier steps that match, but whose work no longer stands.
	lapsed []operations.Step
	// repeats are the earlier steps that this write deliberately does again.
	repeats []operations.Step
	// resumes is the unfinished operation whose remaining steps these are.
	resumes string
	// whyCode says why its gifts or emails need a code. It is zero if the agent's word can approve them.
	whyCode lang.Text
}

// newDraft has the handler plan, and checks that the operator may do what it plans.
func (w *write) newDraft(ctx context.Context) (*draft, error) {
	if err := (settler{w.caller}).reap(ctx); err != nil {
		return nil, err
	}
	tick, err := operations.Now(ctx, w.session.DB)
	if err != nil {
		return nil, err
	}
	plan, err := w.plan(ctx, w.envFor(w.input))
	if err != nil {
		return w.lastDraft(ctx, err)
	}
	w.trail.about(plan.Resource)
	if err := w.gate.permitPlan(w.operator, plan); err != nil {
		return nil, err
	}
	if w.tool.Access == tools.ReadOnly && len(plan.Steps) > 0 {
		return nil, fmt.Errorf("%s is a read, and planned a change", w.tool.Name)
	}
	d := &draft{Plan: plan, tick: tick}
	seen := map[string]bool{}
	for _, step := range plan.Steps {
		row, err := w.row(step)
		if err != nil {
			return nil, err
		}
		if row.Identity != "" && seen[row.Identity] && !w.args.AllowDuplicate {
			return nil, fault.New(fault.InvalidArguments,
				"the same thing is asked for twice (%s). Remove one, or pass allow_duplicate if both are meant", step.Line.EN)
		}
		seen[row.Identity] = true
		d.rows = append(d.rows, row)
	}
	return d, nil
}

// lastDraft stands in for a plan that could not be made. The reason may be that
// this very call has already worked, or that Tilopay is down since it was sent.
func (w *write) lastDraft(ctx context.Context, planErr error) (*draft, error) {
	if w.args.AllowDuplicate || fault.Is(planErr, fault.Forbidden) {
		return nil, planErr
	}
	last, found, err := operations.LastWith(ctx, w.session.DB, w.digest)
	if err != nil || !found {
		return nil, planErr
	}
	return &draft{Plan: &tools.Plan{Refusal: planErr, Batch: true}, rows: last.Steps}, nil
}

// row is a step as it will be stored.
func (w *write) row(step tools.Step) (operations.Step, error) {
	if isOutward(step) && !w.tool.Sends(step.Effect.Kind()) {
		return operations.Step{}, fmt.Errorf("the catalog does not list %s under the effects of the toolset %s",
			step.Effect.Kind(), w.tool.Toolset)
	}
	keys := w.keys()
	effect, err := keys.Seal(step.Effect)
	if err != nil {
		return operations.Step{}, err
	}
	outcome, err := keys.Seal(operations.Outcome{Line: line(step).In(w.settings.Language)})
	if err != nil {
		return operations.Step{}, err
	}
	now := w.now()
	row := operations.Step{
		Commerce: w.commerce.Name,
		Operator: w.operator.Name,
		Created:  clock.At(now),
		Kind:     step.Effect.Kind(),
		Effect:   effect,
		State:    operations.Pending,
		Money:    step.Money,
		Outcome:  outcome,
	}
	if step.Match.Identity != "" {
		row.Identity = keys.Digest("match", w.commerce.Name, step.Match.Identity)
		row.MatchesUntil = clock.At(now.Add(step.Match.Window))
	}
	for _, lock := range step.Locks {
		row.Locks.V = append(row.Locks.V, keys.Digest("lock", w.commerce.Name, lock))
	}
	return row, nil
}

func isOutward(step tools.Step) bool {
	_, outward := step.Effect.(tools.Outward)
	return outward
}
