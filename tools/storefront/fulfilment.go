package storefront

import (
	"cmp"
	"context"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

const (
	statusNew       = "new"
	statusCancelled = "cancelled"
)

func statusName(status string) lang.Text {
	return lang.T(status, map[string]string{
		statusNew:       "nuevo",
		"preparing":     "en preparación",
		"shipped":       "enviado",
		"delivered":     "entregado",
		statusCancelled: "cancelado",
	}[status])
}

// event is one change to an order's fulfilment.
type event struct {
	Status   string      `json:"order_status" db:"status"`
	Tracking string      `json:"tracking,omitempty" db:"tracking"`
	Note     string      `json:"note,omitempty" db:"note"`
	Operator string      `json:"by" db:"operator"`
	At       clock.Stamp `json:"at" db:"at"`
}

func historyOf(ctx context.Context, env *tools.Env, paymentID string) (events []event, err error) {
	err = env.DB.Select(ctx, &events,
		"SELECT status, tracking, note, operator, at FROM order_events WHERE payment = ? ORDER BY n", paymentID)
	return events, err
}

// fulfilment adds an event to the order of a payment.
type fulfilment struct {
	Payment string
	Event   event
}

func (fulfilment) Kind() string       { return "order.status" }
func (fulfilment) Needs() tools.Needs { return tools.Needs{Scope: operators.Write} }

func (f fulfilment) Apply(ctx context.Context, tx *tools.Tx) (any, error) {
	e := f.Event
	return e, tx.Exec(ctx, "INSERT INTO order_events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
		tx.Commerce, f.Payment, e.Status, e.Tracking, e.Note, e.Operator, e.At)
}

// Stands lets an order go back to a status that it has left.
func (f fulfilment) Stands(ctx context.Context, env *tools.Env, _ tools.Receipt) (bool, error) {
	events, err := historyOf(ctx, env, f.Payment)
	if len(events) == 0 {
		return false, err
	}
	last := events[len(events)-1]
	return last.Status == f.Event.Status && last.Tracking == f.Event.Tracking && last.Note == f.Event.Note, nil
}

type statusChange struct {
	order
	Previous string `json:"previous_status"`
	Note     string `json:"note,omitempty"`
}

func updateOrderStatus(ctx context.Context, env *tools.Env, args ordersUpdateStatusArgs) (*tools.Plan, error) {
	o, refundable, err := findOrder(ctx, env, args.OrderNumber)
	if err != nil {
		return nil, err
	}
	if o.Payment == testCard && args.Status != statusCancelled {
		return nil, fault.New(fault.InvalidArguments,
			"%s was made with a test card, so no money arrived and nothing should be sent. It can only be cancelled",
			lang.Quote(o.Number))
	}
	result := statusChange{order: o, Previous: o.Status}
	result.Status = args.Status
	result.Tracking = cmp.Or(args.Tracking, o.Tracking)
	switch {
	case args.Status == statusCancelled && refundable > 0 && o.Payment != testCard:
		result.Note = "No money was returned. tilopay_modify_transaction can refund up to " +
			money.Money{Amount: refundable, Currency: o.Currency}.String() + "."
	case args.Status != statusCancelled && o.Refunded >= o.Amount:
		result.Note = "This order has been refunded in full. Tell the merchant before anything is sent."
	}
	return &tools.Plan{
		Preview: confirm.Preview{
			Summary: lang.T("Mark the order %s as %s", "Marcar el pedido %s como %s",
				lang.Quote(o.Number), statusName(args.Status)),
			Details: []confirm.Detail{
				confirm.Fact("Status before", "Estado anterior", statusName(o.Status)),
				confirm.Fact("Amount", "Monto", o.Money),
				confirm.Quoted("Product", "Producto", o.Product),
				confirm.Quoted("Tracking", "Número de guía", args.Tracking),
			},
			Consequence: lang.T("Only the record here changes. No money moves, and the customer is not told.",
				"Solo cambia el registro. No se mueve dinero ni se avisa al cliente."),
			Reversible: true,
		},
		Resource: tools.Resource{Kind: "order", ID: o.Number}, Result: result,
		Steps: []tools.Step{{
			Effect: fulfilment{
				o.paymentID,
				event{args.Status, args.Tracking, args.Note, env.Operator.Name, clock.At(env.Now)},
			},
			Match: tools.SameDay("order status", o.paymentID, args.Status),
			Locks: []string{"fulfilment " + o.paymentID},
		}},
	}, nil
}
