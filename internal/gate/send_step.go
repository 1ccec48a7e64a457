package gate

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/tilopay/pace"
	"tilopay-mcp/tools"
)

// runStep takes a step to its outcome. It leaves it pending only if the sender has stopped.
func (s *sender) runStep(ctx context.Context, i int) error {
	step := &s.operation.Steps[i]
	effect, outward := s.draft.Steps[i].Effect.(tools.Outward)
	if !outward {
		if err := s.begin(ctx, i); err != nil {
			return s.settler.conclude(ctx, step, nil, unsent(err))
		}
		return nil
	}
	learned := s.try(ctx, i, effect)
	for tries := 1; learned.state == operations.Pending; tries++ {
		// Back on record as waiting, so that a crash meanwhile leaves no doubt.
		if err := s.settler.conclude(ctx, step, nil, learned); err != nil {
			return err
		}
		learned = s.outwait(ctx, effect, learned.failure, tries)
		if learned.state != operations.Pending {
			break
		}
		if s.stopped.Load() != nil {
			return nil
		}
		learned = s.try(ctx, i, effect)
	}
	if err := s.settler.conclude(ctx, step, effect, learned); err != nil {
		return err
	}
	s.gate.Reach(Recorded)
	s.tryCheckpoint(ctx)
	return nil
}

// try puts a step on record as being sent, and sends it. It is Pending again if Tilopay has no room for it yet.
func (s *sender) try(ctx context.Context, i int, effect tools.Outward) finding {
	if s.operation.Steps[i].State == operations.Pending {
		if err := s.begin(ctx, i); err != nil {
			return unsent(err)
		}
	}
	if err := s.session.Log.Checkpoint(ctx); err != nil {
		return unsent(err)
	}
	s.gate.Reach(Checkpointed)
	learned := s.send(ctx, effect)
	s.gate.Reach(ReadBack)
	return learned
}

// outwait waits for as long as Tilopay's limit asks. The step is still Pending if it should be tried again.
func (s *sender) outwait(ctx context.Context, effect tools.Outward, refusal *fault.Error, tries int) finding {
	tooLong := !s.preapproved && time.Duration(refusal.RetryAfter)*time.Second > longestWait
	if tooLong || tries == mostTries || !pace.Outwait(ctx, refusal) {
		s.stop(refusal)
		return unsent(refusal)
	}
	if refusal.Fate == fault.Unsent {
		return finding{state: operations.Pending}
	}
	// A 429 means "not done", but one from a proxy may follow a request that got through.
	seen, err := s.settler.observe(ctx, effect, nil, patientLook)
	if err != nil {
		return unsent(fault.New(fault.ProviderError,
			"Tilopay turned it away for now, and then could not be read (%v)", err))
	}
	if seen.Done != nil || seen.Failed != nil && seen.Evidence != "" {
		return inferred(seen, nil)
	}
	return finding{state: operations.Pending}
}

// begin runs a local step, or marks an outward one as being sent.
func (s *sender) begin(ctx context.Context, i int) error {
	before := s.operation.Steps[i]
	err := s.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		if _, err := s.stillAllowed(ctx, tx); err != nil {
			return err
		}
		if !isOutward(s.draft.Steps[i]) {
			return s.apply(ctx, tx, i)
		}
		open, err := operations.OpenSteps(ctx, tx, operations.Unknown)
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(open, func(other operations.Step) bool { return blocks(other, before) }); at >= 0 {
			return s.blocked(open[at])
		}
		return s.settler.move(ctx, tx, &s.operation.Steps[i], nil, finding{state: operations.Sending})
	})
	if err != nil {
		s.operation.Steps[i] = before
	}
	return err
}

func (s *sender) apply(ctx context.Context, tx *database.Tx, i int) error {
	observed, err := s.draft.Steps[i].Effect.(tools.Local).Apply(ctx, s.tx(tx))
	if err != nil {
		return err
	}
	applied := finding{state: operations.Done, observed: observed}
	if state, ok := observed.(tools.Summarised); ok {
		applied.summary = state.AuditSummary()
	}
	return s.settler.move(ctx, tx, &s.operation.Steps[i], nil, applied)
}

// send sends an effect, once, and looks at what became of it.
func (s *sender) send(ctx context.Context, effect tools.Outward) finding {
	sendCtx, cancel := clock.WithTimeout(ctx, sendTime)
	defer cancel()
	var receipt tools.Receipt
	err := s.gate.safely(func() (err error) {
		receipt, err = effect.Send(sendCtx, s.wire(s.envFor(s.input)))
		return err
	})
	s.gate.Reach(Sent)
	if err == nil {
		return s.readBack(ctx, effect, receipt)
	}
	failure := fault.From(err)
	if failure.Outage {
		cause := fault.New(fault.ProviderError, "not sent, since Tilopay was failing: %s", failure.Message)
		cause.RetryAfter = failure.RetryAfter
		s.stop(cause)
	}
	switch {
	case failure.Fate == fault.InDoubt:
		return s.settler.judge(ctx, effect, failure)
	case failure.Code == fault.RateLimited:
		return finding{state: operations.Pending, failure: failure}
	case failure.Fate == fault.Refused:
		return finding{state: operations.Failed, receipt: tools.Receipt{Evidence: receipt.Evidence}, failure: failure}
	}
	return unsent(failure)
}

// readBack looks at what a write that succeeded has left.
func (s *sender) readBack(ctx context.Context, effect tools.Outward, receipt tools.Receipt) finding {
	done := finding{state: operations.Done, receipt: receipt}
	seen := receipt.ReadBack
	if seen == nil {
		limit := quickLook
		if len(s.operation.Steps) > 1 {
			limit = patientLook // The next step has to wait for the same allowance anyway.
		}
		observed, err := s.settler.observe(ctx, effect, &receipt, limit)
		if err != nil {
			observed.State = json.RawMessage(`{"unavailable":"it was done, but could not be read back just now"}`)
		}
		seen = &observed
	}
	done.observed = seen.State
	done.summary = seen.Summary
	return done
}
