package setup

import (
	"context"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/cli/console"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/subscription"
)

func (w *Wizard) plans(ctx context.Context) error {
	_, session, err := w.Session(ctx)
	if err != nil {
		return err
	}
	commerce, err := operators.FirstOwner().Choose(ctx, session.DB, w.Commerce)
	if err != nil {
		return err
	}
	known, err := subscription.Known(ctx, session.DB.Of(w.Commerce))
	if err != nil {
		return err
	}
	w.Tell("If you charge memberships with Tilopay Repeat, give each plan's number (its id in Tilopay's panel). "+
		"This program cannot list them by itself.",
		"Si cobra membresías con Tilopay Repeat, indique el número de cada plan (su id en el panel de Tilopay). "+
			"Este programa no puede listarlos por sí solo.")
	if len(known) > 0 {
		w.Tell("Already known: %s.", "Ya se conocen: %s.", strings.Join(known, ", "))
	}
	answer, err := w.Input(ctx, console.Question{
		Label:  lang.T("Plans to add (Enter for none)", "Planes por agregar (Enter si ninguno)"),
		Valid:  arePlanIDs,
		Advice: lang.T("Type whole numbers, such as 810, 811.", "Escriba números enteros, como 810, 811."),
	})
	if err != nil {
		return err
	}
	api := tilopay.NewReader(session.Tilopay(commerce), session.Now().Location())
	ids := slices.DeleteFunc(planIDs(answer), func(id string) bool { return !w.lookUpPlan(ctx, api, id) })
	if len(ids) == 0 {
		return nil
	}
	return w.Administer(ctx, gate.Change{
		Action:   "setup plans",
		Needs:    operators.AsOwner,
		Commerce: w.Commerce,
		Resource: tools.Resource{Kind: "plans"},
		Summary:  func() string { return strings.Join(ids, ",") },
		Apply: func(ctx context.Context, tx *database.Tx, _ operators.Operator) error {
			return subscription.Remember(ctx, tx, w.Commerce, ids...)
		},
	})
}

func planIDs(answer string) []string { return strings.Fields(strings.ReplaceAll(answer, ",", " ")) }

func arePlanIDs(answer string) bool {
	return !slices.ContainsFunc(planIDs(answer), func(id string) bool { return subscription.CheckID(id) != nil })
}

// lookUpPlan shows what an id names, so that a slip is noticed. Only a plan that Tilopay denies having is dropped.
func (w *Wizard) lookUpPlan(ctx context.Context, api *tilopay.Reader, id string) (keep bool) {
	plan, err := api.Plan(ctx, id)
	switch {
	case fault.Is(err, fault.NotFound):
		w.Tell("%s: Tilopay has no such plan, so it was left out.",
			"%s: Tilopay no tiene ese plan, así que no se agregó.", id)
		return false
	case err != nil:
		w.Tell("%s: added, though Tilopay did not confirm it.", "%s: agregado, aunque Tilopay no lo confirmó.", id)
	default:
		w.Tell("%s: added, %s.", "%s: agregado, %s.", id, lang.Quote(lang.Clip(plan.Terms[tilopay.TermTitle], 60)))
	}
	return true
}
