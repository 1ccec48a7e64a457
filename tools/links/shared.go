package links

import (
	"cmp"
	"context"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/paylink"
)

// shared is a link on its way to a customer. Of one that was not made here, only the URL is known.
type shared struct {
	paylink.Link
	// stranger marks a link that is not known to be this commerce's.
	stranger bool
}

// toShare refuses a link that is known to be of no use to a customer.
func toShare(ctx context.Context, env *tools.Env, url string) (shared, error) {
	link, found, err := paylink.Lookup(ctx, env, url)
	switch {
	case err != nil:
		return shared{}, err
	case !found:
		vouched, err := paylink.Vouched(ctx, env, url)
		return shared{paylink.Link{URL: url}, !vouched}, err
	case link.Deleted != 0:
		return shared{}, spent(link, paylink.Deleted)
	}
	paid, err := paylink.SeenPaid(ctx, env, link.ID)
	if paid {
		err = spent(link, paylink.Paid)
	}
	return shared{Link: link}, err
}

func spent(link paylink.Link, how paylink.Status) error {
	return fault.New(fault.InvalidArguments, "the link %s has been %s, so no one can pay it; tilopay_create_charge makes a new one", link.ID, how)
}

// describe takes the caller's terms for the message, which must not name a price other than the link's.
func (s *shared) describe(env *tools.Env, price money.Money, description string) error {
	s.Description = cmp.Or(description, s.Description)
	if s.ID == "" {
		s.Money = money.Money{Amount: price.Amount, Currency: cmp.Or(price.Currency, env.Settings.Currency)}
	} else if cmp.Or(price.Amount, s.Amount) != s.Amount || cmp.Or(price.Currency, s.Currency) != s.Currency {
		return fault.New(fault.InvalidArguments, "that link charges %s, which is not the amount and currency given. Leave them out, or make a link for the other amount", s.Money)
	}
	return nil
}

// plan starts a plan that shares the link, asking for a yes if the money could go to someone else.
func (s shared) plan(summary, consequence lang.Text) *tools.Plan {
	plan := &tools.Plan{
		Resource: tools.Resource{Kind: "link", ID: cmp.Or(s.ID, s.URL)},
		Preview:  confirm.Preview{Summary: summary, Consequence: consequence, Details: []confirm.Detail{confirm.Quoted("Link", "Enlace", s.URL)}},
	}
	if s.ID != "" {
		plan.Preview.Details = append(plan.Preview.Details, confirm.Fact("Amount", "Monto", s.Money))
	}
	if s.stranger {
		plan.Needs.Approval = confirm.Token
		plan.Preview.Summary = lang.T("%s that was not made here", "%s que no se creó aquí", summary)
		plan.Preview.Consequence = lang.T("This link is not known to be this business's, so it could pay someone else. Open it and check the name and amount first. %s",
			"No se sabe si este enlace es de este negocio, así que podría pagarle a otra persona. Ábralo y revise antes el nombre y el monto. %s", consequence)
	}
	return plan
}
