package gate

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

const (
	// sendTime is as long as Tilopay's own plugin waits. Giving up sooner only turns an answer into a doubt.
	sendTime = 300 * time.Second
	// batchWidth is how many independent steps are in flight at once.
	batchWidth = 4
)

// sender carries out one operation, holding its lock. It outlives its call if need be.
type sender struct {
	*write
	settler   settler
	draft     *draft
	operation operations.Operation
	release   func()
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
	var (
		group    errgroup.Group
		stopped  atomic.Bool
		finished atomic.Int64
	)
	group.SetLimit(s.width())
	for i := range s.operation.Steps {
		group.Go(func() error {
			step := &s.operation.Steps[i]
			if step.State == operations.Done {
				return nil
			}
			err := s.gate.safely(func() error { return s.runStep(ctx, i, stopped.Load()) })
			// After a failure of our own, nothing more is sent. The steps stay open until reap finds the lock free.
			if err != nil || step.State != operations.Done && !s.draft.Batch {
				stopped.Store(true)
			}
			if len(s.operation.Steps) > 1 {
				s.progress(int(finished.Add(1)), len(s.operation.Steps))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		s.gate.Logger.Error("send", "operation", s.operation.ID, "error", s.session.Secrets.Scrub(err.Error()))
	}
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

func (s *sender) runStep(ctx context.Context, i int, stopped bool) error {
	step := &s.operation.Steps[i]
	if stopped {
		return s.settler.conclude(ctx, step, nil, unsent(fault.New(fault.Blocked, "an earlier step did not finish")))
	}
	effect, outward := s.draft.Steps[i].Effect.(tools.Outward)
	var err error
	if step.State == operations.Pending {
		err = s.begin(ctx, i, outward)
	}
	if err == nil && !outward {
		return nil
	}
	if err == nil {
		err = s.session.Log.Checkpoint(ctx)
	}
	if err != nil {
		return s.settler.conclude(ctx, step, nil, unsent(err))
	}
	s.gate.Reach(Checkpointed)
	learned := s.send(ctx, effect)
	s.gate.Reach(ReadBack)
	if err := s.settler.conclude(ctx, step, effect, learned); err != nil {
		return err
	}
	s.gate.Reach(Recorded)
	s.tryCheckpoint(ctx)
	return nil
}

// begin runs a local step, or marks an outward one as being sent.
func (s *sender) begin(ctx context.Context, i int, outward bool) error {
	before := s.operation.Steps[i]
	err := s.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		if _, err := s.stillAllowed(ctx, tx); err != nil {
			return err
		}
		if !outward {
			return s.apply(ctx, tx, i)
		}
		open, err := operations.OpenSteps(ctx, tx, operations.Unknown)
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(open, func(other operations.Step) bool { return blocks(other, before) }); at >= 0 {
			return blocked(open[at])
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
	sendCtx, cancel := context.WithTimeout(ctx, sendTime)
	defer cancel()
	var receipt tools.Receipt
	err := s.gate.safely(func() (err error) {
		receipt, err = effect.Send(sendCtx, s.wire(s.envFor(s.input)))
		return err
	})
	s.gate.Reach(Sent)
	if err == nil {
		seen, err := s.settler.observe(ctx, effect, &receipt)
		if err != nil {
			seen.State = json.RawMessage(`{"unavailable":"it was done, but could not be read back just now"}`)
		}
		return finding{state: operations.Done, receipt: receipt, observed: seen.State, summary: seen.Summary}
	}
	switch failure := fault.From(err); failure.Fate {
	case fault.Unsent:
		return unsent(failure)
	case fault.Refused:
		return finding{state: operations.Failed, receipt: tools.Receipt{Evidence: receipt.Evidence}, failure: failure}
	default:
		return s.settler.judge(ctx, effect, failure)
	}
}

func unsent(cause error) finding {
	return finding{state: operations.Unsent, failure: fault.From(cause)}
}
