package reports

import (
	"context"
	"slices"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/addressbook"
	"tilopay-mcp/tools/merchant/paylink"
)

type customerTotals struct {
	Paid      sum `json:"paid"`
	Refunded  sum `json:"refunded"`
	Declined  sum `json:"declined"`
	Abandoned sum `json:"abandoned"`
}

type openCharge struct {
	ID        string `json:"id"`
	Reference string `json:"reference,omitempty"`
	money.Money
	Since  string         `json:"since"`
	Status paylink.Status `json:"status"`
	Doubt  string         `json:"cannot_tell_because,omitempty"`
	URL    string         `json:"url"`
}

type history struct {
	Email string `json:"email"`
	Name  string `json:"name,omitempty"`
	report[customerTotals]
	OpenCharges []openCharge      `json:"open_charges"`
	Note        string            `json:"note"`
	Movements   tools.List[entry] `json:"movements"`
}

func customerHistory(ctx context.Context, env *tools.Env, args customerHistoryArgs) (history, error) {
	who, err := identify(ctx, env, args)
	if err != nil {
		return history{}, err
	}
	var rows collector
	testRows, err := env.Scan(ctx, env.Period.Span, func(m ledger.Movement) {
		if m.Email == who.Email || m.Email == "" && m.Modifies != "" {
			rows.add(m)
		}
	})
	pile, err := rows.sorted(err)
	if err != nil {
		return history{}, err
	}
	movements := slices.DeleteFunc(slices.Collect(pile.All()), func(m *ledger.Movement) bool { return m.Email != who.Email })
	slices.Reverse(movements)
	totals := convert(tallyOf(slices.Values(movements), env.Settings.Zone), func(t *tally) customerTotals {
		return customerTotals{t.sales, t.returns, t.declines, t.abandoned}
	})
	owed, err := openCharges(ctx, env, who)
	return history{
		Email: who.Email, Name: who.Name, report: report[customerTotals]{totals, scanned{TestRows: testRows}}, OpenCharges: owed,
		Note:      "Movements are those of this range and this email; startDate reaches further back. Open charges are those made with this program, at any date.",
		Movements: tools.Map(tools.ListOf(movements), func(m *ledger.Movement) entry { return entryOf(env, m) }),
	}, err
}

// identify finds the email that Tilopay knows a customer by, and their name if we have it.
func identify(ctx context.Context, env *tools.Env, args customerHistoryArgs) (addressbook.Contact, error) {
	if args.Email != "" {
		contacts, err := addressbook.ByEmail(ctx, env, args.Email)
		return addressbook.Contact{Email: args.Email, Name: contacts[args.Email].Name}, err
	}
	if args.Name == "" {
		return addressbook.Contact{}, fault.New(fault.InvalidArguments, "give the customer's email, or their name")
	}
	people, err := addressbook.Named(ctx, env, args.Name)
	if err == nil && len(people) == 0 {
		var links []paylink.Link
		links, err = paylink.Find(ctx, env, paylink.Filter{Name: args.Name, Charges: true})
		for _, link := range links {
			if link.Email != "" && !slices.ContainsFunc(people, func(c addressbook.Contact) bool { return c.Email == link.Email }) {
				people = append(people, addressbook.Contact{Name: link.Client, Email: link.Email})
			}
		}
	}
	switch {
	case err != nil:
		return addressbook.Contact{}, err
	case len(people) > 1:
		return addressbook.Contact{}, addressbook.Ambiguous(args.Name, people)
	case len(people) == 0 || people[0].Email == "":
		return addressbook.Contact{}, fault.New(fault.NotFound, "no email is known for %s, and Tilopay's rows carry no names. Give the customer's email", lang.Quote(args.Name))
	}
	return people[0], nil
}

// openCharges lists what is owed under the customer's email, or under their very name with no email.
func openCharges(ctx context.Context, env *tools.Env, who addressbook.Contact) ([]openCharge, error) {
	links, err := paylink.Find(ctx, env, paylink.Filter{Email: who.Email, Open: true})
	if err == nil && who.Name != "" {
		var named []paylink.Link
		named, err = paylink.Find(ctx, env, paylink.Filter{Name: who.Name, Open: true})
		links = append(links, slices.DeleteFunc(named, func(link paylink.Link) bool {
			return link.Email != "" || lang.Fold(link.Client) != lang.Fold(who.Name)
		})...)
	}
	if err != nil {
		return nil, err
	}
	states, err := paylink.ReadAll(ctx, env, links)
	owed := []openCharge{}
	for _, s := range states {
		if s.Status == paylink.Unpaid || s.Status == paylink.CannotTell {
			owed = append(owed, openCharge{s.ID, s.Reference, s.Money, env.LocalTime(s.Created.Time()), s.Status, s.Doubt, s.URL})
		}
	}
	return owed, err
}
