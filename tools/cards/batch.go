package cards

import (
	"cmp"
	"context"
	"slices"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/wallet"
)

const maxBatch = 500

// batch gathers the charges of one call.
type batch struct {
	env  *tools.Env
	args savedCardsCreatePaymentsArgs

	dues    []due
	details []confirm.Detail
	skipped []skipped
}

type skipped struct {
	ID  string `json:"affiliate_id"`
	Who string `json:"who"`
	Why string `json:"why"`
}

func createPayments(ctx context.Context, env *tools.Env, args savedCardsCreatePaymentsArgs) (*tools.Plan, error) {
	if len(args.Users)+len(args.Groups) == 0 {
		return nil, fault.New(fault.InvalidArguments, "give users, groups or both; tilopay_saved_cards_list_affiliates and tilopay_saved_cards_list_groups list them")
	}
	if err := refuseCardNumber(args.Reason); err != nil {
		return nil, err
	}
	b := &batch{env: env, args: args}
	if err := b.addGroups(ctx); err != nil {
		return nil, err
	}
	if err := b.addUsers(ctx); err != nil {
		return nil, err
	}
	if err := b.skip(); err != nil {
		return nil, err
	}
	switch {
	case len(b.dues) == 0:
		return nil, fault.New(fault.InvalidArguments, "there is nobody to charge: the groups have no active member who is not excluded")
	case len(b.dues) > maxBatch:
		return nil, fault.New(fault.InvalidArguments, "that makes %d charges, and the limit is %d; split it over several calls", len(b.dues), maxBatch)
	}
	return b.plan(), nil
}

func (b *batch) addGroups(ctx context.Context) error {
	if len(b.args.Groups) == 0 {
		return nil
	}
	groups, err := complete(b.env.Tilopay.Groups(ctx))
	if err != nil {
		return err
	}
	for _, asked := range b.args.Groups {
		group, err := groupRoll(groups).find(asked.ID)
		if err == nil {
			err = b.addGroup(ctx, group, asked)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) addGroup(ctx context.Context, group tilopay.Group, asked savedCardsCreatePaymentsGroupsItem) error {
	sum, priceErr := priced(money.Money{Amount: asked.Amount, Currency: asked.Currency}, group.Amount, group.Currency, "the group "+lang.Quote(group.ID))
	day, err := laterDay(b.env, asked.Date)
	if err = cmp.Or(priceErr, err); err != nil {
		return err
	}
	members, err := membersOf(ctx, b.env, group)
	// Tilopay's order is not known to be stable, and the preview has to be.
	slices.SortFunc(members, func(a, b tilopay.Affiliate) int {
		return cmp.Or(cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
	for _, member := range members {
		b.dues = append(b.dues, due{affiliate: member, sum: sum, day: day, byGroup: true})
	}
	b.details = append(b.details, confirm.Quoted("Group", "Grupo", cmp.Or(group.Name, group.ID)))
	return err
}

// skip takes out the members who are excluded or inactive. A name in exclude
// that fits no member is an error, since whoever was meant would be charged.
func (b *batch) skip() error {
	unused := slices.Clone(b.args.Exclude)
	b.dues = slices.DeleteFunc(b.dues, func(d due) bool {
		unused = slices.DeleteFunc(unused, d.isFor)
		why := lang.T("inactive", "inactivo")
		if slices.ContainsFunc(b.args.Exclude, d.isFor) {
			why = lang.T("excluded", "excluido")
		} else if !d.affiliate.Inactive() {
			return false
		}
		b.skipped = append(b.skipped, skipped{d.affiliate.ID, nameOf(d.affiliate), why.EN})
		b.details = append(b.details, confirm.Quoted("Not charged, "+why.EN, "No se le cobra, "+why.ES, nameOf(d.affiliate)))
		return true
	})
	if len(unused) > 0 {
		return cmp.Or[error](refuseCardNumber(unused[0]),
			fault.New(fault.NotFound, "exclude has %s, which is not the id or email of a member of these groups", lang.Quote(unused[0])))
	}
	return nil
}

// addUsers takes those who are named out of their groups, so that an exception to a group's amount is not a second charge.
func (b *batch) addUsers(ctx context.Context) error {
	if len(b.args.Users) == 0 {
		return nil
	}
	affiliates, err := complete(b.env.Tilopay.Affiliates(ctx, ""))
	if err != nil {
		return err
	}
	for _, asked := range b.args.Users {
		affiliate, err := affiliateRoll(affiliates).find(asked.ID)
		if err != nil {
			return err
		}
		whose := "the affiliate " + lang.Quote(affiliate.ID)
		if affiliate.Inactive() {
			return fault.New(fault.InvalidArguments, "%s has the status %s; leave them out", whose, lang.Quote(affiliate.Status))
		}
		sum, priceErr := priced(money.Money{Amount: asked.Amount, Currency: asked.Currency}, affiliate.BaseAmount, affiliate.Currency, whose)
		day, err := laterDay(b.env, asked.Date)
		if err = cmp.Or(priceErr, err); err != nil {
			return err
		}
		own := due{affiliate: affiliate, sum: sum, day: day}
		if slices.ContainsFunc(b.args.Exclude, own.isFor) {
			return fault.New(fault.InvalidArguments, "%s is in both users and exclude; keep one. An entry in users replaces the group's charge", whose)
		}
		b.dues = append(slices.DeleteFunc(b.dues, func(d due) bool { return d.byGroup && d.affiliate.ID == affiliate.ID }), own)
	}
	return nil
}

func (b *batch) plan() *tools.Plan {
	action := actionOf(b.args.Capture)
	plan := &tools.Plan{Batch: true, Resource: tools.Resource{Kind: "affiliates"}}
	consequence := consequenceOf(action)
	for _, d := range b.dues {
		plan.Steps = append(plan.Steps, d.step(b.env, action, b.args.Reason))
	}
	if slices.ContainsFunc(b.dues, due.scheduled) {
		consequence = lang.T("%s A charge with a date is left with Tilopay, and cannot be cancelled from here.",
			"%s Un cobro con fecha queda en manos de Tilopay y no se puede cancelar desde aquí.", consequence)
	}
	summary := lang.T("Make %d charges on enrolled cards, for %s in all", "Hacer %d cobros a tarjetas afiliadas, por %s en total", len(b.dues), plan.Money())
	note := "It is paid only if its observed.outcome is approved."
	if action == wallet.Hold {
		summary = lang.T("Make %d holds on enrolled cards, for %s in all", "Hacer %d retenciones a tarjetas afiliadas, por %s en total", len(b.dues), plan.Money())
		note = "It is held only if its observed.outcome is approved, and nothing is paid until it is captured."
	}
	if len(b.dues) == 1 {
		summary = lang.T("%s on an enrolled card", "%s en una tarjeta afiliada", wallet.Guarded("", action, b.dues[0].sum).Line)
	}
	plan.Preview = confirm.Preview{Summary: summary, Details: append(b.details, confirm.Quoted("Reason", "Motivo", b.args.Reason)), Consequence: consequence}
	plan.Result = struct {
		Requested money.Totals `json:"requested"`
		Skipped   []skipped    `json:"skipped,omitempty"`
		Note      string       `json:"note"`
	}{plan.Money(), b.skipped, "An item that is done was accepted by Tilopay. " + note}
	return plan
}
