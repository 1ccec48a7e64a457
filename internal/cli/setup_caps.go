package cli

import (
	"context"
	"maps"
	"slices"

	"tilopay-mcp/audit"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/cli/presets"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

func (w *wizard) caps(ctx context.Context) error {
	db, err := w.records(ctx)
	if err != nil {
		return err
	}
	owner, err := operators.Get(ctx, db, w.operator)
	if err != nil {
		return err
	}
	rules, err := w.settings(ctx, w.commerce)
	if err != nil {
		return err
	}
	w.tell("Caps bound the money that the assistant can refund, charge to saved cards or transfer, even with a code. A currency with no cap is then refused.",
		"Los topes limitan el dinero que el asistente puede reembolsar, cobrar a tarjetas guardadas o transferir, aun con un código. Con topes, se rechaza la moneda que no tenga uno.")
	currencies := []string{rules.Currency, "USD"}
	perCall, perDay := money.Totals{}, money.Totals{}
	for _, currency := range currencies {
		if call, day := presets.Caps(currency); call > 0 && !owner.Capped() {
			perCall[currency], perDay[currency] = call, day
		}
	}
	maps.Copy(perCall, owner.CapCall)
	maps.Copy(perDay, owner.CapDay)
	w.tell("At a time: %s\nIn a day: %s", "Por vez: %s\nPor día: %s", perCall, perDay)
	if perCall[rules.Currency]+perDay[rules.Currency] == 0 {
		w.tell("These leave out %s, which would be refused.", "Estos no incluyen %s, que se rechazaría.", rules.Currency)
	}
	decided, err := w.decidedCaps(ctx, db)
	if err != nil {
		return err
	}
	const suggested, own, none = 0, 1, 2
	usual := suggested
	if decided && !owner.Capped() {
		usual = none
	}
	chosen, err := w.choose(ctx, usual, lang.T("Use these", "Usar estos"), lang.T("Set my own", "Poner los míos"), lang.T("No caps", "Sin topes"))
	switch {
	case err != nil:
		return err
	case chosen == own:
		currencies = slices.AppendSeq(slices.AppendSeq(currencies, maps.Keys(perCall)), maps.Keys(perDay))
		slices.Sort(currencies)
		for _, currency := range slices.Compact(currencies) {
			if err := w.askCap(ctx, lang.T("%s at a time", "%s por vez", currency), perCall, currency); err != nil {
				return err
			}
			if err := w.askCap(ctx, lang.T("%s in a day", "%s por día", currency), perDay, currency); err != nil {
				return err
			}
		}
	case chosen == none:
		clear(perCall)
		clear(perDay)
	}
	if decided && maps.Equal(perCall, owner.CapCall) && maps.Equal(perDay, owner.CapDay) {
		return nil
	}
	return w.storeCaps(ctx, perCall, perDay)
}

// decidedCaps tells an owner who chose to have no caps from one who has not been asked.
func (w *wizard) decidedCaps(ctx context.Context, db database.Reader) (bool, error) {
	_, entries, err := audit.Search(ctx, db, audit.Filter{Tool: capsAction, Operator: w.operator, Decision: "allowed"}, 0, 1)
	return entries > 0, err
}

const capsAction = "setup caps"

// askCap changes one currency's cap. One that has none may be left so.
func (w *wizard) askCap(ctx context.Context, label lang.Text, caps money.Totals, currency string) error {
	usual := ""
	if amount, set := caps[currency]; set {
		usual = amount.String()
	}
	advice := lang.T("Type an amount with no thousands separator, such as 250000.", "Escriba un monto sin separador de miles, como 250000.")
	_, err := w.input(ctx, label, usual, w.hint(advice, func(answer string) (err error) {
		if answer != "" {
			caps[currency], err = money.Parse(answer)
		}
		if err != nil {
			delete(caps, currency)
		}
		return err
	}))
	return err
}

func (w *wizard) storeCaps(ctx context.Context, perCall, perDay money.Totals) error {
	var change operators.Change
	return w.administer(ctx, gate.Change{
		Action: capsAction, Needs: operators.AsOwner, Resource: tools.Resource{Kind: "operator", ID: w.operator},
		Summary: func() string { return change.Summary() },
		Apply: func(ctx context.Context, tx *database.Tx, actor operators.Operator) (err error) {
			if change, err = operators.Begin(ctx, tx, actor.Name, false); err != nil {
				return err
			}
			change.After.CapCall, change.After.CapDay = perCall, perDay
			return change.Apply(ctx, tx, actor)
		},
	})
}
