package payments

import (
	"context"
	"slices"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools/merchant/addressbook"
	"tilopay-mcp/tools/merchant/paylink"
	"tilopay-mcp/tools/merchant/subscription"
)

// person is someone whom a name can mean.
type person struct {
	Name  string `json:"name"`
	Email string `json:"email,omitempty"`
}

// byCustomer looks for payments under the customer's addresses, and on the charges made out to them.
func (s *search) byCustomer(ctx context.Context) error {
	filter := paylink.Filter{Email: s.Email, Charges: true, Deleted: true}
	if s.Email == "" {
		filter.Name = s.Name
	} else if s.names[s.Email] = ""; s.Name != "" {
		s.note("The email decides; name was not checked.")
	}
	links, err := paylink.Find(ctx, s.env, filter)
	if err == nil && s.Email == "" {
		err = s.resolve(ctx, links)
	}
	if err != nil {
		return err
	}
	wanted := func(m ledger.Movement) bool {
		_, theirs := s.names[m.Email]
		return theirs
	}
	if len(s.names) == 0 && len(links) == 0 {
		const untraceable = "Tilopay's rows carry no name, and no contact, subscriber, charge or page links %s to an email"
		if s.Amount == 0 {
			return fault.New(fault.NotFound, untraceable+", so it cannot be told whether they paid. Search by email or amount", lang.Quote(s.Name))
		}
		s.note(untraceable+". These are everyone's payments of that amount.", lang.Quote(s.Name))
		wanted, s.unattributed, s.incomplete = s.hasAmount, true, false
	}
	if err := s.scan(ctx, wanted); err != nil {
		return err
	}
	return s.readLinks(ctx, links, true)
}

// resolve finds everyone whom the name can mean. It never picks one of several.
func (s *search) resolve(ctx context.Context, links []paylink.Link) error {
	known, err := s.named(ctx)
	if err != nil {
		return err
	}
	traceable := map[string]bool{}
	for _, link := range links {
		known, traceable[lang.Fold(link.Client)] = append(known, person{link.Client, link.Email}), true
	}
	var people []person
	counted := map[string]bool{}
	for _, p := range known {
		if p.Email != "" && s.names[p.Email] == "" {
			people, s.names[p.Email] = append(people, p), p.Name
		}
		if p.Email != "" {
			counted[lang.Fold(p.Name)] = true
		}
	}
	for _, p := range known {
		if name := lang.Fold(p.Name); !counted[name] {
			if people, counted[name] = append(people, p), true; !traceable[name] {
				s.doubt("No email is known for %s, so their payments cannot be recognised.", lang.Quote(p.Name))
			}
		}
	}
	if s.unattributed = len(people) > 1; s.unattributed {
		s.note("The name fits %d people or addresses; see whose each match is, or search by email.", len(people))
	}
	s.result.People = people[:min(mostShown, len(people))]
	return nil
}

// named lists the contacts, customers of pages and subscribers who have the name.
func (s *search) named(ctx context.Context) ([]person, error) {
	contacts, err := addressbook.Named(ctx, s.env, s.Name)
	if err != nil {
		return nil, err
	}
	var people []person
	for _, contact := range contacts {
		people = append(people, person{contact.Name, contact.Email})
	}
	customers, err := pagesFor(ctx, s.env, s.Name)
	if err != nil {
		return nil, err
	}
	people = append(people, customers...)
	subscribers, coverage, err := subscription.Subscribers(ctx, s.env)
	if err != nil || len(coverage.Missed) > 0 {
		s.doubt("Some plans' subscribers could not be read, so the name may have an address that was not searched.")
	}
	words := lang.Words(s.Name)
	for _, subscriber := range subscribers {
		theirs := lang.Words(subscriber.Name)
		if !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(theirs, word) }) {
			people = append(people, person{subscriber.Name, subscriber.Email})
		}
	}
	return people, nil
}
