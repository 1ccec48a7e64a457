package storefront

import (
	"context"
	"slices"
	"time"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/shop"
)

// tracking is when purchases have counted as orders. Its periods may overlap.
type tracking []trackedPeriod

// trackedPeriod is open while Until is zero.
type trackedPeriod struct{ Since, Until clock.Stamp }

func loadTracking(ctx context.Context, db database.Reader) (periods tracking, err error) {
	err = db.Select(ctx, &periods, "SELECT since, until FROM order_periods ORDER BY since")
	return periods, err
}

// everTracked is loadTracking for a tool that needs orders to have been enabled.
func everTracked(ctx context.Context, env *tools.Env) (tracking, error) {
	periods, err := loadTracking(ctx, env.DB)
	if err == nil && len(periods) == 0 {
		err = fault.New(fault.NotConfigured,
			"orders have not been enabled. Call tilopay_orders_enable, with since to include earlier purchases")
	}
	return periods, err
}

func (t tracking) covers(date time.Time) bool {
	at := clock.At(date)
	return slices.ContainsFunc(t, func(p trackedPeriod) bool {
		return p.Since <= at && (p.Until == 0 || at <= p.Until)
	})
}

type trackingState struct {
	Enabled bool   `json:"orders_enabled"`
	Since   string `json:"tracked_since,omitempty"`
}

func (t tracking) state(caller tools.Caller) trackingState {
	if at := slices.IndexFunc(t, func(p trackedPeriod) bool { return p.Until == 0 }); at >= 0 {
		return trackingState{true, caller.LocalTime(t[at].Since.Time())}
	}
	return trackingState{}
}

// trackingStart opens a period, or moves the open one's start earlier.
type trackingStart struct{ Since clock.Stamp }

func (trackingStart) Kind() string       { return "orders.enable" }
func (trackingStart) Needs() tools.Needs { return tools.Needs{Scope: operators.Write} }

func (s trackingStart) Apply(ctx context.Context, tx *tools.Tx) (any, error) {
	if err := shop.TrackOrders(ctx, tx, s.Since); err != nil {
		return nil, err
	}
	periods, err := loadTracking(ctx, tx.Tx)
	return periods.state(tx.Caller), err
}

type trackingEnd struct{}

func (trackingEnd) Kind() string       { return "orders.disable" }
func (trackingEnd) Needs() tools.Needs { return removes }

func (trackingEnd) Apply(ctx context.Context, tx *tools.Tx) (any, error) {
	return trackingState{}, tx.Exec(ctx, "UPDATE order_periods SET until = ? WHERE until = 0", clock.At(tx.Now))
}

func (trackingEnd) Stands(ctx context.Context, env *tools.Env, _ tools.Receipt) (bool, error) {
	periods, err := loadTracking(ctx, env.DB)
	return !periods.state(env.Caller).Enabled, err
}

const trackingLock = "order tracking"

func enableOrders(_ context.Context, env *tools.Env, args ordersEnableArgs) (*tools.Plan, error) {
	since := env.Now.Truncate(time.Second) // As Tilopay's dates are.
	if args.Since != "" {
		day, err := clock.ParseDay(args.Since, env.Settings.Zone)
		if err != nil || day.After(env.Now) {
			return nil, fault.New(fault.InvalidArguments, "since must be today or an earlier day")
		}
		since = day
	}
	return &tools.Plan{
		Preview: confirm.Preview{
			Summary: lang.T("Track product purchases as orders", "Llevar las compras de productos como pedidos"),
			Details: []confirm.Detail{confirm.Fact("Since", "Desde", args.Since)},
			Consequence: lang.T("Each paid purchase is listed as a new order. Nothing changes for customers.",
				"Cada compra pagada aparecerá como un pedido nuevo. Nada cambia para los clientes."),
			Reversible: true,
		},
		Resource: tools.Resource{Kind: "orders"},
		Steps:    []tools.Step{{Effect: trackingStart{clock.At(since)}, Locks: []string{trackingLock}}},
	}, nil
}

func disableOrders(ctx context.Context, env *tools.Env, _ ordersDisableArgs) (*tools.Plan, error) {
	periods, err := everTracked(ctx, env)
	state := periods.state(env.Caller)
	plan := &tools.Plan{
		Preview: confirm.Preview{
			Summary: lang.T("Stop tracking new purchases as orders", "Dejar de llevar las compras nuevas como pedidos"),
			Details: []confirm.Detail{confirm.Fact("Tracked since", "Se llevan desde", state.Since)},
			Consequence: lang.T(
				"Customers can still buy, but their purchases will not be listed as orders. Earlier orders stay.",
				"Los clientes podrán seguir comprando, pero sus compras no aparecerán como pedidos. "+
					"Los pedidos anteriores se conservan."),
			Reversible: true,
		},
		Resource: tools.Resource{Kind: "orders"},
		Steps: []tools.Step{{
			Effect: trackingEnd{}, Match: tools.SameDay("disable orders"), Locks: []string{trackingLock},
		}},
	}
	if !state.Enabled {
		plan.Refusal = fault.New(fault.InvalidArguments,
			"orders are already disabled; tilopay_orders_enable starts them again")
	}
	return plan, err
}
