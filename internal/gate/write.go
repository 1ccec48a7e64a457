package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/state/operators"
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
}

// errOvertaken means that something changed underfoot which a fresh look will answer properly.
var errOvertaken = errors.New("overtaken by another write")

func (c *call) write(ctx context.Context) (*jsontree.Node, error) {
	const looks = 4
	for range looks {
		if body, err := c.tryWrite(ctx); !errors.Is(err, errOvertaken) {
			return body, err
		}
	}
	return nil, fault.New(fault.Stale, "other writes kept changing the same resource; try again in a moment")
}

func (c *call) tryWrite(ctx context.Context) (*jsontree.Node, error) {
	earlier, found, err := c.byKey(ctx, c.session.DB)
	if err != nil {
		return nil, err
	}
	if found {
		return c.answerFrom(ctx, earlier.ID, replayed)
	}
	refusal := c.redeem(ctx)
	if refusal == nil && c.approval.State == confirm.Spent {
		return c.answerFrom(ctx, c.approval.Operation, replayed)
	}
	// After the replays, whose write must never be reported as not made.
	if c.tool.Access != tools.ReadOnly {
		refusal = cmp.Or(c.session.Log.Guard(ctx), refusal)
	}
	if refusal != nil {
		return nil, refusal
	}
	d, err := c.draft(ctx)
	if err != nil {
		return nil, err
	}
	if body, err := c.checkConflicts(ctx, d); body != nil || err != nil {
		return body, err
	}
	c.entry.Amount = d.Money().String()
	if err := c.checkCaps(ctx, c.session.DB, c.operator, d.Money()); err != nil {
		return nil, err
	}
	if preview, err := c.approve(ctx, d); preview != nil || err != nil {
		return preview, err
	}
	c.gate.Reach(Planned)
	return c.execute(ctx, d)
}

func (c *call) key() string {
	if c.args.IdempotencyKey == "" {
		return ""
	}
	return c.session.Vault.Keys.Digest("idempotency", c.Operator, c.args.IdempotencyKey)
}

// byKey finds the operation that this call's idempotency key was first used for.
func (c *call) byKey(ctx context.Context, db database.Reader) (operations.Operation, bool, error) {
	if c.key() == "" {
		return operations.Operation{}, false, nil
	}
	earlier, found, err := operations.ByKey(ctx, db, c.commerce.Name, c.key())
	if found && earlier.Arguments != c.digest {
		return earlier, false, fault.New(fault.IdempotencyConflict, "this idempotency_key was used with other arguments, for the operation %s. Use a new key for a different write", earlier.ID)
	}
	return earlier, found, err
}

// draft has the handler plan, and checks that the operator may do what it plans.
func (c *call) draft(ctx context.Context) (*draft, error) {
	if err := c.reap(ctx); err != nil {
		return nil, err
	}
	tick, err := operations.Now(ctx, c.session.DB)
	if err != nil {
		return nil, err
	}
	plan, err := c.plan(ctx, c.env())
	if err != nil {
		return c.lastDraft(ctx, err)
	}
	c.entry.Resource = c.resource(plan.Resource)
	if err := c.operator.Require(scopes(plan)...); err != nil {
		return nil, err
	}
	if c.tool.Access == tools.ReadOnly && len(plan.Steps) > 0 {
		return nil, fmt.Errorf("%s is a read, and planned a change", c.tool.Name)
	}
	d := &draft{Plan: plan, tick: tick}
	identities := map[string]bool{}
	for _, step := range plan.Steps {
		row, err := c.row(step)
		if err != nil {
			return nil, err
		}
		if identities[row.Identity] && !c.args.AllowDuplicate {
			return nil, fault.New(fault.InvalidArguments, "the same thing is asked for twice (%s). Remove one, or pass allow_duplicate if both are meant", step.Line.EN)
		}
		identities[row.Identity] = row.Identity != ""
		d.rows = append(d.rows, row)
	}
	return d, nil
}

// lastDraft stands in for a plan that could not be made. The reason may be that
// this very call has already worked, or that Tilopay is down since it was sent.
func (c *call) lastDraft(ctx context.Context, planErr error) (*draft, error) {
	last, found, err := operations.LastWith(ctx, c.session.DB, c.digest)
	if err != nil || !found || c.args.AllowDuplicate || fault.Is(planErr, fault.Forbidden) {
		return nil, planErr
	}
	return &draft{Plan: &tools.Plan{Refusal: planErr, Batch: true}, rows: last.Steps}, nil
}

func scopes(plan *tools.Plan) []operators.Scope {
	needed := []operators.Scope{plan.Needs.Scope}
	for _, step := range plan.Steps {
		needed = append(needed, step.Effect.Needs().Scope)
	}
	return slices.Compact(needed)
}

func (c *call) row(step tools.Step) (row operations.Step, err error) {
	if _, local := step.Effect.(tools.Local); !local {
		if _, err := c.gate.Registry.NewEffect(step.Effect.Kind()); err != nil {
			return row, err
		}
	}
	keys, now := c.session.Vault.Keys, c.now()
	row = operations.Step{
		Commerce: c.commerce.Name, Operator: c.operator.Name, Created: clock.At(now),
		Kind: step.Effect.Kind(), State: operations.Pending, Money: step.Money,
	}
	if step.Match.Identity != "" {
		row.Identity, row.MatchesUntil = keys.Digest("match", c.commerce.Name, step.Match.Identity), clock.At(now.Add(step.Match.Window))
	}
	for _, lock := range step.Locks {
		row.Locks.V = append(row.Locks.V, keys.Digest("lock", c.commerce.Name, lock))
	}
	if row.Effect, err = keys.Seal(step.Effect); err != nil {
		return row, err
	}
	row.Outcome, err = keys.Seal(operations.Outcome{Line: line(step).In(c.settings.Language)})
	return row, err
}

func (c *call) usedToday(ctx context.Context, db database.Reader) (money.Totals, error) {
	return operations.Used(ctx, db, c.operator.Name, clock.StartOfDay(c.now(), c.settings.Zone))
}

func (c *call) checkCaps(ctx context.Context, db database.Reader, operator operators.Operator, sums money.Totals) error {
	if !operator.Capped() || len(sums) == 0 {
		return nil
	}
	used, err := c.usedToday(ctx, db)
	if err != nil {
		return err
	}
	return operator.CheckCaps(sums, used)
}
