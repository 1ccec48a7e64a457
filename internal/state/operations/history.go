package operations

import (
	"context"
	"strings"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/state/database"
)

// StepFilter narrows a list of steps. Each field that is set must hold.
type StepFilter struct {
	// Kind is an effect's kind, or a whole family of them, as in "message.*". It is never a caller's text.
	Kind     string
	Since    clock.Stamp
	Evidence string
	// OnlyOpen keeps the steps whose outcome is still to be learned. NotDone keeps the failed and unsent too.
	OnlyOpen, NotDone bool
}

// Family is the part of an effect's kind before the dot.
func Family(kind string) string {
	family, _, _ := strings.Cut(kind, ".")
	return family
}

// Steps returns one page of a commerce's steps, newest first, and how many match in all.
func Steps(
	ctx context.Context, db database.Reader, commerce string, filter StepFilter, offset, limit int,
) (page []Step, total int, err error) {
	// SQLite uses a partial index only for a query that repeats its condition word for word.
	family := strings.ReplaceAll(Family(filter.Kind), "'", "''")
	from := " FROM steps WHERE commerce = ? AND kind GLOB '" + family + ".*' AND kind GLOB ? AND created >= ?"
	args := []any{commerce, filter.Kind, filter.Since}
	if filter.Evidence != "" {
		from += " AND evidence = ? AND evidence <> ''"
		args = append(args, filter.Evidence)
	}
	if filter.OnlyOpen {
		from += " AND state IN ('pending', 'sending', 'unknown')"
	}
	if filter.NotDone {
		from += " AND state <> 'done'"
	}
	if _, err := db.Get(ctx, &total, "SELECT count(*)"+from, args...); err != nil {
		return nil, 0, err
	}
	args = append(args, limit, offset)
	err = db.Select(ctx, &page, "SELECT *"+from+" ORDER BY created DESC, rowid DESC LIMIT ? OFFSET ?", args...)
	return page, total, err
}

// MoneySteps lists the steps by which an operator has moved money since a time, or may have, in any commerce.
func MoneySteps(ctx context.Context, db database.Reader, operator string, since clock.Stamp) ([]Step, error) {
	var steps []Step
	err := db.Select(ctx, &steps, `SELECT operation, n, operator, created, kind, state, amount, currency, evidence
		FROM steps WHERE operator = ? AND created > ? AND amount > 0 AND state NOT IN ('failed', 'unsent')`,
		operator, since)
	return steps, err
}
