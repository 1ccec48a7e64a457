package tools

import (
	"context"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/state/settings"
)

// Tx is an effect's view of the gate's transaction. Its SQL reaches only the commerce's own rows.
// The methods below are all that an effect can do to the gate's tables.
type Tx struct {
	*database.Tx
	Caller

	unbound *database.Tx
}

// NewTx binds a transaction to the caller's commerce.
func NewTx(tx *database.Tx, caller Caller) *Tx {
	return &Tx{Tx: tx.Of(caller.Commerce), Caller: caller, unbound: tx}
}

// UnlinkCommerce records that the commerce's credentials are gone.
func (tx *Tx) UnlinkCommerce(ctx context.Context) error {
	return operators.Unlink(ctx, tx.unbound, tx.Commerce)
}

// ChangeOperator adds, edits or removes an operator, if the caller may.
func (tx *Tx) ChangeOperator(ctx context.Context, change operators.Change) error {
	return change.Apply(ctx, tx.unbound, tx.Operator)
}

// ChangeSettings stores values by key for the commerce, and returns its settings as they then stand.
func (tx *Tx) ChangeSettings(ctx context.Context, values map[string]string) (settings.Settings, error) {
	for key, value := range values {
		if err := settings.Set(ctx, tx.unbound, tx.Commerce, key, value); err != nil {
			return settings.Settings{}, err
		}
	}
	return settings.Load(ctx, tx.unbound, tx.Commerce)
}

// CancelApproval withdraws an approval if it is open, and returns the state that it is left in.
func (tx *Tx) CancelApproval(ctx context.Context, id string) (confirm.State, error) {
	if err := confirm.Close(ctx, tx.unbound, id, confirm.Cancelled); err != nil {
		return "", err
	}
	var state confirm.State
	_, err := tx.unbound.Get(ctx, &state, "SELECT state FROM approvals WHERE id = ?", id)
	return state, err
}
