package cards

import (
	"context"
	"slices"
	"strings"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
)

// profileField is one text of a profile.
type profileField struct {
	argument, english, spanish string
	text                       **string
}

func fieldsOf(p *tilopay.Profile) []profileField {
	return []profileField{
		{"name", "Name", "Nombre", &p.Name},
		{"lastname", "Last name", "Apellidos", &p.LastName},
		{"company", "Company", "Empresa", &p.Company},
		{"phone", "Phone", "Teléfono", &p.Phone},
		{"address", "Address", "Dirección", &p.Address},
		{"city", "City", "Ciudad", &p.City},
		{"state", "State", "Provincia", &p.State},
		{"zipcode", "Postal code", "Código postal", &p.ZipCode},
		{"country", "Country", "País", &p.Country},
	}
}

func askedProfile(args savedCardsEditAffiliateArgs) tilopay.Profile {
	asked := tilopay.Profile{
		LastName: args.Lastname, Company: args.Company, Phone: args.Phone, Address: args.Address,
		City: args.City, State: args.State, ZipCode: args.Zipcode, Country: args.Country,
	}
	if args.Name != "" {
		asked.Name = &args.Name
	}
	if args.BaseAmount != 0 {
		asked.BaseAmount = &args.BaseAmount
	}
	return asked
}

func editAffiliate(ctx context.Context, env *tools.Env, args savedCardsEditAffiliateArgs) (*tools.Plan, error) {
	asked := askedProfile(args)
	if asked == (tilopay.Profile{}) {
		return nil, fault.New(fault.InvalidArguments, "give at least one field to change")
	}
	affiliate, err := findAffiliate(ctx, env, args.AffiliateID)
	if err != nil {
		return nil, err
	}
	merged, changes, err := merge(affiliate, asked)
	if err != nil {
		return nil, err
	}
	reprices := asked.BaseAmount != nil && *asked.BaseAmount != value(affiliate.BaseAmount)
	edit := affiliateEdit{ID: affiliate.ID, Profile: merged, Reprices: reprices}
	if reprices {
		edit.gifts = affiliateCut(affiliate, *asked.BaseAmount)
	}
	plan := &tools.Plan{
		Preview: confirm.Preview{
			Summary: lang.T("Edit the affiliate %s", "Editar el afiliado %s", lang.Quote(affiliate.ID)),
			Details: []confirm.Detail{
				confirm.Fact("Usual amount before",
					"Monto habitual anterior", amountOrUnknown(affiliate.BaseAmount, affiliate.Currency)),
				confirm.Fact("Usual amount after",
					"Monto habitual nuevo", amountOrUnknown(merged.BaseAmount, affiliate.Currency)),
				confirm.Quoted("Customer", "Cliente", nameOf(affiliate)),
			},
			Consequence: lang.T(
				"Later charges that name this affiliate and no amount use the usual one. "+
					"A charge of a whole group uses the group's. Nobody is charged now.",
				"Los próximos cobros individuales a este afiliado usarán el monto habitual, "+
					"salvo que indiquen otro. Los de un grupo usan el del grupo. No se le cobra a nadie ahora."),
			Reversible: true,
		},
		Facts:    merged,
		Resource: tools.Resource{Kind: "affiliate", ID: affiliate.ID},
		Steps: []tools.Step{{
			Effect: edit,
			Match:  tools.SameCreation("edit affiliate", affiliate.ID, texts(merged)),
			Locks:  []string{affiliateLock(affiliate.ID)},
		}},
	}
	for _, change := range changes {
		plan.Edit(change)
	}
	if edit.shows(affiliate) {
		plan.Refusal = fault.New(fault.InvalidArguments, "the affiliate has those values already")
	}
	return plan, nil
}

func affiliateLock(id string) string { return "affiliate " + id }

// merge fills in what was not asked for. Tilopay may clear a field that it is not sent, so every one must be known.
func merge(
	affiliate tilopay.Affiliate, asked tilopay.Profile,
) (merged tilopay.Profile, changes []tools.Edit, err error) {
	merged = asked
	var unknown []string
	before := fieldsOf(&affiliate.Profile)
	for i, field := range fieldsOf(&merged) {
		switch old := *before[i].text; {
		case *field.text != nil:
			changes = append(changes, tools.Edit{
				Field:  field.argument,
				Label:  lang.T(field.english, field.spanish),
				Old:    value(old),
				New:    **field.text,
				Unread: old == nil,
			})
		case old == nil:
			unknown = append(unknown, field.argument)
		default:
			*field.text = old
		}
	}
	if merged.BaseAmount == nil {
		merged.BaseAmount = affiliate.BaseAmount
	}
	if merged.BaseAmount == nil {
		unknown = append(unknown, "base_amount")
	}
	if len(unknown) > 0 {
		err = fault.New(fault.UnexpectedResponse,
			`Tilopay does not report this affiliate's %s, and an edit could erase them. `+
				`Give them too (or name them in clear), or use Tilopay's panel`, strings.Join(unknown, ", "))
	}
	return merged, changes, err
}

// texts lists a profile's values, to compare it with another.
func texts(profile tilopay.Profile) []string {
	all := []string{value(profile.BaseAmount).String()}
	for _, field := range fieldsOf(&profile) {
		all = append(all, value(*field.text))
	}
	return all
}

// affiliateEdit is the effect of replacing an affiliate's profile.
type affiliateEdit struct {
	ID       string          `json:"affiliate_id"`
	Profile  tilopay.Profile `json:"profile"`
	Reprices bool            `json:"reprices"`

	gifts []tools.Gift
}

func (affiliateEdit) Kind() string { return "collect.edit_affiliate" }

func (e affiliateEdit) Needs() tools.Needs { return editNeeds(e.Reprices) }

func (e affiliateEdit) shows(affiliate tilopay.Affiliate) bool {
	return slices.Equal(texts(e.Profile), texts(affiliate.Profile))
}

func (e affiliateEdit) receipt() tools.Receipt {
	return tools.Receipt{Result: struct {
		ID string `json:"affiliate_id"`
	}{e.ID}}
}

func (e affiliateEdit) Send(ctx context.Context, wire *tools.Wire) (tools.Receipt, error) {
	return e.receipt(), wire.API.EditAffiliate(ctx, e.ID, e.Profile)
}

func (e affiliateEdit) Observe(ctx context.Context, env *tools.Env, _ tools.Probe) (tools.Observation, error) {
	affiliate, err := findAffiliate(ctx, env, e.ID)
	if err != nil {
		return tools.Observation{}, err
	}
	seen := tools.Observation{State: affiliate, Summary: "base_amount=" + value(affiliate.BaseAmount).String()}
	if e.shows(affiliate) {
		seen.Done = new(e.receipt())
	}
	return seen, nil
}

func (e affiliateEdit) Stands(ctx context.Context, env *tools.Env, _ tools.Receipt) (bool, error) {
	seen, err := e.Observe(ctx, env, tools.Probe{})
	return seen.Done != nil, err
}
