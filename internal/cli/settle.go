package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/state/operators"
)

// settleByHand goes through the unknown outcomes with the owner, who looks each up in Tilopay's panel.
// An id narrows them to one operation.
func (a *app) settleByHand(ctx context.Context, id string) error {
	if !a.Attended() {
		return errors.New("without done or failed, this asks questions and needs a terminal. " +
			"A script can use `tilopay-mcp operations resolve ID done|failed`")
	}
	a.speak(ctx)
	g, session, err := a.Session(ctx)
	if err != nil {
		return err
	}
	actor, err := operators.Get(ctx, session.DB, a.Operator)
	if err != nil {
		return err
	}
	if err := actor.Require(operators.AsOwner); err != nil {
		return err
	}
	a.Tell("Asking Tilopay first…", "Primero se le pregunta a Tilopay…")
	if err := g.Settle(ctx); err != nil {
		return err
	}
	steps, err := operations.OpenSteps(ctx, session.DB, operations.Unknown)
	if err != nil {
		return err
	}
	if id != "" {
		steps = slices.DeleteFunc(steps, func(step operations.Step) bool { return step.Operation != id })
	}
	if len(steps) == 0 && id != "" {
		a.Tell("No write with the id %s has an unknown outcome.",
			"Ninguna operación con el id %s tiene un resultado desconocido.", lang.Quote(id))
	} else if len(steps) == 0 {
		a.Tell("Every write has a known outcome.", "Se conoce el resultado de todas las operaciones.")
	}
	for i, step := range steps {
		a.Tell("\n── %d of %d", "\n── %d de %d", i+1, len(steps))
		if err := a.showUnknown(ctx, session, step); err != nil {
			return err
		}
		if err := a.askOutcome(ctx, g, step); err != nil {
			return err
		}
	}
	return nil
}

// showUnknown gives what the owner needs to find a step in the panel.
func (a *app) showUnknown(ctx context.Context, session *installation.Session, step operations.Step) error {
	operation, _, err := operations.Get(ctx, session.DB, step.Operation)
	if err != nil {
		return err
	}
	rules, err := a.Settings(ctx, step.Commerce)
	if err != nil {
		return err
	}
	preview, approved, err := confirm.Approved(ctx, session.DB, session.Vault.Keys, operation.Approval)
	if err != nil {
		return err
	}
	var outcome operations.Outcome
	if err := session.Vault.Keys.Open(step.Outcome, &outcome); err != nil {
		return err
	}
	shown := preview.In(a.Language)
	switch {
	case !approved:
		a.Say("%s %s", operation.Tool, operation.Resource)
	case operation.Batch:
		a.Paragraph("", shown.Summary)
	default:
		shown.Consequence = ""
		a.Paragraph("", shown.String())
	}
	if outcome.Line != "" {
		a.Tell("In doubt: %s", "En duda: %s", lang.OneLine(outcome.Line))
	}
	if step.Amount > 0 {
		a.Tell("Amount in doubt: %s", "Monto en duda: %s", step.Money)
	}
	when := step.Created.Time().In(rules.Zone).Format(time.DateTime)
	a.Tell("Asked for on %s, in the account %s (%s).", "Se pidió el %s, en la cuenta %s (%s).",
		when, step.Commerce, operation.ID)
	return nil
}

func (a *app) askOutcome(ctx context.Context, g *gate.Gate, step operations.Step) error {
	a.Tell("Look for it in Tilopay's panel. Something from the last few minutes may not show yet.",
		"Búsquelo en el panel de Tilopay. Algo de los últimos minutos puede no aparecer todavía.")
	const unsure, happened = 0, 1
	chosen, err := a.Choose(ctx, unsure,
		lang.T("I do not know yet", "Todavía no lo sé"),
		lang.T("It is there: it happened", "Ahí está: sí se hizo"),
		lang.T("It is not there: it did not happen, and may be made again",
			"No está: no se hizo, y se puede volver a hacer"))
	if err != nil || chosen == unsure {
		return err
	}
	if _, err := g.Resolve(ctx, a.Operator, step.Operation, step.N+1, chosen == happened); err != nil {
		// Tilopay may have shown it meanwhile, and the other steps still need an answer.
		a.Tell("Your answer was not recorded.", "Su respuesta no se registró.")
		a.Detail(err)
		return nil
	}
	a.Tell("Recorded.", "Registrado.")
	return nil
}
