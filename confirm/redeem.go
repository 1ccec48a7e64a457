package confirm

import (
	"context"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/state/secrets"
)

// Offer is a proof that came with a call.
type Offer struct {
	Kind  Kind
	Proof string
	// Elicited means that the client, not the agent, brought it back from the person.
	Elicited bool
}

// replayWindow is how long a spent proof still finds its operation.
const replayWindow = 24 * time.Hour

// Redemption is what came of an offer.
type Redemption struct {
	// Approval is the one that the offer proves, if any. Without a Refusal it is live, or Spent by an earlier
	// operation.
	Approval Approval
	Refusal  error
}

// Redeem finds the approval that an offer proves for this very call. A wrong
// code is counted, so the caller must commit the transaction even after a refusal.
func Redeem(
	ctx context.Context, tx *database.Tx, keys *secrets.Keys, binding Binding, offer Offer, now time.Time,
) (Redemption, error) {
	var candidates []Approval
	err := tx.Select(ctx, &candidates,
		"SELECT * FROM approvals WHERE arguments = ? AND created > ? ORDER BY created DESC LIMIT 50",
		binding.Arguments, clock.At(now.Add(-replayWindow)))
	if err != nil {
		return Redemption{}, err
	}
	var proven Approval
	for _, candidate := range candidates {
		if candidate.Binding == binding && candidate.provenBy(keys, offer) {
			proven = candidate
			break
		}
	}
	switch {
	case proven.State == Spent:
		return Redemption{Approval: proven}, nil
	case offer.Kind == Code:
		return redeemCode(ctx, tx, binding.Operator, proven, now)
	case proven.Live(now):
		return Redemption{Approval: proven}, nil
	}
	return Redemption{Approval: proven, Refusal: invalid(proven, offer.Kind, startAgain)}, nil
}

// redeemCode keeps count of wrong codes, since six digits can be guessed.
func redeemCode(ctx context.Context, tx *database.Tx, name string, proven Approval, now time.Time) (Redemption, error) {
	operator, err := operators.Get(ctx, tx, name)
	if err != nil {
		return Redemption{}, err
	}
	if locked := checkUnlocked(operator); locked != nil {
		return Redemption{Refusal: locked}, nil
	}
	if proven.Live(now) {
		if err := tx.Exec(ctx, "UPDATE approvals SET handed_over = true WHERE id = ?", proven.ID); err != nil {
			return Redemption{}, err
		}
		return Redemption{Approval: proven}, operators.SetMisses(ctx, tx, name, 0)
	}
	var open Approval
	_, err = tx.Get(ctx, &open, `UPDATE approvals
		SET attempts = attempts + 1, state = iif(attempts + 1 >= ?, 'cancelled', state)
		WHERE operator = ? AND kind = 'code' AND state = 'open' RETURNING *`, MaxAttempts, name)
	if err != nil {
		return Redemption{}, err
	}
	advice := startAgain
	if open.Live(now) {
		advice = useLatestCode
	}
	missed := Redemption{Approval: proven, Refusal: invalid(proven, Code, advice)}
	return missed, operators.SetMisses(ctx, tx, name, operator.Misses+1)
}

func checkUnlocked(operator operators.Operator) error {
	if operator.Misses < MaxMisses {
		return nil
	}
	return fault.New(fault.TooManyCodes, "codes are locked for %s after %d wrong ones in a row. "+
		"The owner unlocks them with `tilopay-mcp operators enable %[1]s`", operator.Name, MaxMisses)
}

const (
	startAgain    = "Call again without it for a new preview"
	useLatestCode = "Ask the person for the latest code and repeat the call exactly as it was previewed; never guess"
)

// invalid explains why a proof does not work. The approval is empty if the proof fits none.
func invalid(dead Approval, kind Kind, advice string) error {
	reason := "is wrong, or was issued for another call: other arguments, tool, client, operator or commerce"
	switch dead.State {
	case Open:
		reason = "has expired"
	case Cancelled, Undelivered:
		reason = "was cancelled, replaced by a newer one, or tried too often"
	}
	return fault.New(fault.ConfirmationInvalid, "the %s %s. %s", kind, reason, advice)
}
