package operations

import (
	"context"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/state/database"
)

// Insert records a new operation with its steps.
func Insert(ctx context.Context, tx *database.Tx, operation Operation) error {
	err := tx.Insert(ctx, `INSERT INTO operations VALUES (:id, :commerce, :operator, :tool, :resource, :arguments, :key,
		:approval, :batch, :created, :result, :resumed_by, :deed, :approval_kind, :channel)`, operation)
	for _, step := range operation.Steps {
		if err == nil {
			err = tx.Insert(ctx,
				`INSERT INTO steps VALUES (:operation, :n, :commerce, :operator, :created, :kind, :effect, :state,
				:identity, :matches_until, :locks, :amount, :currency, :evidence, :outcome, :looked, :looks)`, step)
		}
	}
	return err
}

// Move stores what has been learned about a step, if it is still in the state from.
// A step that ends marks its locks as changed.
func Move(ctx context.Context, tx *database.Tx, step Step, from State) (bool, error) {
	moved, err := tx.Change(ctx, "UPDATE steps SET state = ?, evidence = ?, outcome = ?, matches_until = ? "+
		"WHERE operation = ? AND n = ? AND state = ?",
		step.State, step.Evidence, step.Outcome, step.MatchesUntil, step.Operation, step.N, from)
	if !moved || step.State == from || step.State == Pending || step.State == Sending || step.State == Unsent {
		return moved, err
	}
	for _, lock := range step.Locks.V {
		err := tx.Exec(ctx,
			"INSERT OR REPLACE INTO locks VALUES (?, (SELECT coalesce(max(changed), 0) + 1 FROM locks))", lock)
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

// NoteResumed records that a later operation takes up what an earlier one left.
func NoteResumed(ctx context.Context, tx *database.Tx, earlier, later string) error {
	return tx.Exec(ctx, "UPDATE operations SET resumed_by = ? WHERE id = ?", later, earlier)
}

// TookUpAnother reports whether an operation is only the rest of an earlier one.
func TookUpAnother(ctx context.Context, db database.Reader, id string) (bool, error) {
	var earlier string
	return db.Get(ctx, &earlier, "SELECT id FROM operations WHERE resumed_by = ? LIMIT 1", id)
}

// FreeKey lets an idempotency key be used again, once it is certain that nothing was sent under it.
func FreeKey(ctx context.Context, tx *database.Tx, id string) error {
	return tx.Exec(ctx, `UPDATE operations SET key = '' WHERE id = ?1 AND key <> ''
		AND NOT EXISTS (SELECT 1 FROM steps WHERE operation = ?1 AND state <> 'unsent')`, id)
}

func find(
	ctx context.Context, db database.Reader, where string, args ...any,
) (operation Operation, found bool, err error) {
	found, err = db.Get(ctx, &operation, "SELECT * FROM operations WHERE "+where, args...)
	if found {
		err = db.Select(ctx, &operation.Steps, "SELECT * FROM steps WHERE operation = ? ORDER BY n", operation.ID)
	}
	return operation, found && err == nil, err
}

// Get returns an operation by its id.
func Get(ctx context.Context, db database.Reader, id string) (Operation, bool, error) {
	return find(ctx, db, "id = ?", id)
}

// ByKey returns the operation that holds an idempotency key.
func ByKey(ctx context.Context, db database.Reader, commerce, key string) (Operation, bool, error) {
	return find(ctx, db, "commerce = ? AND key = ? AND key <> ''", commerce, key)
}

// LastWith returns the latest operation that had these arguments.
func LastWith(ctx context.Context, db database.Reader, arguments string) (Operation, bool, error) {
	return find(ctx, db, "arguments = ? ORDER BY created DESC, rowid DESC LIMIT 1", arguments)
}

// OpenSteps lists the steps whose outcome is still to be learned, oldest first.
// If any states are given, it lists only the steps in those.
func OpenSteps(ctx context.Context, db database.Reader, states ...State) ([]Step, error) {
	var steps []Step
	err := db.Select(ctx, &steps,
		`SELECT * FROM steps INDEXED BY steps_open WHERE state IN ('pending', 'sending', 'unknown')
		AND (?1 = 'null' OR instr(?1, state)) ORDER BY created, n`, database.JSON[[]State]{V: states})
	return steps, err
}

// Attempt is a step, with whether it was a member of a batch.
type Attempt struct {
	Step
	Batch bool
}

// Attempts lists the steps with any of these identities that are open or still matched at a time, newest first.
func Attempts(ctx context.Context, db database.Reader, identities []string, at time.Time) ([]Attempt, error) {
	const wanted = "identity IN (SELECT value FROM json_each(?1)) AND identity <> ''"
	var attempts []Attempt
	err := db.Select(ctx, &attempts, `SELECT steps.*, batch FROM steps CROSS JOIN operations ON id = operation
		WHERE steps.rowid IN (
			SELECT rowid FROM steps WHERE `+wanted+` AND matches_until > ?2
			UNION SELECT rowid FROM steps INDEXED BY steps_open
			WHERE state IN ('pending', 'sending', 'unknown') AND `+wanted+`)
		ORDER BY steps.rowid DESC`, database.JSON[[]string]{V: identities}, clock.At(at))
	return attempts, err
}

// Claimed reports whether a piece of evidence has settled a step.
func Claimed(ctx context.Context, db database.Reader, commerce, evidence string) (claimed bool, err error) {
	_, err = db.Get(ctx, &claimed,
		"SELECT EXISTS (SELECT 1 FROM steps WHERE commerce = ? AND evidence = ? AND evidence <> '')",
		commerce, evidence)
	return claimed, err
}

// Used sums the money that an operator has moved since a time, or may have.
func Used(ctx context.Context, db database.Reader, operator string, since time.Time) (money.Totals, error) {
	var sums []money.Money
	err := db.Select(ctx, &sums, `SELECT sum(amount) AS amount, currency FROM steps
		WHERE operator = ? AND created >= ? AND amount > 0 AND state NOT IN ('failed', 'unsent') GROUP BY currency`,
		operator, clock.At(since))
	used := money.Totals{}
	for _, sum := range sums {
		used.Add(sum)
	}
	return used, err
}

// Tick is a reading of the counter that advances whenever a locked resource changes.
type Tick int64

// Now reads the counter.
func Now(ctx context.Context, db database.Reader) (tick Tick, err error) {
	_, err = db.Get(ctx, &tick, "SELECT coalesce(max(changed), 0) FROM locks")
	return tick, err
}

// ChangedSince reports whether a step on the lock has ended since tick.
func ChangedSince(ctx context.Context, db database.Reader, lock string, tick Tick) (changed bool, err error) {
	_, err = db.Get(ctx, &changed, "SELECT EXISTS (SELECT 1 FROM locks WHERE name = ? AND changed > ?)", lock, tick)
	return changed, err
}
