package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/tools"
)

// execute turns an approved draft into an operation, sends it, and answers from it.
func (c *call) execute(ctx context.Context, d *draft) (*jsontree.Node, error) {
	body, err := c.body(ctx, d.Result)
	if err == nil {
		err = ctx.Err() // A call that was cancelled while it waited must not spend its approval.
	}
	if err != nil {
		return nil, err
	}
	if c.tool.Access == tools.ReadOnly {
		if c.approval.ID == "" {
			return body, nil
		}
		return body, c.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
			return confirm.Spend(ctx, tx, c.approval.ID, "", c.now())
		})
	}
	if d.resumes != "" {
		body.Set("finishes", jsontree.NewString(d.resumes))
		body.Set("message", jsontree.NewString("This sent only the steps that the operation under finishes had left. Any total of what was requested covers both."))
	}
	s, err := c.newSender(d, body)
	if err != nil {
		return nil, err
	}
	if err := c.session.DB.Write(ctx, s.commit); err != nil {
		s.release()
		c.entry.Operation = ""
		return nil, err
	}
	c.logged = true
	c.gate.Reach(Committed)
	finished := make(chan struct{})
	c.gate.sending.Go(func() {
		defer close(finished)
		defer s.release()
		s.sendAll(context.WithoutCancel(ctx))
	})
	var tooLate <-chan time.Time
	if !c.answerBy.IsZero() {
		tooLate = time.After(time.Until(c.answerBy))
	}
	select {
	case <-finished:
	case <-tooLate:
	}
	return c.answer(context.WithoutCancel(ctx), s.operation.ID)
}

func (c *call) newSender(d *draft, result *jsontree.Node) (*sender, error) {
	sealed, err := c.session.Vault.Keys.Seal(result)
	if err != nil {
		return nil, err
	}
	s := &sender{call: c, draft: d, release: func() {}, operation: operations.Operation{
		ID: tools.NewID("op_"), Commerce: c.commerce.Name, Operator: c.operator.Name, Tool: c.tool.Name, Resource: c.entry.Resource,
		Arguments: c.digest, Key: c.key(), Approval: c.approval.ID, Batch: d.Batch, Created: clock.At(c.now()), Result: sealed, Steps: d.rows,
	}}
	for i := range d.rows {
		d.rows[i].Operation, d.rows[i].N = s.operation.ID, i
	}
	if slices.ContainsFunc(d.Steps, isOutward) {
		release, claimed, err := operations.Claim(c.session.Dir, s.operation.ID)
		if !claimed {
			return nil, errors.Join(errors.New("the operation's lock file could not be made"), err)
		}
		s.release = release
	}
	return s, nil
}

func isOutward(step tools.Step) bool {
	_, outward := step.Effect.(tools.Outward)
	return outward
}

// commit is the one transaction between a yes and its consequences. It checks
// everything again, spends the approval, and records the operation, which is
// also what reserves the cap. Leading local steps run here, and the first outward one is marked as being sent.
func (s *sender) commit(ctx context.Context, tx *database.Tx) error {
	if err := s.recheck(ctx, tx); err != nil {
		return err
	}
	if s.approval.ID != "" {
		if err := confirm.Spend(ctx, tx, s.approval.ID, s.operation.ID, s.now()); err != nil {
			return err
		}
	}
	first := slices.IndexFunc(s.draft.Steps, isOutward)
	if first >= 0 {
		s.operation.Steps[first].State = operations.Sending
	}
	if err := operations.Insert(ctx, tx, s.operation); err != nil {
		return err
	}
	s.entry.Operation = s.operation.ID
	if err := s.append(ctx, tx, allowed); err != nil {
		return err
	}
	for i := 0; i < len(s.draft.Steps) && i != first; i++ {
		if err := s.apply(ctx, tx, i); err != nil {
			return err
		}
	}
	return nil
}

func (s *sender) recheck(ctx context.Context, tx *database.Tx) error {
	operator, err := s.stillAllowed(ctx, tx)
	if err != nil {
		return err
	}
	var spent bool
	if _, err := tx.Get(ctx, &spent, "SELECT state = 'spent' FROM approvals WHERE id = ?", s.approval.ID); err != nil {
		return err
	}
	_, keyTaken, err := s.byKey(ctx, tx)
	if err != nil {
		return err
	}
	found, err := s.findConflicts(ctx, tx, s.draft)
	if err != nil {
		return err
	}
	unforeseen := func(step operations.Step) bool { return !slices.ContainsFunc(s.draft.repeats, step.Is) }
	if spent || keyTaken || len(found.blockers) > 0 || slices.ContainsFunc(found.matched(), unforeseen) {
		return errOvertaken
	}
	for _, row := range s.draft.rows {
		for _, lock := range row.Locks.V {
			changed, err := operations.ChangedSince(ctx, tx, lock, s.draft.tick)
			if err != nil {
				return err
			}
			if changed {
				return fault.New(fault.Stale, "another write changed the same thing while this one was being prepared. Look again, and call again without any proof")
			}
		}
	}
	return s.checkCaps(ctx, tx, operator, s.draft.Money())
}
