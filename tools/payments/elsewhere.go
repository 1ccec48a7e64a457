package payments

import (
	"cmp"
	"context"
	"time"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/addressbook"
	"tilopay-mcp/tools/merchant/debt"
	"tilopay-mcp/tools/merchant/elsewhere"
	"tilopay-mcp/tools/merchant/message"
	"tilopay-mcp/tools/merchant/paylink"
)

// planPaidElsewhere records a debt as paid outside Tilopay and sends its receipt, or takes such a record back.
func planPaidElsewhere(ctx context.Context, env *tools.Env, args sendReceiptArgs, channel string) (*tools.Plan, error) {
	recorded, err := recordOf(ctx, env, args.OrderNumber)
	if err != nil {
		return nil, err
	}
	if args.PaidBy == "none" {
		return planUndo(args, channel, recorded)
	}
	payment, err := paymentFor(ctx, env, args.OrderNumber, recorded)
	if err != nil {
		return nil, err
	}
	payment.Method = elsewhere.Method(args.PaidBy)
	payment.Operator = env.Operator.Name
	if channel == "" {
		channel, err = usualChannel(ctx, env, payment)
		if err != nil {
			return nil, err
		}
	}
	p := purchaseElsewhere(payment)
	p.date = time.Time{} // The moment of recording differs between the preview and the approval.
	plan, result, err := p.plan(ctx, env, args, channel)
	if err != nil {
		return nil, err
	}
	marking := elsewhere.Marking{Payment: payment, Corrects: recorded != nil}.Step()
	for i := range plan.Steps {
		plan.Steps[i].Match = tools.Match{} // The record alone tells a repeat. A corrected one needs its own receipt.
	}
	plan.Steps = append([]tools.Step{marking}, plan.Steps...)
	plan.Preview.Summary = marking.Line
	plan.Preview.Details = append(describeDebt(payment), plan.Preview.Details...)
	plan.Preview.Consequence = lang.T(
		"It is no longer owed, and its reminders stop. It is never counted among Tilopay's sales. %s",
		"Deja de estar pendiente y se detienen sus recordatorios. Nunca se cuenta entre las ventas de Tilopay. %s",
		plan.Preview.Consequence)
	plan.Preview.Reversible = channel != byEmail
	result.Note = stillPayable(payment.Debt)
	plan.Result = struct {
		sentReceipt
		money.Money
		RecordedBy string `json:"recorded_by"`
	}{result, payment.Money, payment.Operator}
	if recorded != nil && recorded.Method == payment.Method {
		plan.Refusal = fault.New(fault.InvalidArguments,
			"%s recorded that as paid by %s on %s. Leave out paid_by to send its receipt",
			recorded.Operator, recorded.Method, env.LocalTime(recorded.Recorded.Time()))
	}
	return plan, nil
}

// recordOf finds the record of a debt, or of a charge under any of its names.
func recordOf(ctx context.Context, env *tools.Env, id string) (*elsewhere.Payment, error) {
	link, err := paylink.Get(ctx, env, id)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return nil, err
	}
	return elsewhere.Get(ctx, env, cmp.Or(link.Number, id))
}

// paymentFor describes the payment of an open debt. A correction keeps its record's day.
func paymentFor(
	ctx context.Context, env *tools.Env, id string, recorded *elsewhere.Payment,
) (elsewhere.Payment, error) {
	if recorded != nil {
		return *recorded, nil
	}
	owed, err := debt.Find(ctx, env, id)
	if err != nil {
		return elsewhere.Payment{}, err
	}
	if owed.Money == nil {
		return elsewhere.Payment{}, fault.New(fault.UnexpectedResponse,
			"Tilopay does not give this subscription's price. "+
				"Move its expiry with tilopay_recurring_edit_subscriber instead")
	}
	who := owed.Customer
	contacts, err := addressbook.ByEmail(ctx, env, who.Email)
	return elsewhere.Payment{
		Debt:        owed.ID,
		Money:       *owed.Money,
		Name:        cmp.Or(who.Name, contacts[who.Email].Name),
		Email:       who.Email,
		Phone:       cmp.Or(who.Phone, contacts[who.Email].Phone),
		Description: owed.Description,
		Recorded:    clock.At(env.Now),
	}, err
}

// usualChannel never lets the lack of an address or of a mail server keep a payment from being recorded.
func usualChannel(ctx context.Context, env *tools.Env, payment elsewhere.Payment) (string, error) {
	channels, err := env.Gate.Channels(ctx)
	switch {
	case channels.Mail && payment.Email != "":
		return byEmail, err
	case payment.Phone != "":
		return byWhatsApp, err
	}
	return notSent, err
}

// stillPayable says how the customer could come to pay twice.
func stillPayable(id string) string {
	switch debt.KindOf(id) {
	case debt.Subscription:
		return "Tilopay was not told, and may still charge their card for this renewal, " +
			"which tilopay_account_status would flag. Moving their expiry on by one period with " +
			"tilopay_recurring_edit_subscriber should prevent it, though Tilopay does not say so."
	case debt.GroupCharge:
		return "Tilopay was not told. Leave them out of any retry of that group charge."
	}
	return "Its link can still be paid, and a card payment within 60 days would be flagged in " +
		"tilopay_account_status. tilopay_delete_payment_link closes it."
}

func planUndo(args sendReceiptArgs, channel string, recorded *elsewhere.Payment) (*tools.Plan, error) {
	if channel != "" && channel != notSent {
		return nil, fault.New(fault.InvalidArguments, "paid_by none sends nothing; leave out channel, email and phone")
	}
	if recorded == nil {
		return nil, fault.New(fault.NotFound,
			"%s is not recorded as paid outside Tilopay, so there is nothing to take back",
			lang.Quote(args.OrderNumber))
	}
	undo := elsewhere.Marking{Payment: *recorded}
	undo.Method = ""
	step := undo.Step()
	return &tools.Plan{
		Resource: tools.Resource{Kind: "order", ID: recorded.Debt},
		Steps:    []tools.Step{step},
		Preview: confirm.Preview{
			Summary: step.Line,
			Details: append(describeDebt(*recorded),
				confirm.Fact("Recorded by", "Registrado por", recorded.Operator)),
			Consequence: lang.T(
				"It is owed again, unless it was paid by card. Reminders that were skipped stay skipped.",
				"Vuelve a estar pendiente, salvo que se haya pagado con tarjeta. "+
					"Los recordatorios omitidos no se reanudan."),
			Reversible: true,
		},
		Result: sentReceipt{Order: recorded.Debt, Channel: notSent},
	}, nil
}

func describeDebt(payment elsewhere.Payment) []confirm.Detail {
	return []confirm.Detail{
		confirm.Quoted("Customer", "Cliente", payment.Name+" "+payment.Email),
		confirm.Quoted("For", "Concepto", payment.Description),
		confirm.Fact("Order", "Orden", payment.Debt),
	}
}

func purchaseElsewhere(payment elsewhere.Payment) purchase {
	return purchase{
		number:      payment.Debt,
		paid:        payment.Money,
		date:        payment.Recorded.Time(),
		customer:    addressbook.Contact{Name: payment.Name, Email: payment.Email, Phone: payment.Phone},
		description: payment.Description,
		how:         []message.Row{message.Line("Paid by", "Medio de pago", payment.Method.Text())},
	}
}
