package recurring

import (
	"context"
	"slices"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/subscription"
)

func editPlan(ctx context.Context, env *tools.Env, args recurringEditPlanArgs) (*tools.Plan, error) {
	given, err := givenTerms(env, args)
	if err != nil {
		return nil, err
	}
	if len(given) == 0 {
		return nil, fault.New(fault.InvalidArguments, "give at least one term to change, such as title or status")
	}
	current, err := subscription.Get(ctx, env, args.PlanID)
	if err != nil {
		return nil, err
	}
	if current.Unreadable != nil {
		return nil, current.Unreadable
	}
	heads := count(current)
	edit := planEdit{
		ID:          current.ID,
		Before:      current.Terms,
		After:       merged(current.Terms, given),
		Notices:     current.Notices,
		Tiers:       current.Tiers,
		Subscribers: heads.live(),
	}
	plan := &tools.Plan{
		Resource: tools.Resource{Kind: "plan", ID: edit.ID}, Facts: edit, Preview: edit.preview(current, heads),
		Steps: []tools.Step{
			{Effect: edit, Match: tools.SameDay("edit plan", edit.ID, given), Locks: []string{planLock(edit.ID)}},
		},
	}
	edit.showChanges(plan)
	required, optional := edit.After.Unknown()
	switch {
	case len(edit.changed()) == 0:
		plan.Refusal = fault.New(fault.InvalidArguments, "the plan %s already has those terms", edit.ID)
	case len(required) > 0:
		plan.Refusal = fault.New(fault.UnexpectedResponse,
			"Tilopay replaces a plan whole, and its answer about the plan %s lacks: %s. "+
				"Give those too, as its panel shows them, or edit the plan there", edit.ID, argumentNames(required))
	case len(optional) > 0 && !args.AcceptUnread:
		plan.Refusal = fault.New(fault.UnexpectedResponse,
			"Tilopay's answer about the plan %s lacks these, so an edit could clear them: %s. "+
				"Give them too, as its panel shows them, or pass accept_unread if the person accepts losing them",
			edit.ID, argumentNames(optional))
	}
	return plan, nil
}

// showChanges adds each changed term to a plan's preview.
func (e planEdit) showChanges(plan *tools.Plan) {
	masked := false
	for _, term := range e.changed() {
		if !isTyped(term) {
			change := transition(termValue(e.Before, term), termValue(e.After, term))
			plan.Preview.Details = append(plan.Preview.Details, termDetail(term, change))
			continue
		}
		old, known := e.Before[term]
		edit := tools.Edit{Field: string(term), Label: termLabel(term), Old: old, New: e.After[term], Unread: !known}
		if old != "" && slices.Contains(callbacks, term) {
			edit.Typed = redact.Callback(old)
			masked = true
		}
		plan.Edit(edit)
	}
	if masked {
		plan.Preview.Reversible = false
		plan.Preview.Consequence = lang.T(
			"%s Only the owner can see the whole old address afterwards, "+
				"with `tilopay-mcp operations show OPERATION_ID`.",
			"%s Después, solo el propietario podrá ver la dirección anterior completa, "+
				"con `tilopay-mcp operations show OPERATION_ID`.", plan.Preview.Consequence)
	}
}

func planLock(id string) string { return "plan " + id }

func (e planEdit) preview(plan *subscription.Plan, heads headcount) confirm.Preview {
	preview := confirm.Preview{
		Summary:     lang.T("Edit the subscription plan %s", "Modificar el plan de suscripción %s", e.ID),
		Details:     []confirm.Detail{heads.detail(), planTitle(plan)},
		Consequence: lang.T("The plan's prices stay as they are.", "Los precios del plan quedan igual."),
		Reversible:  true,
	}
	switch {
	case e.togglesBilling() && e.After[tilopay.TermStatus] == tilopay.PlanInactive:
		preview.Summary = lang.T("Deactivate the subscription plan %s", "Desactivar el plan de suscripción %s", e.ID)
		preview.Consequence = lang.T("No one can sign up, and its subscribers can be expected to stop being charged.",
			"Nadie podrá suscribirse y es de esperar que se deje de cobrar a sus suscriptores.")
	case e.togglesBilling() && e.Before[tilopay.TermStatus] == tilopay.PlanInactive:
		preview.Summary = lang.T("Reactivate the subscription plan %s", "Reactivar el plan de suscripción %s", e.ID)
		preview.Consequence = lang.T("Its subscribers' cards can be charged again, perhaps at once.",
			"Se podrá volver a cobrar a las tarjetas de sus suscriptores, quizá de inmediato.")
	case e.affectsBilling():
		preview.Consequence = lang.T("This can change when and how much its subscribers are charged.",
			"Esto puede cambiar cuándo y cuánto se cobra a sus suscriptores.")
	}
	if e.redirects() {
		preview.Reversible = false
		preview.Consequence = lang.T(
			"%s What Tilopay reports while a webhook is changed never reaches the old address.",
			"%s Lo que Tilopay informe mientras un webhook esté cambiado nunca llegará a la dirección anterior.",
			preview.Consequence)
	}
	if slices.Contains(differing(e.Before, e.After), tilopay.TermCurrency) {
		warning := lang.T("prices are not converted: the same numbers will be charged in %s",
			"los precios no se convierten: se cobrarán las mismas cifras en %s", e.After[tilopay.TermCurrency])
		preview.Details = append(preview.Details, confirm.Fact("Warning", "Advertencia", warning))
	}
	if _, unread := e.After.Unknown(); len(unread) > 0 {
		preview.Reversible = false
		preview.Consequence = lang.T("%s These terms could not be read, and Tilopay may clear them: %s.",
			"%s Estos datos no se pudieron leer y Tilopay podría borrarlos: %s.",
			preview.Consequence, argumentNames(unread))
	}
	return preview
}
