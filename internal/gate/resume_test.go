package gate

import (
	"slices"
	"strings"
	"testing"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/tools"
)

// stepsOf reads steps written as "identity:state identity:state".
func stepsOf(text string) []operations.Step {
	var steps []operations.Step
	for n, field := range strings.Fields(text) {
		identity, state, _ := strings.Cut(field, ":")
		steps = append(steps, operations.Step{N: n, Kind: "charge", Identity: identity, State: operations.State(state)})
	}
	return steps
}

func draftOf(text string, batch bool) *draft {
	rows := stepsOf(text)
	return &draft{Plan: &tools.Plan{Batch: batch, Steps: make([]tools.Step, len(rows))}, rows: rows}
}

// matchesIn finds what findConflicts would: the steps with the same identity that are done or open.
func matchesIn(earlier operations.Operation, d *draft) conflicts {
	found := conflicts{matches: map[int]operations.Step{}}
	for i, row := range d.rows {
		for _, step := range earlier.Steps {
			stands := step.State == operations.Done || step.State.Open()
			if stands && row.Identity != "" && step.Identity == row.Identity {
				found.matches[i] = step
			}
		}
	}
	return found
}

func TestARetryIsOfferedWhatWasLeftUndone(t *testing.T) {
	for name, c := range map[string]struct {
		earlier, asked string
		batch          bool
		want           []int
	}{
		"the unsent members":          {"ana:done luis:unsent eva:unsent", "ana luis eva", true, []int{1, 2}},
		"in any order":                {"ana:done luis:unsent", "luis ana", true, []int{0}},
		"not a declined member":       {"ana:done luis:failed eva:unsent", "ana luis eva", true, []int{2}},
		"not one in doubt":            {"ana:done luis:unknown eva:unsent", "ana luis eva", true, []int{2}},
		"nothing of a finished write": {"ana:done luis:done", "ana luis", true, nil},
		"nothing of a different one":  {"ana:done luis:unsent", "ana luis eva", true, nil},
		"a sequence's failed step":    {"hold:done release:failed", "hold release", false, []int{1}},
		"a step with no identity":     {":done link:done :unsent", ": link :", false, []int{2}},
		"nothing behind a doubt":      {"link:done :unknown :unsent", "link : :", false, nil},
	} {
		earlier := operations.Operation{Steps: stepsOf(c.earlier)}
		d := draftOf(c.asked, c.batch)
		if got := d.leftByMatch(earlier, matchesIn(earlier, d)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestARetryWithAllowDuplicateIsOfferedOnlyTheRest(t *testing.T) {
	for name, c := range map[string]struct {
		earlier, asked string
		want           []int
	}{
		"the second of two alike":  {"ana:done ana:unsent luis:unsent", "ana ana luis", []int{1, 2}},
		"a finished write repeats": {"ana:done luis:done", "ana luis", nil},
		"an unsent write repeats":  {"ana:unsent luis:unsent", "ana luis", nil},
	} {
		got := draftOf(c.asked, true).leftBySameCall(operations.Operation{Steps: stepsOf(c.earlier)})
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestNarrowingKeepsStepsAndRowsTogether(t *testing.T) {
	d := draftOf("ana luis eva", true)
	for i, row := range d.rows {
		d.Steps[i].Who = row.Identity
	}
	d.narrow("op_1", nil)
	if len(d.rows) != 3 || d.resumes != "" {
		t.Fatalf("with nothing left: got %d rows, resuming %q", len(d.rows), d.resumes)
	}
	d.narrow("op_1", []int{2})
	if len(d.Steps) != 1 || d.Steps[0].Who != "eva" || d.rows[0].Identity != "eva" || d.resumes != "op_1" {
		t.Errorf("got %+v, resuming %q", d.Steps, d.resumes)
	}
}

func TestWhatAnOpenStepBlocks(t *testing.T) {
	step := func(state operations.State, amount money.Amount, identity, lock string) operations.Step {
		s := operations.Step{State: state, Money: money.Money{Amount: amount}, Identity: identity}
		s.Locks.V = []string{lock}
		return s
	}
	doubt := step(operations.Unknown, 100, "refund", "order 1")
	sending := step(operations.Sending, 100, "refund", "order 1")
	for name, c := range map[string]struct {
		open, row operations.Step
		want      bool
	}{
		"money on a doubt's lock":   {doubt, step("", 50, "capture", "order 1"), true},
		"the same money elsewhere":  {doubt, step("", 100, "refund", "order 2"), true},
		"other money elsewhere":     {doubt, step("", 50, "capture", "order 2"), false},
		"an edit on a doubt's lock": {doubt, step("", 0, "edit", "order 1"), false},
		"an edit while it is sent":  {sending, step("", 0, "edit", "order 1"), true},
	} {
		if got := blocks(c.open, c.row); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
