package gate

import (
	"context"
	"slices"
	"time"

	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/tools"
)

// resume narrows a draft that matches earlier steps to those that an interrupted operation left undone, if there is one.
func (c *call) resume(ctx context.Context, d *draft, found conflicts) error {
	if d.Refusal != nil {
		return nil
	}
	undone := c.undoneOfMatch
	if c.args.AllowDuplicate {
		undone = c.undoneOfSameCall
	}
	id, left, err := undone(ctx, d, found)
	if err != nil || len(left) == 0 {
		return err
	}
	var (
		steps []tools.Step
		rows  []operations.Step
	)
	for _, i := range left {
		steps, rows = append(steps, d.Steps[i]), append(rows, d.rows[i])
	}
	d.Steps, d.rows, d.resumes = steps, rows, id
	return nil
}

// undoneOfMatch lists the draft's steps that the operation which it matches left
// undone, if those and the ones that are done are all that the draft asks for.
func (c *call) undoneOfMatch(ctx context.Context, d *draft, found conflicts) (id string, left []int, err error) {
	newest := found.matched()[0]
	earlier, _, err := operations.Get(ctx, c.session.DB, newest.Operation)
	if err != nil || newest.State.Open() || earlier.Tool != c.tool.Name {
		return "", nil, err
	}
	for i, row := range d.rows {
		if _, done := found.matches[i]; done {
			continue
		}
		at := slices.IndexFunc(earlier.Steps, func(step operations.Step) bool {
			return step.Kind == row.Kind && step.Identity == row.Identity && (row.Identity != "" || step.N == i)
		})
		switch {
		case at < 0, earlier.Steps[at].State.Open():
			return "", nil, nil
		case d.offersAgain(earlier.Steps[at]):
			left = append(left, i)
		}
	}
	return earlier.ID, left, nil
}

// undoneOfSameCall is undoneOfMatch for a call with allow_duplicate. A batch needs that for two members
// that look alike, and its retry must not take it as leave to charge the finished members again.
func (c *call) undoneOfSameCall(ctx context.Context, d *draft, _ conflicts) (id string, left []int, err error) {
	earlier, _, err := operations.LastWith(ctx, c.session.DB, c.digest)
	if err != nil || c.now().Sub(earlier.Created.Time()) > 24*time.Hour { // Last month's leftovers are not this batch's.
		return "", nil, err
	}
	// From the end, since of two that look alike the first is sent first.
	undone := slices.DeleteFunc(earlier.Steps, func(step operations.Step) bool { return !d.offersAgain(step) })
	for i, row := range slices.Backward(d.rows) {
		if at := slices.IndexFunc(undone, func(step operations.Step) bool { return step.Kind == row.Kind && step.Identity == row.Identity }); at >= 0 {
			undone, left = slices.Delete(undone, at, at+1), append(left, i)
		}
	}
	if len(left) == len(d.rows) { // Nothing of it was done, so this is an ordinary repeat.
		return "", nil, nil
	}
	slices.Reverse(left)
	return earlier.ID, left, nil
}

// offersAgain leaves out a batch member that was turned down, which is not tried again in passing.
func (d *draft) offersAgain(step operations.Step) bool {
	return step.State == operations.Unsent || step.State == operations.Failed && !d.Batch
}
