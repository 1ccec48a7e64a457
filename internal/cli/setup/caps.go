package setup

import (
	"context"
	"maps"
	"slices"

	"tilopay-mcp/audit"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/cli/console"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

const capsAction = "setup caps"

// usualCap is what a small shop's assistant may move in one call, in whole units: round figures
// of the order of USD 500. They are a starting point, not a rate of exchange.
var usualCap = map[string]money.Amount{
	"USD": 500, "CRC": 250_000, "GTQ": 4000, "HNL": 12_500, "NIO": 18_000, "DOP": 30_000,
}

type caps struct{ perCall, perDay money.Totals }

// suggestCaps returns the owner's caps or, if they have none, the usual ones for the currencies.
func suggestCaps(owner operators.Operator, currencies []string) caps {
	suggested := caps{money.Totals{}, money.Totals{}}
	if owner.Capped() {
		maps.Copy(suggested.perCall, owner.CapCall)
		maps.Copy(suggested.perDay, owner.CapDay)
		return suggested
	}
	const cents, callsInADay = 100, 4
	for _, currency := range currencies {
		if units, known := usualCap[currency]; known {
			suggested.perCall[currency] = units * cents
			suggested.perDay[currency] = units * cents * callsInADay
		}
	}
	return suggested
}

func (w *Wizard) caps(ctx context.Context) error {
	owner, err := w.actor(ctx)
	if err != nil {
		return err
	}
	rules, err := w.Settings(ctx, w.Commerce)
	if err != nil {
		return err
	}
	decided, err := w.decidedCaps(ctx)
	if err != nil {
		return err
	}
	currencies := []string{rules.Currency, "USD"}
	wanted := suggestCaps(owner, currencies)
	w.Tell("Caps bound the money that the assistant can refund, charge to saved cards, transfer or give away, "+
		"even with a code. A currency with no cap is then refused.",
		"Los topes limitan el dinero que el asistente puede reembolsar, cobrar a tarjetas guardadas, "+
			"transferir o regalar, aun con un código. Con topes, se rechaza la moneda que no tenga uno.")
	w.Tell("At a time: %s\nIn a day: %s", "Por vez: %s\nPor día: %s", wanted.perCall, wanted.perDay)
	if wanted.perCall[rules.Currency]+wanted.perDay[rules.Currency] == 0 {
		w.Tell("These leave out %s, which would be refused.", "Estos no incluyen %s, que se rechazaría.",
			rules.Currency)
	}
	const suggested, own, none = 0, 1, 2
	usual := suggested
	if decided && !owner.Capped() {
		usual = none
	}
	chosen, err := w.Choose(ctx, usual,
		lang.T("Use these", "Usar estos"), lang.T("Set my own", "Poner los míos"), lang.T("No caps", "Sin topes"))
	if err != nil {
		return err
	}
	switch chosen {
	case own:
		if err := w.askCaps(ctx, wanted, currencies); err != nil {
			return err
		}
	case none:
		clear(wanted.perCall)
		clear(wanted.perDay)
	}
	if decided && maps.Equal(wanted.perCall, owner.CapCall) && maps.Equal(wanted.perDay, owner.CapDay) {
		return nil
	}
	return w.storeCaps(ctx, wanted)
}

// decidedCaps tells an owner who chose to have no caps from one who has not been asked.
func (w *Wizard) decidedCaps(ctx context.Context) (bool, error) {
	db, err := w.Records(ctx)
	if err != nil {
		return false, err
	}
	filter := audit.Filter{Tool: capsAction, Operator: w.Operator, Decision: "allowed"}
	_, entries, err := audit.Search(ctx, db, filter, 0, 1)
	return entries > 0, err
}

// askCaps changes the caps of the currencies, and of any other that has one.
func (w *Wizard) askCaps(ctx context.Context, wanted caps, currencies []string) error {
	currencies = slices.AppendSeq(currencies, maps.Keys(wanted.perCall))
	currencies = slices.AppendSeq(currencies, maps.Keys(wanted.perDay))
	slices.Sort(currencies)
	for _, currency := range slices.Compact(currencies) {
		if err := w.askCap(ctx, lang.T("%s at a time", "%s por vez", currency), wanted.perCall, currency); err != nil {
			return err
		}
		if err := w.askCap(ctx, lang.T("%s in a day", "%s por día", currency), wanted.perDay, currency); err != nil {
			return err
		}
	}
	return nil
}

// askCap changes one currency's cap. One that has none may be left so.
func (w *Wizard) askCap(ctx context.Context, label lang.Text, limits money.Totals, currency string) error {
	question := console.Question{
		Label: label,
		Valid: func(answer string) bool {
			_, err := money.Parse(answer)
			return answer == "" || err == nil
		},
		Advice: lang.T("Type an amount with no thousands separator, such as 250000.",
			"Escriba un monto sin separador de miles, como 250000."),
	}
	if amount, set := limits[currency]; set {
		question.Usual = amount.String()
	}
	answer, err := w.Input(ctx, question)
	if err != nil || answer == "" {
		return err
	}
	limits[currency], err = money.Parse(answer)
	return err
}

func (w *Wizard) storeCaps(ctx context.Context, wanted caps) error {
	var change operators.Change
	return w.Administer(ctx, gate.Change{
		Action:   capsAction,
		Needs:    operators.AsOwner,
		Resource: tools.Resource{Kind: "operator", ID: w.Operator},
		Summary:  func() string { return change.Summary() },
		Apply: func(ctx context.Context, tx *database.Tx, actor operators.Operator) (err error) {
			if change, err = operators.Begin(ctx, tx, actor.Name, false); err != nil {
				return err
			}
			change.After.CapCall = wanted.perCall
			change.After.CapDay = wanted.perDay
			return change.Apply(ctx, tx, actor)
		},
	})
}
