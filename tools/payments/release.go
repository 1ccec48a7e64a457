package payments

import (
	"context"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
)

// release is the effect of ending a hold that another has replaced.
type release struct {
	modification
	Replacement string `json:"replacement"`
}

type released struct {
	Order string `json:"released_order"`
}

type releaseState struct {
	Previous any `json:"previous"`
}

func releaseStep(old ledger.Order, sum money.Money, replacement string) tools.Step {
	return tools.Step{
		Effect: release{modification{Order: old.Number, Action: "reverse", Money: sum, Before: old.IDs()}, replacement},
		Match:  tools.SameDay("release replaced hold", old.Number),
		Target: tools.Resource{Kind: "order", ID: old.Number},
		Locks:  append(orderLock(old.Number), orderLock(replacement)...),
		Line:   lang.T("Release the old hold of %s", "Liberar la retención anterior de %s", sum), Who: old.Number,
	}
}

func (release) Kind() string { return "payment.release_replaced" }

func (r release) Send(ctx context.Context, wire *tools.Wire) (tools.Receipt, error) {
	if err := r.check(ctx, wire.Env); err != nil {
		return tools.Receipt{}, fault.From(err).With(fault.Unsent)
	}
	receipt, err := r.modification.Send(ctx, wire)
	receipt.Result = released{r.Order}
	return receipt, err
}

// check looks at both orders at the last moment. An approval in test mode
// secures nothing, and reversing a hold that was captured meanwhile would refund it.
func (r release) check(ctx context.Context, env *tools.Env) error {
	replacement, err := ledger.Find(ctx, env.Tilopay, r.Replacement)
	if err != nil {
		return err
	}
	if !secures(env, replacement) {
		return fault.New(fault.Stale,
			"the old hold was kept, because Tilopay does not show a real hold under the new order %s. "+
				"Its list may be late, or the account may be in test mode. "+
				"Check with tilopay_get_transaction, then call again", r.Replacement)
	}
	old, err := ledger.Get(ctx, env.Tilopay, r.Order)
	if err == nil && (old.Held() == 0 || capturePending(old)) {
		err = fault.New(fault.Stale, "the old hold was captured or released meanwhile, so it was left alone. "+
			"The new hold %s stands; reverse it with tilopay_modify_transaction if it is not needed", r.Replacement)
	}
	return err
}

func (r release) Observe(ctx context.Context, env *tools.Env, probe tools.Probe) (tools.Observation, error) {
	seen, err := r.modification.Observe(ctx, env, probe)
	seen.State = releaseState{seen.State}
	if seen.Done != nil {
		seen.Done.Result = released{r.Order}
	}
	return seen, err
}

// secures reports whether an order holds real money, or has captured it and not returned it.
func secures(env *tools.Env, order ledger.Order) bool {
	payments := order.Payments()
	if len(payments) == 0 || payments[0].Test {
		return false
	}
	stillHeld := order.Held() > 0 && !expired(env, payments[0])
	return stillHeld || order.Refundable() > 0
}
