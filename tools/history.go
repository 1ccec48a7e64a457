package tools

import (
	"context"
	"encoding/json"
	"fmt"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/state/operations"
)

// StepRecord is what the gate keeps of a step, apart from its effect.
type StepRecord struct {
	Operation, Operator, Kind string
	Created                   clock.Stamp
	State                     operations.State
	Money                     money.Money
	Evidence                  string
	// Failure says why the step is not done, if that is known.
	Failure *fault.Error
}

// PastStep is a step that the commerce has recorded.
type PastStep[E any] struct {
	StepRecord
	Effect E
}

// History lists the commerce's steps whose effect is an E, newest first. It is the only way for a handler to read a
// step back, so a package reads only effects whose type it has. The filter may name other kinds in E's family, which
// is the part of a kind before the dot; those are read as an E too.
func History[E Outward](env *Env, filter operations.StepFilter) List[PastStep[E]] {
	return Fetched(func(ctx context.Context, offset, limit int) ([]PastStep[E], int, error) {
		var own E
		stored, total, err := env.Gate.Steps(ctx, own, filter, offset, limit)
		if err != nil {
			return nil, 0, err
		}
		steps := make([]PastStep[E], len(stored))
		for i, step := range stored {
			steps[i].StepRecord = step.StepRecord
			if err := json.Unmarshal(step.Effect, &steps[i].Effect); err != nil {
				return nil, 0, fmt.Errorf("a step of the operation %s cannot be read: %w", step.Operation, err)
			}
		}
		return steps, total, nil
	})
}
