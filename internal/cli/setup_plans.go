package cli

import (
	"context"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/subscription"
)

func (w *wizard) plans(ctx context.Context) error {
	_, session, err := w.session(ctx)
	if err != nil {
		return err
	}
	commerce, err := operators.FirstOwner().Choose(ctx, session.DB, w.commerce)
	if err != nil {
		return err
	}
	known, err := subscription.Known(ctx, session.DB, w.commerce)
	if err != nil {
		return err
	}
	w.tell("If you charge memberships with Tilopay Repeat, give each plan's number (its id in Tilopay's panel). This program cannot list them by itself.",
		"Si cobra membresías con Tilopay Repeat, indique el número de cada plan (su id en el panel de Tilopay). Este programa no puede listarlos por sí solo.")
	if len(known) > 0 {
		w.tell("Already known: %s.", "Ya se conocen: %s.", strings.Join(known, ", "))
	}
	var ids []string
	advice := lang.T("Type whole numbers, such as 810, 811.", "Escriba números enteros, como 810, 811.")
	_, err = w.input(ctx, lang.T("Plans to add (Enter for none)", "Planes por agregar (Enter si ninguno)"), "", w.hint(advice, func(answer string) error {
		ids = strings.Fields(strings.ReplaceAll(answer, ",", " "))
		for _, id := range ids {
			if err := subscription.CheckID(id); err != nil {
				return err
			}
		}
		return nil
	}))
	if err != nil {
		return err
	}
	api := tilopay.NewReader(session.Tilopay(commerce), w.Now().Location())
	if ids = slices.DeleteFunc(ids, func(id string) bool { return !w.lookUpPlan(ctx, api, id) }); len(ids) == 0 {
		return nil
	}
	return w.administer(ctx, gate.Change{
		Action: "setup plans", Needs: operators.AsOwner, Commerce: w.commerce, Resource: tools.Resource{Kind: "plans"},
		Summary: func() string { return strings.Join(ids, ",") },
		Apply: func(ctx context.Context, tx *database.Tx, _ operators.Operator) error {
			return subscription.Remember(ctx, tx, w.commerce, ids...)
		},
	})
}

// lookUpPlan shows what an id names, so that a slip is noticed. Only a plan that Tilopay denies having is dropped.
func (w *wizard) lookUpPlan(ctx context.Context, api *tilopay.Reader, id string) (keep bool) {
	plan, err := api.Plan(ctx, id)
	switch {
	case fault.Is(err, fault.NotFound):
		w.tell("%s: Tilopay has no such plan, so it was left out.", "%s: Tilopay no tiene ese plan, así que no se agregó.", id)
		return false
	case err != nil:
		w.tell("%s: added, though Tilopay did not confirm it.", "%s: agregado, aunque Tilopay no lo confirmó.", id)
	default:
		w.tell("%s: added, %s.", "%s: agregado, %s.", id, lang.Quote(lang.Clip(plan.Terms[tilopay.TermTitle], 60)))
	}
	return true
}
