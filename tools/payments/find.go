package payments

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/paylink"
)

const (
	// mostLinks bounds the links, and the orders, that one search asks Tilopay about.
	mostLinks = 100
	// mostShown bounds the lists beside the matches.
	mostShown = 20
	// mostAttempts bounds the attempts that a scan keeps, which could be all of a large business's.
	mostAttempts = 10_000
)

type foundPayments struct {
	// Paid is null when the search cannot tell, and Notes then says why.
	Paid    *bool             `json:"paid"`
	Notes   []string          `json:"notes,omitempty"`
	Since   string            `json:"searched_since,omitempty"`
	People  []person          `json:"name_fits,omitempty"`
	Matches tools.List[match] `json:"matches"`
	Unpaid  []unpaidCharge    `json:"unpaid_charges,omitempty"`
}

type unpaidCharge struct {
	OrderNumber string `json:"orderNumber"`
	money.Money
	Client string `json:"client,omitempty"`
	URL    string `json:"url"`
}

// search gathers the attempts that fit one question.
type search struct {
	findPaymentArgs
	env   *tools.Env
	since time.Time
	// names holds the addresses that are looked for, each with its owner's name if that is known.
	names    map[string]string
	attempts map[string]*attempt
	later    sequels
	result   foundPayments
	// incomplete means that a payment could have been missed, and unattributed that one found could be someone else's.
	incomplete, unattributed bool
}

func (s *search) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.result.Notes, note) && len(s.result.Notes) < mostShown {
		s.result.Notes = append(s.result.Notes, note)
	}
}

func (s *search) doubt(format string, args ...any) {
	s.incomplete = true
	s.note(format, args...)
}

func findPayment(ctx context.Context, env *tools.Env, args findPaymentArgs) (foundPayments, error) {
	s := &search{
		findPaymentArgs: args, env: env, since: env.Now.Add(-time.Duration(args.Hours) * time.Hour),
		names: map[string]string{}, attempts: map[string]*attempt{}, later: sequels{},
	}
	var err error
	switch {
	case args.Reference != "":
		err = s.byReference(ctx)
	case lang.Fold(args.Name) != "" || args.Email != "":
		err = s.byCustomer(ctx)
	case args.Amount != 0:
		s.note("Matched by amount alone: check that the payer is the one meant.")
		err = s.scan(ctx, s.hasAmount)
	default:
		err = fault.New(fault.InvalidArguments, "give reference, name, email or amount; tilopay_list_transactions lists a whole period")
	}
	if err != nil {
		return foundPayments{}, err
	}
	return s.conclude(), nil
}

// hasAmount passes any larger hold, since it may have been captured for less.
func (s *search) hasAmount(m ledger.Movement) bool {
	return fits(s.Currency, m.Currency) && (m.Amount == s.Amount || m.Kind == ledger.Hold && m.Amount > s.Amount)
}

func (s *search) scan(ctx context.Context, wanted func(ledger.Movement) bool) error {
	err := scanSince(ctx, s.env, s.since, func(m ledger.Movement) {
		if s.later.note(m); wanted(m) && !m.Date.Before(s.since) {
			s.add(m)
		}
		if len(s.attempts) > mostAttempts && s.Reference == "" {
			s.shed()
		}
	})
	s.result.Since = s.env.LocalTime(s.since)
	return err
}

// shed makes room: first of the holds whose amount does not fit, and failing that by shortening the window.
func (s *search) shed() {
	s.mergeCaptures()
	maps.DeleteFunc(s.attempts, func(_ string, a *attempt) bool { return a.Kind == ledger.Hold && !fits(s.Amount, a.Amount) })
	if len(s.attempts) <= mostAttempts/2 {
		return
	}
	newest := slices.SortedFunc(maps.Values(s.attempts), newestAttempt)
	s.since = newest[mostAttempts/2].Date.Add(time.Second)
	maps.DeleteFunc(s.attempts, func(_ string, a *attempt) bool { return a.Date.Before(s.since) })
	s.doubt("So many payments fit that the search stops at searched_since. Give a reference, an email or a currency to look further back.")
}

// byReference is exact, so it looks at any date.
func (s *search) byReference(ctx context.Context) error {
	if s.Name != "" || s.Email != "" {
		s.note("The reference decides; name and email were not checked.")
	}
	order, err := ledger.Find(ctx, s.env.Tilopay, s.Reference)
	if err != nil {
		return err
	}
	page, err := pageOf(ctx, s.env, order.Number)
	if err != nil {
		return err
	}
	s.names[page.Email] = page.Name
	for _, m := range order.Movements {
		if s.later.note(m); m.Email == "" {
			m.Email = page.Email
		}
		s.add(m)
	}
	known := len(order.Movements) > 0 || page.Order != ""
	links, err := paylink.Find(ctx, s.env, paylink.Filter{Reference: s.Reference, Deleted: true})
	if err == nil && !known && len(links) == 0 {
		var link paylink.Link
		if link, known, err = paylink.Lookup(ctx, s.env, s.Reference); known {
			if links = append(links, link); link.ID == s.Reference {
				s.note("No order has that number, so it was taken as the id of a link made here.")
			}
		}
	}
	if err != nil {
		return err
	}
	if !known && len(links) == 0 {
		s.doubt("Tilopay has no movement under the order number %s, and no charge or page made here has that reference. "+
			"A link made elsewhere is filed under another number: search by email or amount.", lang.Quote(s.Reference))
	}
	if s.unattributed = len(links) > 1 || len(links) == 1 && (links[0].Reusable || len(order.Movements) > 0); s.unattributed {
		s.note("That reference is not one customer's alone; see whose each match is.")
	}
	if err := s.readLinks(ctx, links, false); err != nil {
		return err
	}
	return s.readRefunds(ctx)
}

// readRefunds looks up the orders of links' payments, for a search that has scanned nothing.
func (s *search) readRefunds(ctx context.Context) error {
	var numbers []string
	for _, a := range s.attempts {
		if a.link != "" && a.Kind.IsRevenue() && !a.Test {
			numbers = append(numbers, a.Order)
		}
	}
	if len(numbers) > mostLinks {
		return s.scan(ctx, func(ledger.Movement) bool { return false })
	}
	orders, err := getOrders(ctx, s.env, numbers, func(ctx context.Context, env *tools.Env, number string) (ledger.Order, error) {
		return ledger.Find(ctx, env.Tilopay, number)
	})
	for _, order := range orders {
		for _, m := range order.Movements {
			s.later.note(m)
		}
	}
	return err
}

// readLinks adds the attempts on links. Those before the window are left out if it applies, as it always does to a reusable link.
func (s *search) readLinks(ctx context.Context, links []paylink.Link, windowed bool) error {
	if len(links) > mostLinks {
		s.doubt("Only the newest %d of %d links were read; give a reference or a fuller name.", mostLinks, len(links))
		links = links[:mostLinks]
	}
	states, err := paylink.ReadAll(ctx, s.env, links)
	for _, state := range states {
		switch {
		case state.Status == paylink.CannotTell:
			s.doubt("The link %s: %s.", state.ID, state.Doubt)
		case state.Status == paylink.Deleted && state.Deleted == 0:
			s.doubt("The link %s was deleted elsewhere, and Tilopay no longer lists its payments; search by amount.", state.ID)
		case state.Status == paylink.Deleted && !windowed: // Deleting it here read its payments first.
			s.note("The link %s has been deleted.", state.ID)
		case state.Status == paylink.Unpaid && len(s.result.Unpaid) < mostShown:
			s.result.Unpaid = append(s.result.Unpaid, unpaidCharge{state.Number, state.Money, state.Client, state.URL})
		}
		for _, payment := range state.Payments {
			if early := payment.Date != 0 && payment.Date.Time().Before(s.since); !early || !windowed && !state.Reusable {
				s.addFromLink(state.Link, payment)
			} else if payment.Status == paylink.Paid {
				s.result.Since = s.env.LocalTime(s.since)
				s.note("The link %s has a payment from before searched_since; tilopay_get_payment_link shows it.", state.ID)
			}
		}
	}
	return err
}
