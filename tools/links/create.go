package links

import (
	"cmp"
	"context"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/paylink"
)

func createCharge(_ context.Context, env *tools.Env, args createChargeArgs) (*tools.Plan, error) {
	plan := planCreation(env, paylink.Link{
		Money: money.Money{Amount: args.Amount, Currency: args.Currency}, Reference: args.Reference, Description: args.Description,
		Client: args.Client, Email: args.ClientEmail, Phone: args.ClientPhone,
	}, tilopay.LinkHooks{CallbackURL: args.CallbackURL, WebhookURL: args.WebhookURL})
	plan.Preview.Consequence = lang.T("Whoever has the link can pay it once. Nothing is sent to the customer.",
		"Quien tenga el enlace puede pagarlo una vez. No se le envía nada al cliente.")
	return plan, nil
}

func createPaymentLink(_ context.Context, env *tools.Env, args createPaymentLinkArgs) (*tools.Plan, error) {
	price := money.Money{Amount: args.Amount, Currency: args.Currency}
	plan := planCreation(env, paylink.Link{
		Money: price, Reusable: true, Reference: cmp.Or(args.Reference, args.Description, price.String()), Description: args.Description,
	}, tilopay.LinkHooks{CallbackURL: args.CallbackURL, WebhookURL: args.WebhookURL})
	plan.Preview.Consequence = lang.T("Anyone with the link can pay it, any number of times, until it is deleted.",
		"Cualquier persona con el enlace puede pagarlo, las veces que quiera, hasta que se elimine.")
	return plan, nil
}

func planCreation(env *tools.Env, link paylink.Link, hooks tilopay.LinkHooks) *tools.Plan {
	create := paylink.NewCreate(env, link)
	create.Hooks = hooks
	step := create.Step()
	return &tools.Plan{
		Resource: tools.Resource{Kind: "link", ID: create.Link.Number}, Steps: []tools.Step{step},
		Preview: confirm.Preview{Summary: step.Line, Details: terms(link), Reversible: true},
	}
}

// terms describes a link in a preview.
func terms(link paylink.Link) []confirm.Detail {
	kind := lang.T("single use", "de un solo uso")
	if link.Reusable {
		kind = lang.T("reusable", "reutilizable")
	}
	return []confirm.Detail{
		confirm.Fact("Amount", "Monto", link.Money),
		confirm.Fact("Kind", "Tipo", kind),
		confirm.Quoted("Customer", "Cliente", link.Client),
		confirm.Quoted("Reference", "Referencia", link.Reference),
		confirm.Quoted("Description", "Descripción", link.Description),
	}
}
