package gate

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay/pace"
	"tilopay-mcp/tools"
)

const (
	// sendTime is as long as Tilopay's own plugin waits. Giving up sooner only turns an answer into a doubt.
	sendTime = 300 * time.Second
	// batchWidth is how many independent steps are in flight at once.
	batchWidth = 4
	// mostDoubts is how many unknown outcomes stop a batch.
	mostDoubts = 3
	// A step is left unsent once it has been turned away mostTries times.
	mostTries = 60
	// longestWait is the most that a called write waits at a time. By then the person may have changed their mind.
	longestWait = 15 * time.Minute
)

// sender carries out one operation, holding its lock. It outlives its call if need be.
type sender struct {
	*write
	settler   settler
	draft     *draft
	operation operations.Operation
	release   func()

	// stopped is why no more steps are sent, or nil.
	stopped atomic.Pointer[fault.Error]
	doubts  atomic.Int64
}

// stillAllowed reads the operator again, so that a change to their access bites at once.
func (s *sender) stillAllowed(ctx context.Context, tx *database.Tx) (operators.Operator, error) {
	operator, err := active(ctx, tx, s.operator.Name)
	if err != nil {
		return operator, err
	}
	commerce, err := operator.Choose(ctx, tx, s.commerce.Name)
	if err == nil && commerce != s.commerce {
		err = fault.New(fault.Stale, "the commerce's credentials have just changed; call again")
	}
	return operator, errors.Join(err, s.gate.permit(operator, s.tool), s.gate.permitPlan(operator, s.draft.Plan))
}

func (s *sender) sendAll(ctx context.Context) {
	if s.draft.Batch && len(s.operation.Steps) > 1 {
		ctx = pace.With(ctx, pace.LookUp) // It may take minutes, in which a person's calls must get through.
	}
	var (
		group    errgroup.Group
		finished atomic.Int64
	)
	group.SetLimit(s.width())
	for i := range s.operation.Steps {
		if _, closing := s.draft.Steps[i].Effect.(tools.Closing); closing {
			_ = group.Wait() // The next Wait returns the same error.
		}
		group.Go(func() error {
			step := &s.operation.Steps[i]
			if step.State == operations.Done || step.State == operations.Pending && s.stopped.Load() != nil {
				return nil
			}
			err := s.gate.safely(func() error { return s.runStep(ctx, i) })
			s.stopAfter(*step, err)
			if len(s.operation.Steps) > 1 {
				s.progress(int(finished.Add(1)), len(s.operation.Steps))
			}
			return err
		})
	}
	// A step whose outcome could not be recorded stays open, until reap finds the lock free.
	err := errors.Join(group.Wait(), s.leaveRestUnsent(ctx))
	if err != nil {
		s.gate.Logger.Error("send", "operation", s.operation.ID, "error", s.session.Secrets.Scrub(err.Error()))
	}
}

// stop keeps any further step from being sent. The first cause is the one that they report.
func (s *sender) stop(cause *fault.Error) { s.stopped.CompareAndSwap(nil, cause) }

// stopAfter decides whether the way a step ended is a reason to send no more.
func (s *sender) stopAfter(step operations.Step, err error) {
	if err != nil || step.State != operations.Done && !s.draft.Batch {
		s.stop(fault.New(fault.Blocked, "an earlier step did not finish"))
	}
	if step.State == operations.Unknown && s.doubts.Add(1) == mostDoubts {
		s.stop(fault.New(fault.ProviderError, "not sent, since Tilopay gave no clear answer to %d others", mostDoubts))
	}
}

func (s *sender) leaveRestUnsent(ctx context.Context) error {
	if !s.operation.Has(operations.Pending) {
		return nil
	}
	return s.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		for _, step := range s.operation.Steps {
			if step.State != operations.Pending {
				continue
			}
			if err := s.settler.move(ctx, tx, &step, nil, unsent(s.stopped.Load())); err != nil {
				return err
			}
		}
		return nil
	})
}

// width is 1 unless the steps are independent and share no lock.
func (s *sender) width() int {
	seen := map[string]bool{}
	for _, step := range s.operation.Steps {
		for _, lock := range step.Locks.V {
			if seen[lock] {
				return 1
			}
			seen[lock] = true
		}
	}
	if !s.draft.Batch {
		return 1
	}
	return batchWidth
}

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

func unsent(cause error) finding {
	return finding{state: operations.Unsent, failure: fault.From(cause)}
}
