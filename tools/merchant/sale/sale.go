// Package sale says who paid a movement and what was sold, which Tilopay's rows do not.
// Lists and reports share it, so that they all name a payment alike.
package sale

import (
	"context"
	"fmt"
	"strings"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/checkout"
	"tilopay-mcp/tools/merchant/customer"
	"tilopay-mcp/tools/merchant/paylink"
	"tilopay-mcp/tools/merchant/subscription"
)

// Label is what is known here of a movement. Any part may be empty.
type Label struct {
	// Name is whom the charge or the order was for, or else the owner of the payer's email.
	Name string `json:"name,omitempty"`
	// Description is what was sold.
	Description string `json:"description,omitempty"`
	// Guessed means that Description is only the plan whose price a subscriber's renewal matches.
	// No receipt may say it.
	Guessed bool `json:"description_guessed,omitempty"`
	// Link is the link that was paid, if it was made here.
	Link *paylink.Link `json:"-"`
	// Ours means that the order is known to have paid one of our links, pages or card charges.
	Ours bool `json:"-"`
}

// Labels labels movements from memory.
type Labels struct {
	// Unchecked counts the links that may have been paid and were not asked about, so some labels may be missing.
	Unchecked int

	byOrder map[string]Label
	names   map[string]string
	plans   map[price]string
}

// renewalPrefix starts the order of a subscription's charge in Tilopay's one published example.
const renewalPrefix = "PRE"

type price struct {
	email string
	money.Money
}

// Known loads what has been learned so far. It asks Tilopay nothing.
func Known(ctx context.Context, env *tools.Env) (*Labels, error) {
	plans, err := subscription.Kept(ctx, env)
	if err != nil {
		return nil, err
	}
	names, err := customer.Names(ctx, env, plans)
	if err != nil {
		return nil, err
	}
	return withOrders(ctx, env, plans, names)
}

// KnownOf is Known for labelling one movement.
func KnownOf(ctx context.Context, env *tools.Env, m *ledger.Movement) (*Labels, error) {
	plans, err := subscription.Kept(ctx, env)
	if err != nil {
		return nil, err
	}
	name, err := customer.NameOf(ctx, env, plans, m.Email)
	if err != nil {
		return nil, err
	}
	return withOrders(ctx, env, plans, map[string]string{m.Email: name})
}

// withOrders makes labels of the given names, and of the pages and links that were made here.
func withOrders(
	ctx context.Context, env *tools.Env, plans []*subscription.Plan, names map[string]string,
) (*Labels, error) {
	l := &Labels{byOrder: map[string]Label{}, names: names, plans: planTitles(plans)}
	orders, err := checkout.All(ctx, env)
	if err != nil {
		return nil, err
	}
	for _, order := range orders {
		l.byOrder[order.Number] = Label{Name: order.Name, Description: order.Description, Ours: true}
	}
	return l, l.addLinks(ctx, env)
}

func (l *Labels) addLinks(ctx context.Context, env *tools.Env) error {
	links, err := paylink.ByOrder(ctx, env)
	for order, link := range links {
		l.byOrder[order] = Label{Name: link.Client, Description: link.Concept(), Link: link, Ours: true}
	}
	return err
}

// planTitles gives an empty title to a price that one email pays in two plans.
func planTitles(plans []*subscription.Plan) map[price]string {
	titles := map[price]string{}
	for _, s := range subscription.SubscribersOf(plans) {
		sum, known := s.Price()
		if !known || s.Email == "" {
			continue
		}
		key := price{s.Email, sum}
		title := s.Plan.Term(tilopay.TermTitle)
		if other, seen := titles[key]; seen && other != title {
			title = ""
		}
		titles[key] = title
	}
	return titles
}

// Of labels a movement. A refund or a capture has its order's label.
func (l *Labels) Of(m *ledger.Movement) Label {
	label := l.byOrder[m.Order]
	if m.Test && label.Link != nil { // Only real payments are tied to links, and a test order may share a number.
		label = Label{}
	}
	if label.Name == "" {
		label.Name = l.names[m.Email]
	}
	if !label.Ours && strings.HasPrefix(m.Order, renewalPrefix) {
		label.Description = l.plans[price{m.Email, m.Money()}]
		label.Guessed = label.Description != ""
	}
	return label
}

// NameOf returns the name that goes with an email, or "".
func (l *Labels) NameOf(email string) string { return l.names[email] }

// Caveat says which labels are missing.
func (l *Labels) Caveat() string {
	caveat := "Names and descriptions are known only for contacts, subscribers and what was made here."
	if l.Unchecked > 0 {
		caveat += fmt.Sprintf(" %d links were not checked yet; the same call again checks more.", l.Unchecked)
	}
	return caveat
}

// MostLinks is how many links a list or a report asks Tilopay about for the sake of its labels.
const MostLinks = 20

// Note offers a movement to Learn. Only a real sale that nothing here explains yet counts.
func (l *Labels) Note(sales paylink.Sales, m *ledger.Movement) {
	if !m.Kind.IsRevenue() || m.Test {
		return
	}
	if label := l.Of(m); !label.Ours && !label.Guessed {
		sales.Add(m.Money(), paylink.Sale{Order: m.Order, Email: m.Email, Name: label.Name, Date: m.Date})
	}
}

// Learn asks Tilopay about the links that these sales could have paid, up to a limit.
func (l *Labels) Learn(ctx context.Context, env *tools.Env, sales paylink.Sales, limit int) error {
	asked, unchecked, err := paylink.CatchUp(ctx, env, sales, limit)
	l.Unchecked = unchecked
	if err != nil || asked == 0 {
		return err
	}
	return l.addLinks(ctx, env)
}

// For is Known after learning which links the sales of a span paid.
// It is for a report or a filter that needs the labels while it scans.
func For(ctx context.Context, env *tools.Env, span clock.Span) (*Labels, error) {
	l, err := Known(ctx, env)
	if err != nil {
		return nil, err
	}
	pending, err := paylink.AnyPayable(ctx, env, span)
	if err != nil || !pending {
		return l, err
	}
	sales := paylink.Sales{}
	if _, err := env.Scan(ctx, span, func(m ledger.Movement) { l.Note(sales, &m) }); err != nil {
		return nil, err
	}
	return l, l.Learn(ctx, env, sales, MostLinks)
}

// One labels a single payment, learning first whether it paid a link.
func One(ctx context.Context, env *tools.Env, m *ledger.Movement) (Label, error) {
	l, err := KnownOf(ctx, env, m)
	if err != nil {
		return Label{}, err
	}
	sales := paylink.Sales{}
	l.Note(sales, m)
	err = l.Learn(ctx, env, sales, MostLinks)
	return l.Of(m), err
}

// Labelled converts a list of movements a page at a time, learning first which links that page's sales paid.
func Labelled[T any](
	env *tools.Env, labels *Labels, list tools.List[*ledger.Movement], convert func(*ledger.Movement, Label) T,
) tools.List[T] {
	return tools.MapPage(list, func(ctx context.Context, page []*ledger.Movement) ([]T, error) {
		sales := paylink.Sales{}
		for _, m := range page {
			labels.Note(sales, m)
		}
		if err := labels.Learn(ctx, env, sales, MostLinks); err != nil {
			return nil, err
		}
		converted := make([]T, len(page))
		for i, m := range page {
			converted[i] = convert(m, labels.Of(m))
		}
		return converted, nil
	})
}
