package gate

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/tools"
)

// conflicts are the earlier steps that stand in a draft's way.
type conflicts struct {
	// matches holds, by the draft's step, an earlier one with the same effect.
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
	sharesLock := slices.ContainsFunc(open.Locks.V, func(lock string) bool { return slices.Contains(row.Locks.V, lock) })
	return sharesLock && (movesMoney || open.State != operations.Unknown)
}

// findConflicts runs before approval, and again in the transaction that commits.
func (w *write) findConflicts(ctx context.Context, db database.Reader, d *draft) (conflicts, error) {
	found := conflicts{matches: map[int]operations.Step{}}
	open, err := operations.OpenSteps(ctx, db)
	if err != nil {
		return found, err
	}
	for i, row := range d.rows {
		for _, step := range open {
			if row.Identity != "" && step.Identity == row.Identity {
				found.matches[i] = step
			}
			if blocks(step, row) && !slices.ContainsFunc(found.blockers, step.Is) {
				found.blockers = append(found.blockers, step)
			}
		}
		if _, isOpen := found.matches[i]; isOpen || row.Identity == "" {
			continue
		}
		step, done, err := operations.LastDone(ctx, db, row.Identity, w.now())
		if err != nil {
			return found, err
		}
		if done && !slices.ContainsFunc(d.lapsed, step.Is) {
			found.matches[i] = step
		}
	}
	return found, nil
}

// currentConflicts is findConflicts after asking Tilopay about each of them.
func (w *write) currentConflicts(ctx context.Context, d *draft) (conflicts, error) {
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
	return found, w.dropLapsed(ctx, d, found)
}

// dropLapsed forgets the matches whose work has been undone or used up, such as a link that was paid.
func (w *write) dropLapsed(ctx context.Context, d *draft, found conflicts) error {
	for i, step := range found.matches {
		if step.State != operations.Done {
			continue
		}
		effect, outcome, err := settler{w.caller}.unseal(step)
		if err != nil {
			return err
		}
		if i < len(d.Steps) && effect == nil {
			effect = d.Steps[i].Effect // Only outward effects are read back from storage.
		}
		perishable, ok := effect.(tools.Perishable)
		if !ok {
			continue
		}
		receipt := tools.Receipt{Result: outcome.Result, Evidence: step.Evidence}
		stands, err := perishable.Stands(ctx, w.envFor(w.input), receipt)
		if err != nil {
			return err
		}
		if !stands {
			d.lapsed = append(d.lapsed, step)
			delete(found.matches, i)
		}
	}
	return nil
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
	if len(found.matches) > 0 {
		if err := w.resume(ctx, d, found); err != nil {
			return 0, err
		}
		if w.args.AllowDuplicate {
			d.repeats = slices.DeleteFunc(found.matched(), func(step operations.Step) bool { return !d.does(step) })
		} else if d.resumes == "" {
			return isDuplicate, nil
		}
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

func blocked(by operations.Step) error {
	if by.State != operations.Unknown {
		return fault.New(fault.Blocked, "the operation %s is changing the same thing right now. "+
			"Check it with tilopay_get_operation, then try again", by.Operation)
	}
	return fault.New(fault.Blocked, "the outcome of the operation %s, on the same thing, is still unknown. "+
		"Check it with tilopay_get_operation; "+
		"if it stays unknown, the owner settles it with `tilopay-mcp operations resolve %[1]s`", by.Operation)
}
