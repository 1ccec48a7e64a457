package gate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/tools"
)

// resumeWindow is how long a call with allow_duplicate is taken for a retry.
// Last month's leftovers are not this batch's.
const resumeWindow = 24 * time.Hour

// resume narrows a draft that matches earlier steps to those that an interrupted operation left undone, if any did.
func (w *write) resume(ctx context.Context, d *draft, found conflicts) error {
	if d.Refusal != nil {
		return nil
	}
	if w.args.AllowDuplicate {
		earlier, exists, err := operations.LastWith(ctx, w.session.DB, w.digest)
		if exists && w.now().Sub(earlier.Created.Time()) <= resumeWindow {
			d.narrow(earlier.ID, d.leftBySameCall(earlier))
		}
		return err
	}
	// A batch's members are independent, so one whose outcome is unknown does not hold up those that were never sent.
	holdsUp := func(step operations.Step) bool {
		return step.State.Open() && (!d.Batch || step.State != operations.Unknown)
	}
	matched := found.matched()
	if slices.ContainsFunc(matched, holdsUp) {
		return nil
	}
	newest := slices.MaxFunc(matched, func(a, b operations.Step) int { return cmp.Compare(a.Created, b.Created) })
	earlier, exists, err := operations.Get(ctx, w.session.DB, newest.Operation)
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
	)
	for _, i := range left {
		steps = append(steps, d.Steps[i])
		rows = append(rows, d.rows[i])
	}
	d.Steps = steps
	d.rows = rows
	d.resumes = operationID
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
		if d.offersAgain(earlier.Steps[at]) {
			left = append(left, i)
		}
	}
	return left
}

// leftBySameCall is leftByMatch for a call with allow_duplicate. A batch needs that for two members
// that look alike, and its retry must not take it as leave to charge the finished members again.
func (d *draft) leftBySameCall(earlier operations.Operation) []int {
	undone := slices.DeleteFunc(slices.Clone(earlier.Steps), func(step operations.Step) bool {
		return !d.offersAgain(step)
	})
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

// offersAgain leaves out a batch member that was turned down, which is not tried again in passing.
func (d *draft) offersAgain(step operations.Step) bool {
	return step.State == operations.Unsent || step.State == operations.Failed && !d.Batch
}
