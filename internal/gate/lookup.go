package gate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/parallel"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/internal/tilopay/pace"
	"tilopay-mcp/tools"
)

// Unknown steps are looked for in rounds. Those that need the same read share it, and a round
// ends after a few requests that settle nothing, so hundreds of them cost no more than a handful.
const (
	// fewSteps are looked for side by side, and whenever someone asks about them.
	fewSteps = 4
	// vainRequests end a round, and so does roundTime.
	vainRequests = 4
	roundTime    = 20 * time.Second
	// The least time between two rounds of a commerce: when someone asks, and when no one has.
	askedGap   = 20 * time.Second
	unaskedGap = 50 * time.Second
)

// settleSteps looks for the unknown ones among steps that someone asks about, and reports whether any was settled.
func (s settler) settleSteps(ctx context.Context, steps []operations.Step) (bool, error) {
	unknown := s.ownUnknown(steps)
	if len(unknown) > fewSteps {
		return s.round(ctx, unknown, askedGap)
	}
	ctx, _ = tilopay.ShareReads(ctx)
	left, err := s.lookFor(ctx, unknown)
	return len(left) < len(unknown), err
}

// settleAll learns what it can of the commerce's unknown outcomes, for a person who asks.
func (s settler) settleAll(ctx context.Context) error {
	unknown, err := s.allUnknown(ctx)
	if err != nil {
		return err
	}
	_, err = s.settleSteps(ctx, unknown)
	return err
}

// settleDue is settleAll for when no one has asked: it leaves a step alone for longer after each look.
func (s settler) settleDue(ctx context.Context) error {
	unknown, err := s.allUnknown(ctx)
	if err != nil {
		return err
	}
	due := slices.DeleteFunc(s.ownUnknown(unknown), func(step operations.Step) bool { return !step.LookIsDue(s.now()) })
	if len(due) == 0 {
		return nil
	}
	_, err = s.round(ctx, due, unaskedGap)
	return err
}

// ownUnknown picks this commerce's unknown steps, each once.
func (s settler) ownUnknown(steps []operations.Step) (unknown []operations.Step) {
	for _, step := range steps {
		isOurs := step.State == operations.Unknown && step.Commerce == s.commerce.Name
		if isOurs && !slices.ContainsFunc(unknown, step.Is) {
			unknown = append(unknown, step)
		}
	}
	return unknown
}

// round looks for the steps that have waited longest, unless any process has had a round within gap.
func (s settler) round(ctx context.Context, steps []operations.Step, gap time.Duration) (settled bool, err error) {
	slices.SortStableFunc(steps, func(a, b operations.Step) int { return cmp.Compare(a.Looked, b.Looked) })
	began := s.now()
	var ours bool
	err = s.session.DB.WriteUnsynced(ctx, func(ctx context.Context, tx *database.Tx) (err error) {
		ours, err = operations.BeginRound(ctx, tx, steps[0], began, gap)
		return err
	})
	if err != nil || !ours {
		return false, err
	}

	looking, cancel := clock.WithTimeout(pace.With(ctx, pace.LookUp), roundTime)
	defer cancel()
	looking, reads := tilopay.ShareReads(looking)
	var notFound []operations.Step
	spent := 0
	for some := range slices.Chunk(steps, fewSteps) {
		left, lookErr := s.lookFor(looking, some)
		err = errors.Join(err, lookErr)
		notFound = append(notFound, left...)
		asked, made := reads.Count()
		switch {
		case len(left) < len(some):
			settled = true
		case asked > 0:
			spent += made
		default: // They looked somewhere else, such as at the hosted server.
			spent += len(some)
		}
		if spent >= vainRequests || looking.Err() != nil {
			break
		}
	}
	noteErr := s.session.DB.WriteUnsynced(ctx, func(ctx context.Context, tx *database.Tx) error {
		return operations.NoteLooks(ctx, tx, notFound, began)
	})
	return settled, errors.Join(err, noteErr)
}

// lookFor records what can be seen of unknown steps, and returns those that stay unknown.
func (s settler) lookFor(ctx context.Context, steps []operations.Step) (left []operations.Step, err error) {
	for i, looked := range parallel.Try(ctx, steps, s.settleStep) {
		err = errors.Join(err, looked.Err)
		if !looked.Value {
			left = append(left, steps[i])
		}
	}
	return left, err
}

func (s settler) settleStep(ctx context.Context, step operations.Step) (settled bool, _ error) {
	effect, _, err := s.unseal(step)
	if err != nil || effect == nil {
		return false, err
	}
	learned := s.judge(ctx, effect.(tools.Outward), nil)
	if learned.state == operations.Unknown {
		return false, nil
	}
	err = s.conclude(ctx, &step, effect, learned)
	if errors.Is(err, errMoved) {
		return true, nil
	}
	return step.State != operations.Unknown, err
}
