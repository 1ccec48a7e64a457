package gate

import (
	"context"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
)

// checkCaps refuses a draft that would take the operator past a cap, whoever approves it.
func (w *write) checkCaps(ctx context.Context, db database.Reader, who operators.Operator, d *draft) error {
	if !who.Capped() {
		return nil
	}
	if d.givesWithoutBound() {
		return fault.New(fault.CapExceeded, "what this gives away has no known limit, so it cannot fit the caps of "+
			"the operator %s. Give it a limit if it can have one, or leave it to an operator with no caps", who.Name)
	}
	used, err := w.usedToday(ctx, db)
	if err != nil {
		return err
	}
	err = who.CheckCaps(d.cost(), used)
	if err != nil && len(d.given()) > 0 {
		return fault.New(fault.CapExceeded, "this gives away %s, which caps count as money: %v", d.given(), err)
	}
	counted := d.Completes
	if err != nil || counted == nil {
		return err
	}
	// The caps may have been lowered since this money was counted. It must fit them, but not count twice.
	others := money.Totals{}
	if !counted.At.Before(clock.StartOfDay(w.now(), w.settings.Zone)) {
		others[counted.Currency] = max(0, used[counted.Currency]-counted.Amount)
	}
	return who.CheckCaps(money.Totals{counted.Currency: counted.Amount}, others)
}
