package confirm

import (
	"context"
	"math"
	"slices"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
)

// Issue stores a new approval and cancels those that it replaces: the operator's
// last code, or their last token for the same tool, and any form for the same call.
func Issue(ctx context.Context, tx *database.Tx, approval Approval) error {
	if approval.Kind == Code {
		if err := checkCodeLimits(ctx, tx, approval.Operator, approval.Created.Time()); err != nil {
			return err
		}
	}
	err := tx.Exec(ctx, `UPDATE approvals SET state = 'cancelled'
		WHERE operator = ? AND state = 'open' AND kind = ? AND (kind = 'code' OR tool = ?)`,
		approval.Operator, approval.Kind, approval.Tool)
	if err != nil {
		return err
	}
	err = tx.Exec(ctx, `UPDATE approvals SET state = 'cancelled'
		WHERE arguments = ? AND operator = ? AND state = 'open' AND channel = ?`,
		approval.Arguments, approval.Operator, Elicitation)
	if err != nil {
		return err
	}
	return tx.Insert(ctx, `INSERT INTO approvals VALUES (:id, :nonce, :kind, :channel, :operator, :client, :commerce,
		:tool, :arguments, :facts, :preview, :created, :state, :attempts, :operation, :handed_over)`, approval)
}

func checkCodeLimits(ctx context.Context, tx *database.Tx, name string, now time.Time) error {
	operator, err := operators.Get(ctx, tx, name)
	if err != nil {
		return err
	}
	if err := checkUnlocked(operator); err != nil {
		return err
	}
	var recent []clock.Stamp
	err = tx.Select(ctx, &recent, `SELECT created FROM approvals
		WHERE operator = ? AND created > ? AND created <= ? AND kind = 'code'
		AND state NOT IN ('undelivered', 'spent') AND NOT handed_over ORDER BY created DESC`,
		name, clock.At(now.Add(-Lifetime)), clock.At(now.Add(Lifetime)))
	if err != nil || len(recent) < MaxCodes {
		return err
	}
	refusal := fault.New(fault.TooManyCodes, "no code was sent: %d codes of the last 10 minutes have not been used. "+
		"Use the last code if it is still open, or wait", MaxCodes)
	nextAllowed := recent[MaxCodes-1].Time().Add(Lifetime)
	refusal.RetryAfter = int(math.Ceil(nextAllowed.Sub(now).Seconds()))
	return refusal
}

// formMemory is how long a form that brought no yes is held against its call.
const formMemory = time.Hour

// FormUnapproved reports whether this very call was lately put to the person in a form, and has had no yes since.
func FormUnapproved(ctx context.Context, db database.Reader, binding Binding, now time.Time) (bool, error) {
	var last State
	found, err := db.Get(ctx, &last, `SELECT state FROM approvals
		WHERE arguments = ? AND created > ? AND operator = ? AND client = ? AND (channel = ? OR state = 'spent')
		ORDER BY rowid DESC LIMIT 1`,
		binding.Arguments, clock.At(now.Add(-formMemory)), binding.Operator, binding.Client, Elicitation)
	return found && last != Spent, err
}

// Spend uses an approval up for an operation. Of two processes that try at once, one succeeds.
func Spend(ctx context.Context, tx *database.Tx, id, operation string, now time.Time) error {
	approval, _, err := Get(ctx, tx, id)
	if err != nil {
		return err
	}
	if !approval.Live(now) {
		return invalid(approval, approval.Kind, startAgain)
	}
	return tx.Exec(ctx, "UPDATE approvals SET state = 'spent', operation = ? WHERE id = ?", operation, id)
}

// Close ends an open approval without spending it.
func Close(ctx context.Context, tx *database.Tx, id string, state State) error {
	return tx.Exec(ctx, "UPDATE approvals SET state = ? WHERE id = ? AND state = 'open'", state, id)
}

// CancelAll voids every open approval.
func CancelAll(ctx context.Context, tx *database.Tx) error {
	return tx.Exec(ctx, "UPDATE approvals SET state = 'cancelled' WHERE state = 'open'")
}

// Reroute records that an approval's code waits on another channel.
func Reroute(ctx context.Context, tx *database.Tx, id string, channel Channel) error {
	return tx.Exec(ctx, "UPDATE approvals SET channel = ? WHERE id = ?", channel, id)
}

// Get returns an approval by its id.
func Get(ctx context.Context, db database.Reader, id string) (approval Approval, found bool, err error) {
	found, err = db.Get(ctx, &approval, "SELECT * FROM approvals WHERE id = ?", id)
	return approval, found, err
}

// Pending lists the live approvals, newest first.
func Pending(ctx context.Context, db database.Reader, now time.Time) ([]Approval, error) {
	var open []Approval
	err := db.Select(ctx, &open, "SELECT * FROM approvals WHERE state = 'open' ORDER BY created DESC")
	return slices.DeleteFunc(open, func(a Approval) bool { return !a.Live(now) }), err
}
