package gate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/tools"
)

// conflicts are the earlier steps that stand in a draft's way.
type conflicts struct {
	history
	// matches holds, by the draft's step, an earlier one that did the same thing, or may have.
	matches map[int]operations.Step
	// blockers are open steps on the same locks.
	blockers []operations.Step
}

// matched lists the matches: open steps first, and then the newest.
func (found conflicts) matched() []operations.Step {
	return slices.SortedFunc(maps.Values(found.matches), func(a, b operations.Step) int {
		switch {
		case a.State.Open() && !b.State.Open():
			return -1
		case b.State.Open() && !a.State.Open():
			return 1
		}
		return cmp.Or(cmp.Compare(b.Created, a.Created), cmp.Compare(a.N, b.N))
	})
}

// blocks reports whether an open step holds row back. Money waits for an unknown
// outcome on its locks; anything else waits only while something is being sent.
func blocks(open, row operations.Step) bool {
	movesMoney := row.Amount > 0
	if movesMoney && row.Identity != "" && open.Identity == row.Identity {
		return true
	}
	sharesLock := slices.ContainsFunc(open.Locks.V, func(lock string) bool {
		return slices.Contains(row.Locks.V, lock)
	})
	return sharesLock && (movesMoney || open.State != operations.Unknown)
}

// findConflicts runs before approval, and again in the transaction that commits.
func (w *write) findConflicts(ctx context.Context, db database.Reader, d *draft) (conflicts, error) {
	found := conflicts{matches: map[int]operations.Step{}}
	open, err := operations.OpenSteps(ctx, db)
	if err != nil {
		return found, err
	}
	for _, step := range open {
		if d.waitsFor(step) {
			found.blockers = append(found.blockers, step)
		}
	}
	found.history, err = w.findHistory(ctx, db, d)
	for i, attempts := range found.same {
		if step, exists := d.standing(attempts); exists {
			found.matches[i] = step
		}
	}
	return found, err
}

// standing picks an open attempt, or else the newest that is done and has not lapsed.
func (d *draft) standing(attempts []operations.Attempt) (operations.Step, bool) {
	for _, attempt := range attempts {
		if attempt.State.Open() {
			return attempt.Step, true
		}
	}
	for _, attempt := range attempts {
		if attempt.State == operations.Done && !slices.ContainsFunc(d.lapsed, attempt.Is) {
			return attempt.Step, true
		}
	}
	return operations.Step{}, false
}

// currentConflicts is findConflicts after asking Tilopay about each of them.
func (w *write) currentConflicts(ctx context.Context, d *draft) (conflicts, error) {
	if err := w.rememberInterruption(ctx, d); err != nil {
		return conflicts{}, err
	}
	found, err := w.findConflicts(ctx, w.session.DB, d)
	if err != nil {
		return found, err
	}
	settled, err := settler{w.caller}.settleSteps(ctx, slices.Concat(found.matched(), found.blockers))
	if err != nil {
		return found, err
	}
	if settled {
		return found, errOvertaken // A settled outcome changes the facts, so the plan is made again.
	}
	d.similar = found.similar
	return found, nil
}

// dropLapsed forgets the matches whose work has been undone or used up, such as a link that was paid.
// A batch is a duplicate as long as any member stands, so its other members cost no look.
func (w *write) dropLapsed(ctx context.Context, d *draft, found conflicts) error {
	before := maps.Clone(found.matches)
	for i := range d.rows {
		step, exists := found.matches[i]
		for exists && step.State == operations.Done {
			stands, err := w.stands(ctx, d, i, step)
			if err != nil {
				return err
			}
			if stands && d.Batch {
				d.lapsed = nil
				maps.Copy(found.matches, before)
				return nil
			}
			if stands {
				break
			}
			d.lapsed = append(d.lapsed, step)
			step, exists = d.standing(found.same[i])
			found.matches[i] = step
		}
		if !exists {
			delete(found.matches, i)
		}
	}
	return nil
}

// stands reports whether what an earlier step did, which the draft's step i repeats, has not been undone.
func (w *write) stands(ctx context.Context, d *draft, i int, earlier operations.Step) (bool, error) {
	effect, outcome, err := settler{w.caller}.unseal(earlier)
	if err != nil {
		return false, err
	}
	if i < len(d.Steps) && effect == nil {
		effect = d.Steps[i].Effect // Only outward effects are read back from storage.
	}
	perishable, ok := effect.(tools.Perishable)
	if !ok {
		return true, nil
	}
	return perishable.Stands(ctx, w.envFor(w.input), tools.Receipt{Result: outcome.Result, Evidence: earlier.Evidence})
}

// verdict is what earlier writes mean for a draft.
type verdict int

const (
	// isClear lets it go on: it is new, or finishes an earlier write, or repeats one on purpose.
	isClear verdict = iota
	// isDuplicate answers it with an earlier write's result.
	isDuplicate
	// isBlocked makes it wait for an open step.
	isBlocked
)

// weigh decides what the conflicts mean. It narrows a draft that finishes an
// interrupted write, and notes what one with allow_duplicate repeats.
func (w *write) weigh(ctx context.Context, d *draft, found conflicts) (verdict, error) {
	nothingLeft, err := w.resume(ctx, d, found)
	if err != nil {
		return 0, err
	}
	isRepeat := len(found.matches) > 0 && d.resumes == ""
	if isRepeat && (nothingLeft || !w.args.AllowDuplicate) {
		return isDuplicate, nil
	}
	for _, step := range d.Steps {
		if d.Refusal == nil {
			d.Refusal = step.Refusal
		}
	}
	if w.args.AllowDuplicate {
		d.repeats = slices.DeleteFunc(found.matched(), func(step operations.Step) bool { return !d.does(step) })
	}
	if slices.ContainsFunc(found.blockers, d.waitsFor) {
		return isBlocked, nil
	}
	return isClear, nil
}

// waitsFor reports whether an open step holds back any of the draft's.
func (d *draft) waitsFor(open operations.Step) bool {
	return slices.ContainsFunc(d.rows, func(row operations.Step) bool { return blocks(open, row) })
}

// does reports whether the draft has the same effect as an earlier step.
func (d *draft) does(earlier operations.Step) bool {
	return slices.ContainsFunc(d.rows, func(row operations.Step) bool { return row.Identity == earlier.Identity })
}

func (c *caller) blocked(by operations.Step) error {
	follower := c.gate.Registry.WriteFollower()
	where := c.whereToCheck(by.Commerce)
	if by.State != operations.Unknown {
		return fault.New(fault.Blocked, "the operation %s is changing the same thing right now. "+
			"Check it with %s, then try again.%s", by.Operation, follower, where)
	}
	return fault.New(fault.Blocked, "the outcome of the operation %s, on the same thing, is still unknown. "+
		"Check it with %s; if it stays unknown, the owner settles it with `tilopay-mcp operations resolve %[1]s`.%[3]s",
		by.Operation, follower, where)
}

// whereToCheck is the advice on an operation that was made through another name of the same Tilopay account.
func (c *caller) whereToCheck(commerce string) string {
	switch {
	case commerce == c.commerce.Name:
		return ""
	case !c.operator.MayUse(commerce):
		return " It was made through a commerce that this operator cannot use, so only the owner can check it."
	}
	return fmt.Sprintf(" It was made through another commerce, so check it with commerce: %q.", commerce)
}
