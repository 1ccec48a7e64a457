package gate

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/tools"
)

// observeTime bounds one look at the world, so that a slow read does not hold up a known outcome.
const observeTime = 5 * time.Second

func (c *call) observe(ctx context.Context, effect tools.Outward, sent *tools.Receipt) (seen tools.Observation, err error) {
	ctx, cancel := context.WithTimeout(ctx, observeTime)
	defer cancel()
	probe := tools.Probe{Sent: sent, Claimed: func(evidence string) bool {
		claimed, err := operations.Claimed(ctx, c.session.DB, c.commerce.Name, evidence)
		return claimed || err != nil
	}}
	err = c.gate.safely(func() (err error) {
		seen, err = effect.Observe(ctx, c.env(), probe)
		return err
	})
	return seen, err
}

// judge tries to settle a doubt by looking.
func (c *call) judge(ctx context.Context, effect tools.Outward, doubt *fault.Error) result {
	seen, err := c.observe(ctx, effect, nil)
	learned := result{state: operations.Unknown, failure: doubt}
	if err != nil {
		return learned
	}
	learned.observed, learned.summary = seen.State, seen.Summary
	switch {
	case seen.Done != nil:
		learned.state, learned.receipt, learned.failure, learned.inferred = operations.Done, *seen.Done, nil, true
	case seen.Failed != nil:
		learned.state, learned.receipt.Evidence, learned.failure, learned.inferred = operations.Failed, seen.Evidence, fault.From(seen.Failed), true
	}
	return learned
}

// unseal reads a stored step back. The effect is nil for a local step.
func (c *call) unseal(step operations.Step) (effect tools.Effect, outcome operations.Outcome, err error) {
	keys := c.session.Vault.Keys
	if outward, unlisted := c.gate.Registry.NewEffect(step.Kind); unlisted == nil {
		effect, err = outward, keys.Open(step.Effect, outward)
	}
	return effect, outcome, errors.Join(err, keys.Open(step.Outcome, &outcome))
}

// reap finds the steps whose sender has died: one being sent becomes unknown, and those behind it unsent.
func (c *call) reap(ctx context.Context) error {
	steps, err := operations.OpenSteps(ctx, c.session.DB, operations.Pending, operations.Sending)
	if err != nil {
		return err
	}
	tried := map[string]bool{}
	for _, step := range steps {
		if !tried[step.Operation] {
			tried[step.Operation] = true
			if err := c.reapOperation(ctx, step.Operation); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *call) reapOperation(ctx context.Context, id string) error {
	release, dead, err := operations.Claim(c.session.Dir, id)
	if !dead {
		return err
	}
	defer release()
	return c.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		operation, _, err := operations.Get(ctx, tx, id)
		for i := 0; i < len(operation.Steps) && err == nil; i++ {
			switch step := &operation.Steps[i]; step.State {
			case operations.Sending:
				err = c.move(ctx, tx, step, nil, result{
					state: operations.Unknown, reason: "sender_died", failure: fault.New(fault.Internal, "the program stopped while it was sending this"),
				})
			case operations.Pending:
				err = c.move(ctx, tx, step, nil, result{
					state: operations.Unsent, reason: "sender_died", failure: fault.New(fault.Internal, "the program stopped before it sent this"),
				})
			}
		}
		return err
	})
}

// settleSteps observes the unknown ones among this commerce's steps, and reports whether any was settled.
func (c *call) settleSteps(ctx context.Context, steps []operations.Step) (bool, error) {
	var (
		group   errgroup.Group
		settled atomic.Bool
	)
	group.SetLimit(batchWidth)
	for i, step := range steps {
		if step.State != operations.Unknown || step.Commerce != c.commerce.Name || slices.ContainsFunc(steps[:i], step.Is) {
			continue
		}
		group.Go(func() error {
			effect, _, err := c.unseal(step)
			if err != nil || effect == nil {
				return err
			}
			learned := c.judge(ctx, effect.(tools.Outward), nil)
			if learned.state == operations.Unknown {
				return nil
			}
			err = c.conclude(ctx, &step, effect, learned)
			if errors.Is(err, errMoved) || step.State != operations.Unknown {
				settled.Store(true)
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	return settled.Load(), err
}

// settle learns what can be learned about an operation, and returns it as it then stands.
func (c *call) settle(ctx context.Context, operation operations.Operation) (_ operations.Operation, err error) {
	if operation.Has(operations.Pending, operations.Sending) {
		if err := c.reapOperation(ctx, operation.ID); err != nil {
			return operation, err
		}
		if operation, _, err = operations.Get(ctx, c.session.DB, operation.ID); err != nil {
			return operation, err
		}
	}
	settled, err := c.settleSteps(ctx, operation.Steps)
	if settled && err == nil {
		operation, _, err = operations.Get(ctx, c.session.DB, operation.ID)
	}
	return operation, err
}
