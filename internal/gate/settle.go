package gate

import (
	"context"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
)

// settler learns what became of steps, and records it, on behalf of whichever caller came across them.
type settler struct{ *caller }

// How long one look at the world may take, waiting for its turn included.
const (
	// quickLook keeps a slow read from holding up an answer.
	quickLook = 5 * time.Second
	// patientLook outlasts a minute's refusal.
	patientLook = 3 * time.Minute
)

func (s settler) observe(
	ctx context.Context, effect tools.Outward, sent *tools.Receipt, limit time.Duration,
) (seen tools.Observation, err error) {
	ctx, cancel := clock.WithTimeout(tilopay.Briefly(ctx), limit)
	defer cancel()
	isClaimed := func(evidence string) bool {
		claimed, err := operations.Claimed(ctx, s.session.DB, s.commerce.Name, evidence)
		return claimed || err != nil
	}
	err = s.gate.safely(func() (err error) {
		seen, err = effect.Observe(ctx, s.env(), tools.Probe{Sent: sent, Claimed: isClaimed})
		return err
	})
	return seen, err
}

// judge tries to settle a doubt by looking.
func (s settler) judge(ctx context.Context, effect tools.Outward, doubt *fault.Error) finding {
	seen, err := s.observe(ctx, effect, nil, quickLook)
	if err != nil {
		return finding{state: operations.Unknown, failure: doubt}
	}
	return inferred(seen, doubt)
}

// inferred is what an observation says of a step whose outcome was in doubt.
func inferred(seen tools.Observation, doubt *fault.Error) finding {
	learned := finding{observed: seen.State, summary: seen.Summary}
	switch {
	case seen.Done != nil:
		learned.state = operations.Done
		learned.receipt = *seen.Done
		learned.inferred = true
	case seen.Failed != nil:
		learned.state = operations.Failed
		learned.receipt.Evidence = seen.Evidence
		learned.failure = fault.From(seen.Failed)
		learned.inferred = true
	default:
		learned.state = operations.Unknown
		learned.failure = doubt
	}
	return learned
}

// unseal reads a stored step back. The effect is nil for a local step.
func (s settler) unseal(step operations.Step) (tools.Effect, operations.Outcome, error) {
	var outcome operations.Outcome
	if err := s.keys().Open(step.Outcome, &outcome); err != nil {
		return nil, outcome, err
	}
	effect, unlisted := s.gate.Registry.NewEffect(step.Kind)
	if unlisted != nil {
		return nil, outcome, nil //nolint:nilerr // Only outward effects are listed.
	}
	return effect, outcome, s.keys().Open(step.Effect, effect)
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
		if err != nil {
			return err
		}
		for _, step := range operation.Steps {
			abandoned := finding{reason: "sender_died"}
			switch step.State {
			case operations.Sending:
				abandoned.state = operations.Unknown
				abandoned.failure = fault.New(fault.Internal, "the program stopped while it was sending this")
			case operations.Pending:
				abandoned.state = operations.Unsent
				abandoned.failure = fault.New(fault.Internal, "the program stopped before it sent this")
			default:
				continue
			}
			if err := s.move(ctx, tx, &step, nil, abandoned); err != nil {
				return err
			}
		}
		return nil
	})
}

// settle learns what can be learned about an operation, and returns it as it then stands.
func (s settler) settle(ctx context.Context, operation operations.Operation) (_ operations.Operation, err error) {
	if operation.Has(operations.Pending, operations.Sending) {
		if err := s.reapOperation(ctx, operation.ID); err != nil {
			return operation, err
		}
		operation, _, err = operations.Get(ctx, s.session.DB, operation.ID)
		if err != nil {
			return operation, err
		}
	}
	settled, err := s.settleSteps(ctx, operation.Steps)
	if settled && err == nil {
		operation, _, err = operations.Get(ctx, s.session.DB, operation.ID)
	}
	return operation, err
}

// allUnknown lists the unknown steps, those of senders that have died included.
func (s settler) allUnknown(ctx context.Context) ([]operations.Step, error) {
	if err := s.reap(ctx); err != nil {
		return nil, err
	}
	return operations.OpenSteps(ctx, s.session.DB, operations.Unknown)
}
