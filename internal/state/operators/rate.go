package operators

import (
	"context"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/state/database"
)

// CountCall counts one call against the operator's rate limit. If the limit is
// reached it counts a refusal instead, and returns how long to wait.
func (o Operator) CountCall(ctx context.Context, tx *database.Tx, now time.Time) (wait time.Duration, err error) {
	var latest struct {
		N int
		// Limiting is the time of the call that is Rate calls back.
		Limiting clock.Stamp
	}
	_, err = tx.Get(ctx, &latest, `
		SELECT n, coalesce((SELECT at FROM calls WHERE operator = ?1 AND n = last.n + 1 - ?2), 0) AS limiting
		FROM calls AS last WHERE operator = ?1 ORDER BY n DESC LIMIT 1`, o.Name, o.Rate)
	if err != nil {
		return 0, err
	}
	// A wait of over a minute means that the clock was set back, which must not lock anyone out.
	wait = latest.Limiting.Time().Add(time.Minute).Sub(now)
	if wait > 0 && wait <= time.Minute+clockSlack {
		return wait, tx.Exec(ctx,
			"INSERT INTO floods VALUES (?, 1) ON CONFLICT DO UPDATE SET refused = refused + 1", o.Name)
	}
	if latest.N%pruneEvery == 0 {
		err := tx.Exec(ctx, "DELETE FROM calls WHERE operator = ? AND at NOT BETWEEN ? AND ?",
			o.Name, clock.At(now.Add(-time.Minute)), clock.At(now.Add(clockSlack)))
		if err != nil {
			return 0, err
		}
	}
	return 0, tx.Exec(ctx, "INSERT INTO calls VALUES (?, ?, ?)", o.Name, latest.N+1, clock.At(now))
}

const (
	// clockSlack allows for a process that read the clock and then waited for the database.
	clockSlack = 15 * time.Second
	pruneEvery = 256
)

// TakeRefusals returns how many calls the rate limit has refused since it was last asked.
func TakeRefusals(ctx context.Context, tx *database.Tx, operator string) (int, error) {
	var refused int
	found, err := tx.Get(ctx, &refused, "SELECT refused FROM floods WHERE operator = ?", operator)
	if !found {
		return 0, err
	}
	return refused, tx.Exec(ctx, "DELETE FROM floods WHERE operator = ?", operator)
}
