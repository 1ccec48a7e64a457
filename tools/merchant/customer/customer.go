// Package customer turns a name into a customer, and an email into a name.
//
// Tilopay's rows carry an email and no name. Names come from the contacts, the
// charges, the checkouts, the saved cards and the subscribers of known plans.
package customer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/addressbook"
	"tilopay-mcp/tools/merchant/checkout"
	"tilopay-mcp/tools/merchant/paylink"
	"tilopay-mcp/tools/merchant/subscription"
	"tilopay-mcp/tools/merchant/wallet"
)

// Customer is one person, as far as can be told: two emails are two customers, whatever their names.
type Customer struct {
	Name  string `json:"name"`
	Email string `json:"email,omitempty"`
	// Phone is set only on someone with no email, to tell them from a namesake.
	Phone string `json:"phone,omitempty"`
}

// Owns reports whether a record is this customer's: by its email or, where neither has one, by its name.
func (c Customer) Owns(name, email, phone string) bool {
	if c.Email != "" || email != "" {
		return c.Email == email
	}
	return lang.Fold(name) == lang.Fold(c.Name) && (c.Phone == "" || c.Phone == phone)
}

// Matches is everyone whom a name or an email can mean.
type Matches struct {
	People []Customer
	// Plans are the known plans, with these people's subscriptions read just now.
	Plans []*subscription.Plan
	// Partial means that some plan could not be read, so someone may be missing.
	Partial bool
}

// Find looks an email up or, given none, a name. An email always gives one customer, even a stranger.
// A name fits whole words, blind to case and accents: "Ana" is Ana Mora, and neither Mariana nor Anabel.
func Find(ctx context.Context, env *tools.Env, name, email string) (Matches, error) {
	if email != "" {
		return withEmail(ctx, env, email)
	}
	known, err := namedHere(ctx, env, name)
	if err != nil {
		return Matches{}, err
	}
	words := lang.Words(name)
	concerns := func(s subscription.Subscriber) bool {
		hasEmail := func(c Customer) bool { return c.Email != "" && c.Email == s.Email }
		return lang.HasWords(s.Name, words) || slices.ContainsFunc(known, hasEmail)
	}
	found, err := withPlans(subscription.Recent(ctx, env, concerns))
	if err != nil {
		return Matches{}, err
	}
	isStranger := len(known) == 0 && !slices.ContainsFunc(subscription.SubscribersOf(found.Plans), concerns)
	if isStranger { // They may have subscribed since the plans were last read.
		found, err = withPlans(subscription.Recent(ctx, env, func(subscription.Subscriber) bool { return true }))
		if err != nil {
			return Matches{}, err
		}
	}
	for _, s := range subscription.SubscribersOf(found.Plans) {
		if lang.HasWords(s.Name, words) {
			known = append(known, Customer{Name: s.Name, Email: s.Email})
		}
	}
	found.People = distinct(known)
	return found, nil
}

// One is Find for a question about one customer, who must have an email or a charge.
// It never picks one of several namesakes.
func One(ctx context.Context, env *tools.Env, name, email string) (Customer, Matches, error) {
	if email == "" && lang.Fold(name) == "" {
		return Customer{}, Matches{}, fault.New(fault.InvalidArguments, "give the customer's email, or their name")
	}
	found, err := Find(ctx, env, name, email)
	if err != nil {
		return Customer{}, Matches{}, err
	}
	exact := slices.DeleteFunc(slices.Clone(found.People), func(c Customer) bool {
		return lang.Fold(c.Name) != lang.Fold(name)
	})
	if len(exact) > 0 {
		found.People = exact
	}
	if len(found.People) > 1 {
		return Customer{}, Matches{}, ambiguous(name, found.People)
	}
	if len(found.People) == 1 && found.People[0].Email != "" {
		return found.People[0], found, nil
	}
	if found.Partial {
		return Customer{}, Matches{}, fault.New(fault.ProviderError,
			"some plans' subscribers could not be read, and no one else called %s has a known email. "+
				"Try again, or give the email", lang.Quote(name))
	}
	charges, err := chargesNamed(ctx, env, name)
	if err != nil {
		return Customer{}, Matches{}, err
	}
	if len(found.People) == 1 && len(charges) > 0 {
		return found.People[0], found, nil
	}
	return Customer{}, Matches{}, fault.New(fault.NotFound,
		"no email is known for %s, and Tilopay's rows carry no names. Give the customer's email", lang.Quote(name))
}

func ambiguous(name string, people []Customer) error {
	const shown = 20
	var candidates []string
	for _, c := range people[:min(shown, len(people))] {
		candidates = append(candidates, fmt.Sprintf("%s (%s)", c.Name, cmp.Or(c.Email, c.Phone, "no email")))
	}
	return fault.Among(candidates, "%s fits %d customers. Ask which one is meant, and give their email. "+
		"For one who has none, tilopay_find_payment shows what each paid and owes",
		lang.Quote(name), len(people))
}

func withEmail(ctx context.Context, env *tools.Env, email string) (Matches, error) {
	concerns := func(s subscription.Subscriber) bool { return s.Email == email }
	found, err := withPlans(subscription.Recent(ctx, env, concerns))
	if err != nil {
		return Matches{}, err
	}
	names, err := Names(ctx, env, found.Plans)
	found.People = []Customer{{Name: names[email], Email: email}}
	return found, err
}

// withPlans goes on without the plans that Tilopay does not give.
func withPlans(plans []*subscription.Plan, coverage subscription.Coverage, err error) (Matches, error) {
	if err != nil && len(coverage.Missed) == 0 {
		return Matches{}, err
	}
	return Matches{Plans: plans, Partial: !coverage.Whole()}, nil
}

func chargesNamed(ctx context.Context, env *tools.Env, name string) ([]paylink.Link, error) {
	return paylink.Find(ctx, env, paylink.Filter{Name: name, Charges: true, Deleted: true})
}

// namedHere lists those who have the name in this program's own records.
func namedHere(ctx context.Context, env *tools.Env, name string) (people []Customer, _ error) {
	contacts, err := addressbook.Named(ctx, env, name)
	if err != nil {
		return nil, err
	}
	for _, contact := range contacts {
		people = append(people, Customer{contact.Name, contact.Email, contact.Phone})
	}
	orders, err := checkout.Named(ctx, env, name)
	if err != nil {
		return nil, err
	}
	for _, order := range orders {
		people = append(people, Customer{order.Name, order.Email, order.Phone})
	}
	charges, err := chargesNamed(ctx, env, name)
	if err != nil {
		return nil, err
	}
	for _, charge := range charges {
		people = append(people, Customer{charge.Client, charge.Email, charge.Phone})
	}
	cards, err := wallet.List(env, "").All(ctx)
	if err != nil {
		return nil, err
	}
	words := lang.Words(name)
	for _, card := range cards {
		if lang.HasWords(card.Name, words) {
			people = append(people, Customer{Name: card.Name, Email: card.Email})
		}
	}
	return people, nil
}

// distinct keeps one customer for each email, and then one for each name that no email goes with.
// Where a name has several phones, each phone that no email goes with is a customer of its own.
func distinct(mentions []Customer) (people []Customer) {
	type line struct{ name, phone string }
	lines := map[line]bool{}
	phonesOf := map[string]int{}
	for _, c := range mentions {
		l := line{lang.Fold(c.Name), c.Phone}
		if c.Phone != "" && !lines[l] {
			lines[l] = true
			phonesOf[l.name]++
		}
	}
	emails := map[string]bool{}
	taken := map[line]bool{}
	for _, c := range mentions {
		if c.Email == "" {
			continue
		}
		if !emails[c.Email] {
			people = append(people, Customer{Name: c.Name, Email: c.Email})
		}
		emails[c.Email] = true
		name := lang.Fold(c.Name)
		taken[line{name, ""}] = true
		taken[line{name, c.Phone}] = true
	}
	for _, c := range mentions {
		name := lang.Fold(c.Name)
		if phonesOf[name] < 2 {
			c.Phone = ""
		} else if c.Phone == "" {
			continue // It is one of those who have a phone, but which cannot be told.
		}
		if l := (line{name, c.Phone}); !taken[l] {
			people = append(people, c)
			taken[l] = true
		}
	}
	return people
}
