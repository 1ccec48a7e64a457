package operations

import (
	"context"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/state/database"
)

// The pause before an unknown step is looked for again doubles from firstPause to longestPause.
const (
	firstPause   = 55 * time.Second
	longestPause = 6 * time.Hour
)

// LookIsDue reports whether an unknown step has been left alone for long enough.
func (s Step) LookIsDue(now time.Time) bool {
	if s.Looks == 0 {
		return true
	}
	since := now.Sub(s.Looked.Time())
	clockWasSetBack := since < 0
	return clockWasSetBack || since >= min(firstPause<<min(s.Looks-1, 16), longestPause)
}

// BeginRound takes the right to look for a commerce's unknown steps, starting
// with first. It reports false if any process has done so within gap.
func BeginRound(ctx context.Context, tx *database.Tx, first Step, now time.Time, gap time.Duration) (bool, error) {
	return tx.Change(ctx, `UPDATE steps SET looked = ?1 WHERE operation = ?2 AND n = ?3 AND NOT EXISTS (
		SELECT 1 FROM steps INDEXED BY steps_open WHERE state IN ('pending', 'sending', 'unknown')
		AND commerce = ?4 AND looked > ?5 AND looked <= ?1)`,
		clock.At(now), first.Operation, first.N, first.Commerce, clock.At(now.Add(-gap)))
}

// NoteLooks records that a round which began at a time found nothing of these steps.
func NoteLooks(ctx context.Context, tx *database.Tx, steps []Step, began time.Time) error {
	for _, step := range steps {
		err := tx.Exec(ctx, "UPDATE steps SET looked = ?, looks = looks + 1 WHERE operation = ? AND n = ?",
			clock.At(began), step.Operation, step.N)
		if err != nil {
			return err
		}
	}
	return nil
}
