package gate

import (
	"context"
	"encoding/json"
	"slices"

	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/parallel"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
)

const staleNote = "observed is what was seen when this was done, and could not be read again now"

// describeNow is describe for an earlier operation, whose observed state is read again.
// A batch of more than a few would cost a request a member, so its result says that it was not.
func (s settler) describeNow(ctx context.Context, operation operations.Operation) (report, error) {
	var outward []*operations.Step
	operation.Steps = slices.Clone(operation.Steps)
	for i, step := range operation.Steps {
		if _, unlisted := s.gate.Registry.NewEffect(step.Kind); unlisted == nil && step.State == operations.Done {
			outward = append(outward, &operation.Steps[i])
		}
	}
	stale := len(outward) > fewSteps
	if !stale && operation.UnderWay() == 0 {
		shared, _ := tilopay.ShareReads(ctx)
		for _, read := range parallel.Try(shared, outward, s.reread) {
			stale = stale || read.Err != nil
		}
	}
	described, err := s.describe(ctx, operation)
	if err == nil && stale {
		described.fields.Set("observed_note", jsontree.NewString(staleNote))
	}
	return described, err
}

// reread replaces what a finished step observed, in memory only.
func (s settler) reread(ctx context.Context, step *operations.Step) (none struct{}, _ error) {
	effect, outcome, err := s.unseal(*step)
	if err != nil {
		return none, err
	}
	sent := tools.Receipt{Result: outcome.Result, Evidence: step.Evidence}
	seen, err := s.observe(ctx, effect.(tools.Outward), &sent, quickLook)
	if err != nil || seen.State == nil {
		return none, err
	}
	outcome.Observed, err = json.Marshal(seen.State)
	if err != nil {
		return none, err
	}
	step.Outcome, err = s.keys().Seal(outcome)
	return none, err
}
