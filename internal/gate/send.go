package gate

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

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

func unsent(cause error) finding {
	return finding{state: operations.Unsent, failure: fault.From(cause)}
}
