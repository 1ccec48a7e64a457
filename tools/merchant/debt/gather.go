package debt

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/parallel"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/addressbook"
	"tilopay-mcp/tools/merchant/customer"
	"tilopay-mcp/tools/merchant/paylink"
	"tilopay-mcp/tools/merchant/sale"
	"tilopay-mcp/tools/merchant/subscription"
)

// Covers says which debts can be known.
const Covers = "Charges and group charges made here, " +
	"and one period's price of each overdue subscription to a known plan."

// sources are what a balance is made from.
type sources struct {
	Charges []paylink.State
	Plans   []*subscription.Plan
	// Partial means that some plan could not be read.
	Partial bool
}

// Everyone returns the whole commerce's balance as it stands.
func Everyone(ctx context.Context, env *tools.Env) (Balance, error) {
	var from sources
	err := parallel.Do(ctx,
		func(ctx context.Context) (err error) {
			from.Charges, err = OpenCharges(ctx, env, "")
			return err
		},
		func(ctx context.Context) error {
			plans, coverage, err := subscription.Plans(ctx, env, "")
			from.Plans = plans
			from.Partial = !coverage.Whole()
			if len(coverage.Missed) > 0 {
				return nil
			}
			return err
		})
	if err != nil {
		return Balance{}, err
	}
	return from.balance(ctx, env, anyone)
}

// mostAsked is how many charges one call asks Tilopay about, which fits a far Tilopay's limit.
const mostAsked = 40

// OpenCharges says how the open charges that fit a search stand, newest first. It asks
// about each if they are few. Of many, it asks only about those that a sale could have paid.
func OpenCharges(ctx context.Context, env *tools.Env, search string) ([]paylink.State, error) {
	open, err := paylink.Find(ctx, env, paylink.Filter{Open: true, Search: search})
	if err != nil {
		return nil, err
	}
	if len(open) <= mostAsked {
		return paylink.ReadAll(ctx, env, open)
	}
	labels, err := sale.Known(ctx, env)
	if err != nil {
		return nil, err
	}
	oldest := max(open[len(open)-1].Created, clock.At(env.Now.Add(-groupMemory)))
	span := clock.Span{Start: oldest.Time().Add(-day), End: env.Now.Add(day)}
	sales := paylink.Sales{}
	if _, err := env.Scan(ctx, span, func(m ledger.Movement) { labels.Note(sales, &m) }); err != nil {
		return nil, err
	}
	traced, err := paylink.Owed(ctx, env, sales, span.Start, mostAsked)
	if err != nil {
		return nil, err
	}
	byID := map[string]paylink.State{}
	for _, state := range traced {
		byID[state.ID] = state
	}
	states := make([]paylink.State, len(open))
	for i, link := range open {
		state, exists := byID[link.ID]
		if !exists { // An earlier call found it gone from Tilopay.
			state = paylink.State{Link: link, Status: paylink.Deleted, Gone: true}
		}
		states[i] = state
	}
	return states, nil
}

// Quickly is Everyone with few requests, given the sales since a date. It asks only about
// the charges that those could have paid, and about the plans that were not read lately.
func Quickly(ctx context.Context, env *tools.Env, sales paylink.Sales, since time.Time) (Balance, error) {
	plans, coverage, err := subscription.Recent(ctx, env, func(subscription.Subscriber) bool { return false })
	if err != nil && len(coverage.Missed) == 0 {
		return Balance{}, err
	}
	charges, err := paylink.Owed(ctx, env, sales, since, sale.MostLinks)
	if err != nil {
		return Balance{}, err
	}
	return sources{Charges: charges, Plans: plans, Partial: !coverage.Whole()}.balance(ctx, env, anyone)
}

func anyone(string) bool { return true }

// Of returns the balance of the people whom a search found. It reads their open charges, but for those given.
func Of(ctx context.Context, env *tools.Env, found customer.Matches, read []paylink.State) (Balance, error) {
	open, err := paylink.Find(ctx, env, paylink.Filter{Open: true})
	if err != nil {
		return Balance{}, err
	}
	from := sources{Plans: found.Plans, Partial: found.Partial}
	var unread []paylink.Link
	for _, link := range open {
		if !slices.ContainsFunc(found.People, func(who customer.Customer) bool { return mayBeFor(link, who) }) {
			continue
		}
		if at := slices.IndexFunc(read, func(state paylink.State) bool { return state.ID == link.ID }); at >= 0 {
			from.Charges = append(from.Charges, read[at])
		} else {
			unread = append(unread, link)
		}
	}
	states, err := paylink.ReadAll(ctx, env, unread)
	if err != nil {
		return Balance{}, err
	}
	from.Charges = append(from.Charges, states...)
	isTheirs := func(email string) bool {
		return slices.ContainsFunc(found.People, func(who customer.Customer) bool { return who.Email == email })
	}
	balance, err := from.balance(ctx, env, isTheirs)
	for _, debtor := range balance.Debtors {
		if debtor.Email == "" && !slices.ContainsFunc(found.People, debtor.is) {
			balance.Gaps = append(balance.Gaps, fmt.Sprintf(
				"The charge %s is for a %s with no email, and several customers have that name, "+
					"so it is in no one's owes.", debtor.Debts[0].ID, lang.Quote(debtor.Name)))
		}
	}
	return balance, err
}

func mayBeFor(link paylink.Link, who customer.Customer) bool {
	if link.Email != "" {
		return link.Email == who.Email
	}
	return who.Name != "" && lang.Fold(link.Client) == lang.Fold(who.Name)
}

func (s sources) balance(ctx context.Context, env *tools.Env, wanted func(email string) bool) (Balance, error) {
	var balance Balance
	names, err := customer.Names(ctx, env, s.Plans)
	if err != nil {
		return balance, err
	}
	debts, err := chargeDebts(ctx, env, s.Charges, names)
	if err != nil {
		return balance, err
	}
	doubtful := slices.DeleteFunc(slices.Clone(debts), func(debt Debt) bool { return debt.Doubt == "" })
	if len(doubtful) > 0 {
		balance.Gaps = append(balance.Gaps, fmt.Sprintf(
			"%d charge(s) may have been paid, and are in no total. Asking again checks more.", len(doubtful)))
	}
	if s.Partial {
		balance.Gaps = append(balance.Gaps, "Some plans could not be read, so overdue subscriptions may be missing.")
	}
	today := subscription.Today(env)
	for _, member := range subscription.SubscribersOf(s.Plans) {
		if !wanted(member.Email) || !member.Plan.Bills(today) {
			continue
		}
		if member.Overdue() {
			debts = append(debts, renewal(member))
		} else if member.PausedByOwner && member.DaysLeft < 0 {
			balance.Paused = append(balance.Paused,
				Paused{member.Name, member.Email, member.PaidUntil, member.ResumeOn})
		}
	}
	failed, err := failedGroupCharges(ctx, env, wanted)
	if fault.Is(err, fault.Internal) {
		return balance, err
	}
	if err != nil {
		balance.Gaps = append(balance.Gaps, "Failed group charges are missing: "+err.Error())
	}
	balance.Debtors = group(append(debts, failed...), names, env.LocalDate(env.Now))
	return balance, addPhones(ctx, env, balance.Debtors)
}

func addPhones(ctx context.Context, env *tools.Env, debtors []*Debtor) error {
	var emails []string
	for _, debtor := range debtors {
		emails = append(emails, debtor.Email)
	}
	contacts, err := addressbook.ByEmail(ctx, env, emails...)
	for _, debtor := range debtors {
		debtor.Phone = cmp.Or(debtor.Phone, contacts[debtor.Email].Phone)
	}
	return err
}

func chargeDebts(
	ctx context.Context, env *tools.Env, charges []paylink.State, names map[string]string,
) ([]Debt, error) {
	emailsOf := sync.OnceValue(func() map[string][]string {
		byName := map[string][]string{}
		for email, name := range names {
			byName[lang.Fold(name)] = append(byName[lang.Fold(name)], email)
		}
		return byName
	})
	var debts []Debt
	for _, charge := range slices.Backward(charges) {
		if charge.Status.Closed() {
			continue
		}
		debt := chargeDebt(env, charge)
		if charge.Email == "" && charge.Client != "" {
			if err := identify(ctx, env, &debt.Customer, emailsOf()[lang.Fold(charge.Client)]); err != nil {
				return nil, err
			}
		}
		debts = append(debts, debt)
	}
	return debts, nil
}

// identify completes a customer who has no email, if only one person has their very name.
func identify(ctx context.Context, env *tools.Env, who *addressbook.Contact, emails []string) error {
	contacts, err := addressbook.Namesakes(ctx, env, who.Name)
	if err != nil || len(contacts) > 1 || len(emails) > 1 {
		return err
	}
	if len(contacts) == 1 {
		if !contacts[0].Agrees(*who) {
			return nil
		}
		who.ID = contacts[0].ID
		who.Phone = cmp.Or(who.Phone, contacts[0].Phone)
	}
	if len(emails) == 1 {
		who.Email = emails[0]
	}
	return nil
}

func chargeDebt(env *tools.Env, charge paylink.State) Debt {
	return Debt{
		Kind:        Charge,
		ID:          charge.Number,
		Money:       &charge.Money,
		Description: charge.Concept(),
		Since:       env.LocalDate(charge.Created.Time()),
		URL:         charge.URL,
		Doubt:       charge.Doubt,
		Customer:    addressbook.Contact{Name: charge.Client, Email: charge.Email, Phone: charge.Phone},
		Link:        charge.Link,
	}
}

func renewal(member subscription.Subscriber) Debt {
	debt := Debt{
		Kind:        Subscription,
		ID:          member.RenewalID(),
		Description: member.Plan.Term(tilopay.TermTitle),
		Since:       member.PaidUntil,
		Customer:    addressbook.Contact{Name: member.Name, Email: member.Email},
	}
	if price, known := member.Price(); known {
		debt.Money = &price
	}
	if member.Status == tilopay.SubscriberPaused {
		debt.Note = "Paused at Tilopay: by failed payments, or in its panel."
	}
	return debt
}
