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

// settler learns what became of steps, and records it, on behalf of whichever caller came across them.
type settler struct{ *caller }

// observeTime bounds one look at the world, so that a slow read does not hold up a known outcome.
const observeTime = 5 * time.Second

func (s settler) observe(ctx context.Context, effect tools.Outward, sent *tools.Receipt) (seen tools.Observation, err error) {
	ctx, cancel := context.WithTimeout(ctx, observeTime)
	defer cancel()
	probe := tools.Probe{Sent: sent, Claimed: func(evidence string) bool {
		claimed, err := operations.Claimed(ctx, s.session.DB, s.commerce.Name, evidence)
		return claimed || err != nil
	}}
	err = s.gate.safely(func() (err error) {
		seen, err = effect.Observe(ctx, s.env(), probe)
		return err
	})
	return seen, err
}

// judge tries to settle a doubt by looking.
func (s settler) judge(ctx context.Context, effect tools.Outward, doubt *fault.Error) finding {
	seen, err := s.observe(ctx, effect, nil)
	learned := finding{state: operations.Unknown, failure: doubt}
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
func (s settler) unseal(step operations.Step) (effect tools.Effect, outcome operations.Outcome, err error) {
	keys := s.keys()
	if outward, unlisted := s.gate.Registry.NewEffect(step.Kind); unlisted == nil {
		effect, err = outward, keys.Open(step.Effect, outward)
	}
	return effect, outcome, errors.Join(err, keys.Open(step.Outcome, &outcome))
}

// reap finds the steps whose sender has died: one being sent becomes unknown, and those behind it unsent.
func (s settler) reap(ctx context.Context) error {
	steps, err := operations.OpenSteps(ctx, s.session.DB, operations.Pending, operations.Sending)
	if err != nil {
		return err
	}
	tried := map[string]bool{}
	for _, step := range steps {
		if !tried[step.Operation] {
			tried[step.Operation] = true
			if err := s.reapOperation(ctx, step.Operation); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s settler) reapOperation(ctx context.Context, id string) error {
	release, dead, err := operations.Claim(s.session.Dir, id)
	if !dead {
		return err
	}
	defer release()
	return s.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		operation, _, err := operations.Get(ctx, tx, id)
		for i := 0; i < len(operation.Steps) && err == nil; i++ {
			switch step := &operation.Steps[i]; step.State {
			case operations.Sending:
				err = s.move(ctx, tx, step, nil, finding{
					state: operations.Unknown, reason: "sender_died", failure: fault.New(fault.Internal, "the program stopped while it was sending this"),
				})
			case operations.Pending:
				err = s.move(ctx, tx, step, nil, finding{
					state: operations.Unsent, reason: "sender_died", failure: fault.New(fault.Internal, "the program stopped before it sent this"),
				})
			}
		}
		return err
	})
}

// settleSteps observes the unknown ones among this commerce's steps, and reports whether any was settled.
func (s settler) settleSteps(ctx context.Context, steps []operations.Step) (bool, error) {
	var (
		group   errgroup.Group
		settled atomic.Bool
	)
	group.SetLimit(batchWidth)
	for i, step := range steps {
		if step.State != operations.Unknown || step.Commerce != s.commerce.Name || slices.ContainsFunc(steps[:i], step.Is) {
			continue
		}
		group.Go(func() error {
			effect, _, err := s.unseal(step)
			if err != nil || effect == nil {
				return err
			}
			learned := s.judge(ctx, effect.(tools.Outward), nil)
			if learned.state == operations.Unknown {
				return nil
			}
			err = s.conclude(ctx, &step, effect, learned)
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
func (s settler) settle(ctx context.Context, operation operations.Operation) (_ operations.Operation, err error) {
	if operation.Has(operations.Pending, operations.Sending) {
		if err := s.reapOperation(ctx, operation.ID); err != nil {
			return operation, err
		}
		if operation, _, err = operations.Get(ctx, s.session.DB, operation.ID); err != nil {
			return operation, err
		}
	}
	settled, err := s.settleSteps(ctx, operation.Steps)
	if settled && err == nil {
		operation, _, err = operations.Get(ctx, s.session.DB, operation.ID)
	}
	return operation, err
}

// settleAll learns what it can of every unknown outcome of the commerce.
func (s settler) settleAll(ctx context.Context) error {
	if err := s.reap(ctx); err != nil {
		return err
	}
	unknown, err := operations.OpenSteps(ctx, s.session.DB, operations.Unknown)
	if err != nil {
		return err
	}
	_, err = s.settleSteps(ctx, unknown)
	return err
}
