package account

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/debt"
	"tilopay-mcp/tools/merchant/double"
	"tilopay-mcp/tools/merchant/paylink"
	"tilopay-mcp/tools/merchant/sale"
)

// activity is what a briefing needs of the last weeks, gathered in one pass over the ledger.
type activity struct {
	holds ledger.OpenHolds
	// recent are the last days' payments, oldest first.
	recent []*ledger.Movement
	// unexplained are the sales that may have paid a link.
	unexplained paylink.Sales
	// returned is how much of each order has gone back.
	returned map[string]money.Amount
	disputes []*ledger.Movement
	// since is where the reading began, and olderErr says why that was only days ago.
	since    time.Time
	olderErr error

	labels *sale.Labels
	debts  debt.Balance
}

func readActivity(ctx context.Context, env *tools.Env) (*activity, error) {
	labels, err := sale.Known(ctx, env)
	if err != nil {
		return nil, err
	}
	a := &activity{labels: labels, unexplained: paylink.Sales{}, returned: map[string]money.Amount{}}
	// The span reaches into tomorrow, should api_timezone be wrong.
	recent := clock.Span{Start: env.Now.Add(-recentDays * day), End: env.Now.Add(day)}
	_, err = env.Scan(ctx, recent, func(m ledger.Movement) {
		a.holds.Note(m)
		a.note(&m)
		if double.Concerns(m) {
			a.recent = append(a.recent, &m)
		}
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(a.recent, ledger.OldestFirst)

	older := clock.Span{Start: recent.Start.Add(-olderDays * day), End: recent.Start}
	briefly, cancel := clock.WithTimeout(ctx, olderTime)
	defer cancel()
	_, a.olderErr = env.Scan(briefly, older, func(m ledger.Movement) { a.note(&m) })
	slices.SortFunc(a.disputes, ledger.NewestFirst)
	a.since = older.Start
	if a.olderErr != nil {
		a.since = recent.Start
	}
	if err := a.readDebts(ctx, env); err != nil {
		return nil, err
	}
	a.labels, err = sale.Known(ctx, env) // Reading the debts may have taught more.
	return a, err
}

func (a *activity) note(m *ledger.Movement) {
	a.labels.Note(a.unexplained, m)
	if m.Kind.IsReturn() {
		a.returned[m.Order] += m.Amount
	}
	if m.Kind == ledger.Other || m.Extra != nil && m.Extra.Disputed {
		a.disputes = append(a.disputes, m)
	}
}

// readDebts asks only about the charges that the sales could have paid, and the plans that were not read lately.
func (a *activity) readDebts(ctx context.Context, env *tools.Env) (err error) {
	ctx, cancel := clock.WithTimeout(ctx, debtsTime)
	defer cancel()
	a.debts, err = debt.Quickly(ctx, env, a.unexplained, a.since)
	if err != nil && ctx.Err() != nil {
		a.debts.Gaps = []string{err.Error()}
		return nil
	}
	return err
}

// who names a movement's customer. It is others' text, so it is quoted.
func (a *activity) who(m *ledger.Movement) lang.Text {
	name := cmp.Or(a.labels.Of(m).Name, m.Email)
	if name == "" {
		return lang.T("an unknown customer", "un cliente desconocido")
	}
	return lang.Plain(lang.Quote(lang.Clip(name, 80)))
}
