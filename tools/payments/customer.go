package payments

import (
	"cmp"
	"context"
	"slices"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools/merchant/customer"
	"tilopay-mcp/tools/merchant/debt"
	"tilopay-mcp/tools/merchant/paylink"
)

// person is someone whom a name can mean.
type person struct {
	customer.Customer
	Owes money.Totals `json:"owes,omitempty"`
}

// byCustomer looks for payments under the customer's addresses, and on the charges made out to them.
func (s *search) byCustomer(ctx context.Context) error {
	found, err := customer.Find(ctx, s.env, s.Name, s.Email)
	if err != nil {
		return err
	}
	links, err := s.chargesOf(ctx, found.People)
	if err != nil {
		return err
	}
	hasEmail := func(who customer.Customer) bool { return who.Email != "" }
	if len(links) == 0 && !slices.ContainsFunc(found.People, hasEmail) {
		return s.byUnknownName(ctx, found.Partial)
	}
	s.lookFor(found, links)
	err = s.scan(ctx, func(m ledger.Movement) bool {
		_, theirs := s.names[m.Email]
		return theirs
	})
	if err != nil {
		return err
	}
	charges, err := s.readLinks(ctx, links, true)
	if err != nil {
		return err
	}
	return s.addDebts(ctx, found, charges)
}

// chargesOf lists the charges under the name, and those under the people's addresses whatever name they bear.
func (s *search) chargesOf(ctx context.Context, people []customer.Customer) ([]paylink.Link, error) {
	var filters []paylink.Filter
	if s.Email == "" {
		filters = append(filters, paylink.Filter{Name: s.Name, Charges: true, Deleted: true})
	}
	if len(people) == 1 && people[0].Email != "" {
		filters = append(filters, paylink.Filter{Email: people[0].Email, Charges: true, Deleted: true})
	}
	var links []paylink.Link
	for _, filter := range filters {
		found, err := paylink.Find(ctx, s.env, filter)
		if err != nil {
			return nil, err
		}
		links = append(links, found...)
	}
	slices.SortFunc(links, func(a, b paylink.Link) int {
		return cmp.Or(cmp.Compare(b.Created, a.Created), cmp.Compare(b.ID, a.ID))
	})
	return slices.Compact(links), nil
}

func (s *search) byUnknownName(ctx context.Context, partial bool) error {
	const untraceable = "Tilopay's rows carry no name, and no contact, subscriber, charge or page links %s to an email"
	if s.Amount == 0 && partial {
		return fault.New(fault.ProviderError,
			"some plans' subscribers could not be read, and no one else is called %s. "+
				"Try again, or search by email or amount", lang.Quote(s.Name))
	}
	if s.Amount == 0 {
		return fault.New(fault.NotFound,
			untraceable+", so it cannot be told whether they paid. Search by email or amount", lang.Quote(s.Name))
	}
	s.note(untraceable+". These are everyone's payments of that amount.", lang.Quote(s.Name))
	s.unattributed = true
	return s.scan(ctx, s.hasAmount)
}

// lookFor takes on everyone whom the question can mean. It never picks one of several.
func (s *search) lookFor(found customer.Matches, links []paylink.Link) {
	s.people = found.People
	for _, who := range found.People {
		hasCharge := func(link paylink.Link) bool { return lang.Fold(link.Client) == lang.Fold(who.Name) }
		if who.Email != "" {
			s.names[who.Email] = who.Name
		} else if !slices.ContainsFunc(links, hasCharge) {
			s.doubt("No email is known for %s, so their payments cannot be recognised.", lang.Quote(who.Name))
		}
	}
	if s.Email != "" && s.Name != "" {
		s.note("The email decides; name was not checked.")
	}
	if s.Email == "" && found.Partial {
		s.doubt("Some plans' subscribers could not be read, so the name may have an address that was not searched.")
	}
	if len(found.People) > 1 {
		s.unattributed = true
		s.note("The name fits %d people or addresses; see whose each match is, or search by email or reference.",
			len(found.People))
	}
}

// addDebts says what is still owed, since a payment that was found may have been for something else.
func (s *search) addDebts(ctx context.Context, found customer.Matches, charges []paylink.State) error {
	found.People = found.People[:min(mostShown, len(found.People))]
	balance, err := debt.Of(ctx, s.env, found, charges)
	if err != nil {
		return err
	}
	for _, gap := range balance.Gaps {
		s.note("%s", gap)
	}
	if len(found.People) > 1 {
		for _, who := range found.People {
			s.result.People = append(s.result.People, person{who, balance.Of(who).Owes})
		}
		return nil
	}
	debtor := balance.Of(found.People[0])
	s.result.Owes = debtor.Owes
	s.result.Debts = debtor.Debts[:min(mostShown, len(debtor.Debts))]
	if s.Email == "" {
		s.result.People = []person{{Customer: found.People[0]}}
	}
	return nil
}

// notePaidTwice flags the customer's renewals and group charges. A charge is flagged when its link is read.
func (s *search) notePaidTwice(ctx context.Context) error {
	if len(s.names) == 0 {
		return nil
	}
	found, err := debt.PaidTwice(ctx, s.env, s.labels, clock.Span{Start: s.since, End: s.env.Now.Add(day)})
	for _, twice := range found {
		if _, theirs := s.names[twice.Email]; theirs && !twice.Certain() {
			s.note("The debt %s was recorded as paid by %s, and may have been paid by card too (order %s). "+
				"Ask the customer, and if they paid twice, refund one.", twice.Debt, twice.Method, twice.Order)
		}
	}
	return err
}

// isForAnother reports whether a charge was made out to someone other than those who are looked for.
func (s *search) isForAnother(link *paylink.Link) bool {
	if link == nil || link.Reusable || len(s.people) == 0 {
		return false
	}
	return !slices.ContainsFunc(s.people, func(who customer.Customer) bool {
		return link.MayBeFor(who.Name, who.Email)
	})
}
