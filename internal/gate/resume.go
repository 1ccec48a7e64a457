package gate

import (
	"context"
	"slices"
	"time"

	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/tools"
)

// resumeWindow is how long a call with allow_duplicate is taken for a retry.
const resumeWindow = 24 * time.Hour

// resume narrows a draft to what an interrupted operation left undone, if any did, and drops the matches
// that have lapsed. It reports nothingLeft for a batch that must not be repeated, even with allow_duplicate.
func (w *write) resume(ctx context.Context, d *draft, found conflicts) (nothingLeft bool, _ error) {
	if d.Batch && d.Refusal == nil {
		// Before any match lapses: a member who was charged and then refunded is still finished.
		interrupted, err := w.resumeBatch(ctx, d, found)
		if err == nil && d.resumes != "" && d.Only != nil {
			err = w.renewRows(d)
		}
		if interrupted || err != nil {
			return d.resumes == "", err
		}
	}
	if err := w.dropLapsed(ctx, d, found); err != nil {
		return false, err
	}
	if d.Batch || d.Refusal != nil || len(found.matches) == 0 {
		return false, nil
	}
	return false, w.resumeSequence(ctx, d, found)
}

func (w *write) resumeSequence(ctx context.Context, d *draft, found conflicts) error {
	first := found.matched()[0]
	if first.State.Open() {
		return nil // The steps behind it depend on it.
	}
	if w.args.AllowDuplicate {
		earlier, exists, err := operations.LastWith(ctx, w.session.DB, w.digest)
		if exists && w.now().Sub(earlier.Created.Time()) <= resumeWindow {
			d.narrow(earlier.ID, d.leftBySameCall(earlier))
		}
		return err
	}
	earlier, exists, err := operations.Get(ctx, w.session.DB, first.Operation)
	if exists && earlier.Tool == w.tool.Name {
		d.narrow(earlier.ID, d.leftByMatch(earlier, found))
	}
	return err
}

// narrow keeps only the steps that an operation left. If it left none, the draft stays whole.
func (d *draft) narrow(operationID string, left []int) {
	if len(left) == 0 {
		return
	}
	var (
		steps []tools.Step
		rows  []operations.Step
		likes []likeness
	)
	for _, i := range left {
		steps = append(steps, d.Steps[i])
		rows = append(rows, d.rows[i])
		likes = append(likes, d.likes[i])
	}
	if d.Only != nil {
		steps = d.Only(left)
	}
	d.Steps = steps
	d.rows = rows
	d.likes = likes
	d.lookBack = 0
	d.resumes = operationID
}

// renewRows makes the rows follow steps that were planned again, whose amounts may differ.
func (w *write) renewRows(d *draft) error {
	for i, step := range d.Steps {
		row, err := w.row(step, d.Resource)
		if err != nil {
			return err
		}
		d.rows[i].Effect = row.Effect
		d.rows[i].Money = row.Money
		d.rows[i].Outcome = row.Outcome
	}
	return nil
}

// leftByMatch lists the draft's steps that the operation which it matches left
// undone, if those and the ones that are done are all that the draft asks for.
func (d *draft) leftByMatch(earlier operations.Operation, found conflicts) []int {
	var left []int
	for i, row := range d.rows {
		if _, done := found.matches[i]; done {
			continue
		}
		at := slices.IndexFunc(earlier.Steps, func(step operations.Step) bool {
			return sameEffect(step, row) && (row.Identity != "" || step.N == i)
		})
		if at < 0 || earlier.Steps[at].State.Open() {
			return nil
		}
		if isUndone(earlier.Steps[at]) {
			left = append(left, i)
		}
	}
	return left
}

// leftBySameCall is leftByMatch for a call with allow_duplicate, whose retry must not redo the finished steps.
func (d *draft) leftBySameCall(earlier operations.Operation) []int {
	undone := slices.DeleteFunc(slices.Clone(earlier.Steps), func(step operations.Step) bool { return !isUndone(step) })
	var left []int
	// From the end, since of two that look alike the first is sent first.
	for i, row := range slices.Backward(d.rows) {
		at := slices.IndexFunc(undone, func(step operations.Step) bool { return sameEffect(step, row) })
		if at >= 0 {
			undone = slices.Delete(undone, at, at+1)
			left = append(left, i)
		}
	}
	if len(left) == len(d.rows) { // Nothing of it was done, so this is an ordinary repeat.
		return nil
	}
	slices.Reverse(left)
	return left
}

func sameEffect(a, b operations.Step) bool { return a.Kind == b.Kind && a.Identity == b.Identity }

// isUndone reports whether a step certainly did not happen.
func isUndone(step operations.Step) bool {
	return step.State == operations.Unsent || step.State == operations.Failed
}
