package relay

import (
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
	existing, unread := effect.find(ctx, r.session)
	effect.Verifiable = unread == nil && existing == nil
	gifts, unvalued := r.couponGifts(ctx)
	effect.gifts = gifts
	public, _ := r.splitArgs()
	plan := effect.plan(tools.SameCreation(r.tool.Name, string(public.Bytes())), confirm.Preview{
		Summary: lang.T("Create a discount coupon", "Crear un cupón de descuento"),
		Details: r.details(),
		Consequence: lang.T("Anyone who has the coupon can subscribe for less, until it ends or is deleted.",
			"Quien tenga el cupón podrá suscribirse pagando menos, hasta que venza o se elimine."),
		Reversible: true,
	})
	plan.Refusal = unvalued
	return plan, nil
}

func (r *request) planCouponRemoval(ctx context.Context) (*tools.Plan, error) {
	effect := couponChange{Call: r.call(), Coupon: r.text(hosted.ID), Removes: true}
	existing, unread := effect.find(ctx, r.session)
	effect.Verifiable = existing != nil
	plan := effect.plan(tools.SameDay(r.tool.Name, effect.Coupon, r.text(hosted.Plan)), confirm.Preview{
		Summary: lang.T("Delete the coupon %s", "Eliminar el cupón %s", lang.Quote(effect.Coupon)),
		Details: append([]confirm.Detail{
			confirm.Quoted("Code", "Código", lang.Clip(couponCode(existing), 100)),
			confirm.Quoted("Discount", "Descuento", lang.Clip(existing.Field("discount"), 100)),
			confirm.Quoted("Kind of discount", "Tipo de descuento", lang.Clip(existing.Field("discount_type"), 100)),
		}, r.details(hosted.ID)...),
		Consequence: lang.T("No one can use the coupon again. It cannot be undone.",
			"Nadie podrá volver a usar el cupón. No se puede deshacer."),
	})
	plan.Unread = unread
	if unread == nil && existing == nil {
		plan.Refusal = fault.New(fault.NotFound, "there is no coupon %s; tilopay_recurring_list_coupons shows them",
			lang.Quote(effect.Coupon))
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
	// Verifiable is set if the list showed beforehand that the change had not been made, so that it can show it made.
	Verifiable bool `json:"telling"`

	gifts []tools.Gift
}

type couponChanged struct {
	Remote redact.Foreign `json:"remote,omitzero"`
}

func (c couponChange) plan(match tools.Match, preview confirm.Preview) *tools.Plan {
	return &tools.Plan{
		// A coupon's code is worth money, so the audit log gets a pseudonym.
		Resource: tools.Resource{Kind: "coupon", ID: c.Coupon, Personal: true},
		Facts:    c.Call.Pin.Version,
		Preview:  preview,
		Steps:    []tools.Step{{Effect: c, Match: match, Locks: []string{"coupon " + strings.ToLower(c.Coupon)}}},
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

// find looks for the coupon in the list, whose tool the server may not have.
// A nil row with no error means that it is surely absent.
func (c couponChange) find(ctx context.Context, session *hosted.Session) (*jsontree.Node, error) {
	cannotTell := fault.New(fault.UnexpectedResponse, "the list of coupons does not tell whether this one exists")
	pin, err := session.Pin(hosted.ListCoupons)
	if err != nil || c.Coupon == "" {
		return nil, cannotTell
	}
	plan := c.Call.text(hosted.Plan)
	listing, err := session.List(ctx, hosted.ListCoupons, hosted.Object(pin.Name(hosted.Plan), plan), nil)
	for _, row := range listing.Rows {
		rowPlan := row.Field("plan_id")
		samePlan := plan == "" || rowPlan == "" || rowPlan == plan
		if samePlan && strings.EqualFold(c.nameIn(row), c.Coupon) {
			return row, nil
		}
	}
	if err != nil {
		return nil, err
	}
	unnamed := func(row *jsontree.Node) bool { return c.nameIn(row) == "" }
	if !listing.Complete || slices.ContainsFunc(listing.Rows, unnamed) {
		return nil, cannotTell
	}
	return nil, nil
}

// nameIn reads a row's id or its code, whichever this change names its coupon by.
func (c couponChange) nameIn(row *jsontree.Node) string {
	if c.Removes && strings.Contains(strings.ToLower(c.Call.Pin.Name(hosted.ID)), "id") {
		return row.Field("coupon_id", "id")
	}
	return couponCode(row)
}

func (c couponChange) current(ctx context.Context, env *tools.Env) (*jsontree.Node, error) {
	return inSession(ctx, env, func(session *hosted.Session) (*jsontree.Node, error) { return c.find(ctx, session) })
}

// shownBy reports whether the list is as this change leaves it.
func (c couponChange) shownBy(row *jsontree.Node) bool {
	if c.Removes {
		return row == nil
	}
	return row != nil
}

type couponState struct {
	Exists bool           `json:"exists"`
	Coupon redact.Foreign `json:"coupon,omitzero"`
}

func (c couponChange) Observe(ctx context.Context, env *tools.Env, _ tools.Probe) (tools.Observation, error) {
	row, err := c.current(ctx, env)
	if err != nil {
		return tools.Observation{}, err
	}
	observation := tools.Observation{
		Summary: "coupon absent",
		State:   couponState{row != nil, redact.Foreign{Node: row}},
	}
	if row != nil {
		observation.Summary = "coupon listed"
	}
	if c.Verifiable && c.shownBy(row) {
		observation.Done = &tools.Receipt{Result: couponChanged{}}
	}
	return observation, nil
}

// Stands is false once the list shows the change undone.
func (c couponChange) Stands(ctx context.Context, env *tools.Env, _ tools.Receipt) (bool, error) {
	row, err := c.current(ctx, env)
	return err != nil || c.shownBy(row), nil
}
