package payments

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/customer"
	"tilopay-mcp/tools/merchant/debt"
	"tilopay-mcp/tools/merchant/elsewhere"
	"tilopay-mcp/tools/merchant/paylink"
	"tilopay-mcp/tools/merchant/sale"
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
	Paid *bool `json:"paid"`
	// Owes is set when the question is about one customer. It is empty if they owe nothing.
	Owes    money.Totals      `json:"owes,omitzero"`
	Notes   []string          `json:"notes,omitempty"`
	Since   string            `json:"searched_since,omitempty"`
	People  []person          `json:"name_fits,omitempty"`
	Matches tools.List[match] `json:"matches"`
	Debts   []debt.Debt       `json:"debts,omitempty"`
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
	names map[string]string
	// people are those whom a search by name or email is about.
	people   []customer.Customer
	labels   *sale.Labels
	attempts map[string]*attempt
	later    followUps
	result   foundPayments
	// incomplete means that a payment could have been missed, and unattributed that one found could be someone else's.
	incomplete, unattributed bool
}

func (s *search) note(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	if !slices.Contains(s.result.Notes, note) && len(s.result.Notes) < mostShown {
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
		names: map[string]string{}, attempts: map[string]*attempt{}, later: followUps{},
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
		err = fault.New(fault.InvalidArguments,
			"give reference, name, email or amount; tilopay_list_transactions lists a whole period")
	}
	if err != nil {
		return foundPayments{}, err
	}
	if err := s.addPaidElsewhere(ctx); err != nil {
		return foundPayments{}, err
	}
	s.mergeCaptures()
	if err := s.label(ctx); err != nil {
		return foundPayments{}, err
	}
	if err := s.notePaidTwice(ctx); err != nil {
		return foundPayments{}, err
	}
	return s.conclude(), nil
}

// hasAmount passes any larger hold, since it may have been captured for less.
func (s *search) hasAmount(m ledger.Movement) bool {
	largerHold := m.Kind == ledger.Hold && m.Amount > s.Amount
	return fits(s.Currency, m.Currency) && (m.Amount == s.Amount || largerHold)
}

func (s *search) scan(ctx context.Context, wanted func(ledger.Movement) bool) error {
	err := scanSince(ctx, s.env, s.since, func(m ledger.Movement) {
		s.later.note(m)
		if wanted(m) && !m.Date.Before(s.since) {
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
	maps.DeleteFunc(s.attempts, func(_ string, a *attempt) bool {
		return a.Kind == ledger.Hold && !fits(s.Amount, a.Amount)
	})
	if len(s.attempts) <= mostAttempts/2 {
		return
	}
	newest := slices.SortedFunc(maps.Values(s.attempts), newestAttempt)
	s.since = newest[mostAttempts/2].Date.Add(time.Second)
	maps.DeleteFunc(s.attempts, func(_ string, a *attempt) bool { return a.Date.Before(s.since) })
	s.doubt(
		"So many payments fit that the search stops at searched_since. " +
			"Give a reference, an email or a currency to look further back.")
}

// readLinks adds the attempts on links.
// Those before the window are left out if it applies, as it always does to a reusable link.
func (s *search) readLinks(ctx context.Context, links []paylink.Link, windowed bool) ([]paylink.State, error) {
	if len(links) > mostLinks {
		s.doubt("Only the newest %d of %d links were read; give a reference or a fuller name.", mostLinks, len(links))
		links = links[:mostLinks]
	}
	states, err := paylink.ReadAll(ctx, s.env, links)
	for _, state := range states {
		s.noteLink(state, windowed)
		bounded := windowed || state.Reusable
		if other := state.Elsewhere; other != nil {
			s.addElsewhere(*other, bounded)
		}
		for _, payment := range state.Payments {
			tooEarly := bounded && payment.Date != 0 && payment.Date.Time().Before(s.since)
			if !tooEarly {
				s.addFromLink(state.Link, payment)
			} else if payment.Status == paylink.Paid {
				s.result.Since = s.env.LocalTime(s.since)
				s.note("The link %s has a payment from before searched_since; tilopay_get_payment_link shows it.",
					state.ID)
			}
		}
	}
	return states, err
}

func (s *search) noteLink(state paylink.State, windowed bool) {
	switch {
	case state.Status == paylink.CannotTell:
		s.doubt("The link %s: %s.", state.ID, state.Doubt)
	case state.Status == paylink.Deleted && state.Deleted == 0:
		s.doubt("The link %s was deleted elsewhere, and Tilopay no longer lists its payments; search by amount.",
			state.ID)
	case state.Status == paylink.Deleted && !windowed: // Deleting it here read its payments first.
		s.note("The link %s has been deleted.", state.ID)
	case state.Status == paylink.Unpaid && len(s.result.Unpaid) < mostShown:
		s.result.Unpaid = append(s.result.Unpaid, unpaidCharge{state.Number, state.Money, state.Client, state.URL})
	case state.Status == paylink.Paid && state.Warning() != "":
		s.note("%s", state.Warning())
	}
}

// addPaidElsewhere adds the window's payments outside Tilopay that fit a search by customer or by amount.
func (s *search) addPaidElsewhere(ctx context.Context) error {
	if s.Reference != "" {
		return nil
	}
	payments, err := elsewhere.In(ctx, s.env, clock.Span{Start: s.since, End: s.env.Now.Add(day)})
	for _, payment := range payments {
		if _, theirs := s.names[payment.Email]; theirs || len(s.people) == 0 {
			s.addElsewhere(payment, true)
		}
	}
	return err
}

// label learns what each payment was for, and so whether it cleared someone else's charge.
func (s *search) label(ctx context.Context) (err error) {
	s.labels, err = sale.Known(ctx, s.env)
	if err != nil {
		return err
	}
	sales := paylink.Sales{}
	for _, a := range s.attempts {
		if a.link == nil {
			s.labels.Note(sales, &a.Movement)
		}
	}
	if err := s.labels.Learn(ctx, s.env, sales, sale.MostLinks); err != nil {
		return err
	}
	for _, a := range s.attempts {
		if a.link == nil && a.elsewhere == nil {
			a.link = s.labels.Of(&a.Movement).Link
			a.forAnother = s.isForAnother(a.link)
		}
	}
	return nil
}
