package relay

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay/hosted"
	"tilopay-mcp/tools"
)

func (r *request) planCoupon(ctx context.Context) (*tools.Plan, error) {
	effect := couponChange{Call: r.call(), Coupon: r.text(hosted.Coupon)}
	existing, known := effect.find(ctx, r.session)
	effect.Telling = known && existing == nil
	public, _ := r.public()
	return effect.plan(tools.SameCreation(r.tool.Name, string(public.Bytes())), confirm.Preview{
		Summary: lang.T("Create a discount coupon", "Crear un cupón de descuento"),
		Details: r.details(),
		Consequence: lang.T("Anyone who has the coupon can subscribe for less, until it ends or is deleted.",
			"Quien tenga el cupón podrá suscribirse pagando menos, hasta que venza o se elimine."),
		Reversible: true,
	}), nil
}

func (r *request) planCouponRemoval(ctx context.Context) (*tools.Plan, error) {
	effect := couponChange{Call: r.call(), Coupon: r.text(hosted.ID), Removes: true}
	existing, known := effect.find(ctx, r.session)
	effect.Telling = existing != nil
	plan := effect.plan(tools.SameDay(r.tool.Name, effect.Coupon, r.text(hosted.Plan)), confirm.Preview{
		Summary: lang.T("Delete the coupon %s", "Eliminar el cupón %s", lang.Quote(effect.Coupon)),
		Details: append([]confirm.Detail{
			confirm.Quoted("Code", "Código", lang.Clip(couponCode(existing), 100)),
			confirm.Quoted("Discount", "Descuento", lang.Clip(existing.Field("discount"), 100)),
			confirm.Quoted("Kind of discount", "Tipo de descuento", lang.Clip(existing.Field("discount_type"), 100)),
		}, r.details(hosted.ID)...),
		Consequence: lang.T("No one can use the coupon again. It cannot be undone.", "Nadie podrá volver a usar el cupón. No se puede deshacer."),
	})
	if known && existing == nil {
		plan.Refusal = fault.New(fault.NotFound, "there is no coupon %s; tilopay_recurring_list_coupons shows them", lang.Quote(effect.Coupon))
	}
	return plan, nil
}

func couponCode(row *jsontree.Node) string { return row.Field("code", "coupon_code", "coupon") }

// couponChange is the effect of creating or deleting a coupon.
type couponChange struct {
	Call call `json:"call"`
	// Coupon is its id or its code, and is empty if the server is to choose the code.
	Coupon  string `json:"coupon"`
	Removes bool   `json:"removes"`
	// Telling is set if the list showed beforehand that the change had not been made, so that it can show it made.
	Telling bool `json:"telling"`
}

type couponChanged struct {
	Remote redact.Foreign `json:"remote,omitzero"`
}

func (c couponChange) plan(match tools.Match, preview confirm.Preview) *tools.Plan {
	return &tools.Plan{
		// A coupon's code is worth money, so the audit log gets a pseudonym.
		Resource: tools.Resource{Kind: "coupon", ID: c.Coupon, Personal: true}, Facts: c.Call.Pin.Version, Preview: preview,
		Steps: []tools.Step{{Effect: c, Match: match, Locks: []string{"coupon " + strings.ToLower(c.Coupon)}}},
	}
}

func (couponChange) Kind() string { return "hosted.coupon" }

func (c couponChange) Needs() tools.Needs {
	if c.Removes {
		return tools.Needs{Scope: operators.Destructive, Approval: confirm.Token}
	}
	return tools.Needs{Scope: operators.Operate, Approval: confirm.Token}
}

func (c couponChange) Send(ctx context.Context, wire *tools.Wire) (tools.Receipt, error) {
	reply, err := c.Call.send(ctx, wire)
	switch {
	case err != nil:
		return tools.Receipt{}, err
	case reply.AsksConfirmation():
		return tools.Receipt{}, reply.Confirmation(c.Call.Pin)
	}
	return tools.Receipt{Result: couponChanged{reply.Foreign()}}, nil
}

// find looks for the coupon in the list, whose tool the server may not have. It reports whether its answer is sure.
func (c couponChange) find(ctx context.Context, session *hosted.Session) (row *jsontree.Node, known bool) {
	pin, err := session.Pin(hosted.ListCoupons)
	if err != nil || c.Coupon == "" {
		return nil, false
	}
	plan := c.Call.text(hosted.Plan)
	listing, err := session.List(ctx, hosted.ListCoupons, hosted.Object(pin.Name(hosted.Plan), plan), nil)
	byID := c.Removes && strings.Contains(strings.ToLower(c.Call.Pin.Name(hosted.ID)), "id")
	name := func(row *jsontree.Node) string {
		if byID {
			return row.Field("coupon_id", "id")
		}
		return couponCode(row)
	}
	for _, row := range listing.Rows {
		if strings.EqualFold(name(row), c.Coupon) && (plan == "" || cmp.Or(row.Field("plan_id"), plan) == plan) {
			return row, true
		}
	}
	return nil, err == nil && listing.Complete && !slices.ContainsFunc(listing.Rows, func(row *jsontree.Node) bool { return name(row) == "" })
}

func (c couponChange) look(ctx context.Context, env *tools.Env) (*jsontree.Node, error) {
	return look(ctx, env, func(session *hosted.Session) (*jsontree.Node, error) {
		row, known := c.find(ctx, session)
		if !known {
			return nil, fault.New(fault.UnexpectedResponse, "the list of coupons does not tell whether this one exists")
		}
		return row, nil
	})
}

func (c couponChange) Observe(ctx context.Context, env *tools.Env, _ tools.Probe) (tools.Observation, error) {
	row, err := c.look(ctx, env)
	if err != nil {
		return tools.Observation{}, err
	}
	observation := tools.Observation{Summary: "coupon absent", State: struct {
		Exists bool           `json:"exists"`
		Coupon redact.Foreign `json:"coupon,omitzero"`
	}{row != nil, redact.Foreign{Node: row}}}
	if row != nil {
		observation.Summary = "coupon listed"
	}
	if c.Telling && c.Removes == (row == nil) {
		observation.Done = &tools.Receipt{Result: couponChanged{}}
	}
	return observation, nil
}

// Stands is false once the list shows the change undone.
func (c couponChange) Stands(ctx context.Context, env *tools.Env, _ tools.Receipt) (bool, error) {
	row, err := c.look(ctx, env)
	return err != nil || c.Removes == (row == nil), nil
}
