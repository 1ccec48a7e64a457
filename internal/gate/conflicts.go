package gate

import (
	"context"
	"fmt"
	"slices"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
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

func (found conflicts) matched() []operations.Step {
	var steps []operations.Step
	for _, step := range found.matches {
		steps = append(steps, step)
	}
	// Open steps first and then the newest, for whoever answers from the first.
	slices.SortFunc(steps, func(a, b operations.Step) int {
		switch {
		case a.State.Open() != b.State.Open() && a.State.Open():
			return -1
		case a.State.Open() != b.State.Open():
			return 1
		case a.Created != b.Created:
			return int(b.Created - a.Created)
		}
		return a.N - b.N
	})
	return steps
}

// blocks reports whether an open step holds row back. Money waits for an unknown
// outcome on its locks; anything else waits only while something is being sent.
func blocks(open, row operations.Step) bool {
	shared := slices.ContainsFunc(open.Locks.V, func(lock string) bool { return slices.Contains(row.Locks.V, lock) })
	sameMoney := row.Amount > 0 && row.Identity != "" && open.Identity == row.Identity
	return sameMoney || shared && (row.Amount > 0 || open.State != operations.Unknown)
}

// findConflicts runs before approval, and again in the transaction that commits.
func (c *call) findConflicts(ctx context.Context, db database.Reader, d *draft) (conflicts, error) {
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
		step, done, err := operations.LastDone(ctx, db, row.Identity, c.now())
		if err != nil {
			return found, err
		}
		if done && !slices.ContainsFunc(d.lapsed, step.Is) {
			found.matches[i] = step
		}
	}
	return found, nil
}

// checkConflicts answers a write that has been made already, refuses one that
// cannot go ahead, and returns neither for one that can.
func (c *call) checkConflicts(ctx context.Context, d *draft) (*jsontree.Node, error) {
	found, err := c.findConflicts(ctx, c.session.DB, d)
	if err != nil {
		return nil, err
	}
	// A settled outcome changes the facts, so the plan is made again.
	settled, err := c.settleSteps(ctx, slices.Concat(found.matched(), found.blockers))
	if err != nil {
		return nil, err
	}
	if settled {
		return nil, errOvertaken
	}
	if err := c.dropLapsed(ctx, d, found); err != nil {
		return nil, err
	}
	if len(found.matches) > 0 {
		if err := c.resume(ctx, d, found); err != nil {
			return nil, err
		}
		if c.args.AllowDuplicate {
			d.repeats = slices.DeleteFunc(found.matched(), func(step operations.Step) bool {
				return !slices.ContainsFunc(d.rows, func(row operations.Step) bool { return row.Identity == step.Identity })
			})
		} else if d.resumes == "" {
			return c.answerDuplicate(ctx, d, found)
		}
	}
	if len(found.blockers) > 0 {
		return nil, blocked(found.blockers[0])
	}
	return nil, d.Refusal
}

func blocked(by operations.Step) error {
	if by.State != operations.Unknown {
		return fault.New(fault.Blocked, "the operation %s is changing the same thing right now. Check it with tilopay_get_operation, then try again", by.Operation)
	}
	return fault.New(fault.Blocked, "the outcome of the operation %s, on the same thing, is still unknown. Check it with tilopay_get_operation; "+
		"if it stays unknown, the owner settles it with `tilopay-mcp operations resolve %[1]s`", by.Operation)
}

// dropLapsed forgets the matches whose work has been undone or used up, such as a link that was paid.
func (c *call) dropLapsed(ctx context.Context, d *draft, found conflicts) error {
	for i, step := range found.matches {
		if step.State != operations.Done {
			continue
		}
		effect, outcome, err := c.unseal(step)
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
		stands, err := perishable.Stands(ctx, c.env(), tools.Receipt{Result: outcome.Result, Evidence: step.Evidence})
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

func (c *call) answerDuplicate(ctx context.Context, d *draft, found conflicts) (*jsontree.Node, error) {
	body, err := c.answerFrom(ctx, found.matched()[0].Operation, duplicate)
	if err != nil || len(found.matches) == len(d.rows) || len(d.Steps) == 0 || !d.Batch {
		return body, err
	}
	rest := &jsontree.Node{Kind: jsontree.Array}
	for i, step := range d.Steps {
		if _, matched := found.matches[i]; !matched {
			rest.Children = append(rest.Children, jsontree.NewString(line(step).In(c.settings.Language)))
		}
	}
	body.Set("not_sent", rest)
	body.Set("message", jsontree.NewString(fmt.Sprintf("Nothing was sent by this call: %d of its %d items repeat an earlier write, whose result this is. "+
		"Ask for those under not_sent in a call of their own.", len(found.matches), len(d.rows))))
	return body, nil
}
