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
	likes := make([]likeness, len(rows))
	return &draft{Plan: &tools.Plan{Batch: batch, Steps: make([]tools.Step, len(rows))}, rows: rows, likes: likes}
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
		want           []int
	}{
		"nothing of a finished write": {"link:done mail:done", "link mail", nil},
		"nothing of a different one":  {"link:done mail:unsent", "link mail chat", nil},
		"a sequence's failed step":    {"hold:done release:failed", "hold release", []int{1}},
		"a step with no identity":     {":done link:done :unsent", ": link :", []int{2}},
		"nothing behind a doubt":      {"link:done :unknown :unsent", "link : :", nil},
	} {
		earlier := operations.Operation{Steps: stepsOf(c.earlier)}
		d := draftOf(c.asked, false)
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

func TestWhatIsLeftOfABatch(t *testing.T) {
	for name, c := range map[string]struct {
		fates []fate
		// want is offered to a plain retry, and wantAllowed to one with allow_duplicate.
		want, wantAllowed []int
	}{
		"the unsent members":       {[]fate{finished, notProcessed, notProcessed}, []int{1, 2}, []int{1, 2}},
		"not a declined member":    {[]fate{finished, declined, notProcessed}, []int{2}, []int{2}},
		"not one in doubt":         {[]fate{finished, inDoubt, notProcessed}, []int{2}, []int{2}},
		"one who has joined":       {[]fate{finished, notProcessed, untried}, []int{1, 2}, []int{1, 2}},
		"only a declined member":   {[]fate{finished, declined}, nil, []int{1}},
		"a finished batch":         {[]fate{finished, finished}, nil, nil},
		"one being sent":           {[]fate{underWay, notProcessed}, nil, nil},
		"one charged on their own": {[]fate{finished, madeUpFor}, nil, nil},
	} {
		if got, _ := leftOfBatch(c.fates, false); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
		if got, _ := leftOfBatch(c.fates, true); !slices.Equal(got, c.wantAllowed) {
			t.Errorf("%s, with allow_duplicate: got %v, want %v", name, got, c.wantAllowed)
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
