package payments

import (
	"context"
	"fmt"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/base/parallel"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
)

type requested = modifyTransactionItemsItem

func modifyTransaction(ctx context.Context, env *tools.Env, args modifyTransactionArgs) (*tools.Plan, error) {
	items, err := requestedItems(args)
	if err != nil {
		return nil, err
	}
	orders, err := parallel.Map(ctx, items, func(ctx context.Context, item requested) (ledger.Order, error) {
		return getOrder(ctx, env, item.OrderNumber)
	})
	if err != nil {
		return nil, err
	}
	if len(args.Items) == 0 {
		return planOne(ctx, env, items[0], orders[0])
	}
	return planSeveral(items, orders)
}

func planOne(ctx context.Context, env *tools.Env, item requested, order ledger.Order) (*tools.Plan, error) {
	payment, err := onlyPayment(order)
	if err != nil {
		return nil, err
	}
	payment.Email, err = customerOf(ctx, env, payment)
	if err != nil {
		return nil, err
	}
	before := balanceOf(order)
	after := before
	step, refusal := modificationStep(item, order, &after)
	return &tools.Plan{
		Resource: tools.Resource{Kind: "order", ID: order.Number},
		Preview:  previewOne(env, item.Action, step, payment, before, after),
		Facts:    []balance{before},
		Steps:    []tools.Step{step},
		Refusal:  refusal,
	}, nil
}

func planSeveral(items []requested, orders []ledger.Order) (*tools.Plan, error) {
	plan := &tools.Plan{Batch: true, Resource: tools.Resource{Kind: "orders"}}
	var facts []balance
	// left is what each order has once the items before have had their turn.
	left := map[string]*balance{}
	for i, order := range orders {
		if _, err := onlyPayment(order); err != nil {
			return nil, err
		}
		before := balanceOf(order)
		facts = append(facts, before)
		if left[order.Number] == nil {
			left[order.Number] = new(before)
		}
		step, refusal := modificationStep(items[i], order, left[order.Number])
		plan.Steps = append(plan.Steps, step)
		if plan.Refusal == nil {
			plan.Refusal = refusal
		}
	}
	plan.Facts = facts
	plan.Preview = confirm.Preview{
		Summary: lang.T("Modify %d payments, for %s in all",
			"Modificar %d pagos, por %s en total", len(items), plan.Money()),
		Consequence: lang.T("Money moves on each of these orders. It cannot be undone.",
			"Se mueve dinero en cada una de estas órdenes. No se puede deshacer."),
	}
	return plan, nil
}

func requestedItems(args modifyTransactionArgs) ([]requested, error) {
	items := args.Items
	single := requested{args.OrderNumber, args.Action, args.Amount}
	switch {
	case len(items) > 0 && single != requested{}:
		return nil, fault.New(fault.InvalidArguments, "give items, or orderNumber and action, but not both")
	case len(items) == 0 && (single.OrderNumber == "" || single.Action == ""):
		return nil, fault.New(fault.InvalidArguments,
			"orderNumber and action (capture, refund or reverse) are required")
	case len(items) == 0:
		items = []requested{single}
	}
	for _, item := range items {
		if item.Amount == 0 && item.Action != "reverse" {
			return nil, fault.New(fault.InvalidArguments,
				"amount is required to %s; tilopay_get_transaction shows what the order has left", item.Action)
		}
	}
	return items, nil
}

// modificationStep plans one item and takes it from left. The step is complete
// even with a refusal, since having been done already is one reason why nothing remains.
func modificationStep(item requested, order ledger.Order, left *balance) (step tools.Step, refusal error) {
	sum := money.Money{Amount: item.Amount, Currency: left.Currency}
	refuseIf := func(when bool, format string, args ...any) {
		if when && refusal == nil {
			refusal = fault.New(fault.InvalidArguments, "the order %s %s",
				lang.Quote(order.Number), fmt.Sprintf(format, args...))
		}
	}
	refuseIf(capturePending(order), "has a capture whose result Tilopay has not given yet. Check it in Tilopay's panel")
	step.Match = tools.SameDay(item.Action, order.Number, sum)
	switch item.Action {
	case "capture":
		refuseIf(left.Held == 0, "has no open hold to capture")
		refuseIf(sum.Amount > left.Held, "holds only %s %s", sum.Currency, left.Held)
		left.Held = 0 // It is not refundable yet: a batch goes on even if this capture fails.
		step.Line = lang.T("Capture %s", "Cobrar %s", sum)
	case "refund":
		refuseIf(left.Held > 0, "is only a hold, so nothing was charged; release it with the action reverse")
		refuseIf(left.Captured == 0, "has not been captured, so there is nothing to refund yet")
		refuseIf(sum.Amount > left.Refundable, "has only %s %s left to refund", sum.Currency, left.Refundable)
		left.Refundable -= sum.Amount
		step.Line = lang.T("Refund %s", "Reembolsar %s", sum)
	default:
		sum.Amount = left.Held + left.Refundable
		refuseIf(sum.Amount == 0, "has nothing left to reverse")
		refuseIf(item.Amount != 0 && item.Amount != sum.Amount,
			"would lose all of its %s to a reversal, whatever amount is given; use the action refund for a part", sum)
		step.Match = tools.SameDay(item.Action, order.Number)
		step.Line = lang.T("Reverse %s", "Reversar %s", sum)
		if left.Held > 0 {
			step.Line = lang.T("Release the hold of %s", "Liberar la retención de %s", sum)
		}
		left.Held, left.Refundable = 0, 0
	}
	if order.Payments()[0].Test {
		step.Line = lang.T("%s (test mode)", "%s (modo de prueba)", step.Line)
	}
	step.Effect = modification{Order: order.Number, Action: item.Action, Money: sum, Before: order.IDs()}
	step.Money = sum
	step.Locks = orderLock(order.Number)
	step.Who = order.Number
	return step, refusal
}

func previewOne(
	env *tools.Env, action string, step tools.Step, payment ledger.Movement, before, after balance,
) confirm.Preview {
	in := func(amount money.Amount) money.Money { return money.Money{Amount: amount, Currency: before.Currency} }
	preview := confirm.Preview{
		Summary: lang.T("%s on the order %s", "%s en la orden %s", step.Line, lang.Quote(before.OrderNumber)),
		Details: []confirm.Detail{
			confirm.Fact("Amount", "Monto", step.Money),
			confirm.Quoted("Customer", "Cliente", payment.Email),
			confirm.Quoted("Card ending", "Tarjeta terminada en", payment.Last),
		},
	}
	if before.Other != "" {
		warning := lang.T("the order also has %s, so the money may have gone back already",
			"la orden también tiene %s, así que el dinero quizá ya se devolvió", before.Other)
		preview.Details = append(preview.Details, confirm.Fact("Warning", "Advertencia", warning))
	}
	original := lang.T("%s on %s", "%s el %s", payment.Money(), env.LocalTime(payment.Date))
	if before.Held == 0 {
		preview.Details = append(preview.Details,
			confirm.Fact("Original payment", "Pago original", original),
			confirm.Fact("Refunded so far", "Reembolsado hasta ahora", in(before.Refunded)),
			confirm.Fact("Refundable before", "Reembolsable antes", in(before.Refundable)),
			confirm.Fact("Refundable after", "Reembolsable después", in(after.Refundable)))
		preview.Consequence = lang.T("The money goes back to the customer's card. It cannot be undone.",
			"El dinero vuelve a la tarjeta del cliente. No se puede deshacer.")
		return preview
	}
	preview.Details = append(preview.Details, confirm.Fact("Held", "Retenido", original))
	preview.Consequence = lang.T("The hold ends, and can no longer be captured.",
		"La retención termina y ya no se podrá cobrar.")
	if action == "capture" {
		preview.Details = append(preview.Details, confirm.Fact("Left uncharged for good",
			"Queda sin cobrar definitivamente", in(before.Held-step.Money.Amount)))
		preview.Consequence = lang.T("The customer's card is charged. Only a refund gives it back.",
			"Se cobra a la tarjeta del cliente. Solo un reembolso lo devuelve.")
	}
	if expired(env, payment) {
		preview.Details = append(preview.Details, confirm.Fact("Warning", "Advertencia",
			lang.T("the hold is over seven days old, so Tilopay has probably cancelled it",
				"la retención tiene más de siete días, así que probablemente Tilopay ya la anuló")))
	}
	return preview
}
