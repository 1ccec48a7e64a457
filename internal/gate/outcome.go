package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"tilopay-mcp/audit"
	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/tools"
)

// result is what has been learned about a step.
type result struct {
	state    operations.State
	receipt  tools.Receipt
	observed any
	summary  string
	failure  *fault.Error
	// inferred marks an outcome that was observed, not answered.
	inferred bool
	// reason goes into the audit log in place of the failure's code.
	reason string
}

// errMoved means that another process recorded the step's outcome first.
var errMoved = errors.New("the step has moved on")

// conclude records a step's outcome in a transaction of its own.
func (c *call) conclude(ctx context.Context, step *operations.Step, effect tools.Effect, learned result) error {
	before := *step
	err := c.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error { return c.move(ctx, tx, step, effect, learned) })
	if err != nil {
		*step = before
	}
	return err
}

// move stores a step's new state, with its audit entry and whatever record its effect leaves.
func (c *call) move(ctx context.Context, tx *database.Tx, step *operations.Step, effect tools.Effect, learned result) error {
	if learned.inferred && learned.receipt.Evidence != "" {
		claimed, err := operations.Claimed(ctx, tx, step.Commerce, learned.receipt.Evidence)
		if err != nil {
			return err
		}
		if claimed {
			learned = result{state: operations.Unknown, observed: learned.observed}
		}
	}
	from := step.State
	if from == operations.Unknown && learned.state == operations.Done && step.Identity != "" {
		// The window opens only now, or a late retry would settle the doubt and then go on to repeat it.
		step.MatchesUntil += max(0, clock.At(c.now())-step.Created)
	}
	if err := c.update(step, learned); err != nil {
		return err
	}
	moved, err := operations.Move(ctx, tx, *step, from)
	switch {
	case err != nil:
		return err
	case !moved:
		return errMoved
	case step.State == from:
		return nil
	case step.State == operations.Unsent:
		err = operations.FreeKey(ctx, tx, step.Operation)
	case step.State == operations.Done:
		if recorder, ok := effect.(tools.Recorder); ok {
			err = recorder.Record(ctx, c.tx(tx), learned.receipt)
		}
	}
	if err != nil {
		return err
	}
	return c.appendStep(ctx, tx, *step, learned)
}

func (c *call) update(step *operations.Step, learned result) (err error) {
	var outcome operations.Outcome
	if err := c.session.Vault.Keys.Open(step.Outcome, &outcome); err != nil {
		return err
	}
	if outcome.Result, err = json.Marshal(learned.receipt.Result); err != nil {
		return err
	}
	if outcome.Observed, err = json.Marshal(learned.observed); err != nil {
		return err
	}
	if learned.state != operations.Unknown || learned.failure != nil {
		outcome.Error = learned.failure
	}
	step.State, step.Evidence = learned.state, learned.receipt.Evidence
	step.Outcome, err = c.session.Vault.Keys.Seal(outcome)
	return err
}

// appendStep logs under the operation's own operator and tool, whoever's call it was that learned the outcome.
func (c *call) appendStep(ctx context.Context, tx *database.Tx, step operations.Step, learned result) error {
	var of struct{ Tool, Resource, Approval string }
	if _, err := tx.Get(ctx, &of, "SELECT tool, resource, approval FROM operations WHERE id = ?", step.Operation); err != nil {
		return err
	}
	entry := audit.Entry{
		Event: audit.Step, Operator: step.Operator, Commerce: step.Commerce, Tool: of.Tool, Resource: of.Resource, Approval: of.Approval,
		Operation: step.Operation, Step: step.N + 1, Decision: string(step.State), Reason: learned.reason,
		Observed: shaped(c.session, learned.summary, phrase, 400),
	}
	provider := learned.receipt.Provider
	if learned.failure != nil {
		entry.Reason, provider = cmp.Or(entry.Reason, string(learned.failure.Code)), learned.failure.Provider
	} else if learned.inferred {
		entry.Reason = "observed"
	}
	if entry.Provider = plain(c.session, provider); step.Evidence != "" {
		entry.Provider += "#" + plain(c.session, step.Evidence)
	}
	if sum := step.Money; sum.Amount > 0 {
		entry.Amount = sum.String()
	}
	return c.session.Log.Append(ctx, tx, c.now(), c.stamped(entry))
}
