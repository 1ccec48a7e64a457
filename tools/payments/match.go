package payments

import (
	"cmp"
	"maps"
	"slices"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/elsewhere"
	"tilopay-mcp/tools/merchant/paylink"
	"tilopay-mcp/tools/merchant/sale"
)

// attempt is a try at paying, from the transaction list or from a link.
type attempt struct {
	// Movement has no Kind if the link shows a payment that the list does not have.
	ledger.Movement
	link *paylink.Link
	// forAnother marks a payment of a charge that was made out to someone else.
	forAnother bool
	// elsewhere is set, with no Kind, for a payment outside Tilopay.
	elsewhere *elsewhere.Payment
}

func newestAttempt(a, b *attempt) int { return ledger.NewestFirst(&a.Movement, &b.Movement) }

func (s *search) add(m ledger.Movement) {
	if m.Kind.IsPayment() || m.Kind.IsFailure() || m.Kind == ledger.Capture {
		s.attempts[m.ID] = &attempt{Movement: m}
	}
}

func (s *search) addElsewhere(payment elsewhere.Payment, windowed bool) {
	recorded := payment.Recorded.Time()
	if windowed && recorded.Before(s.since) {
		s.note("The charge %s was recorded as paid by %s before searched_since.", payment.Debt, payment.Method)
		return
	}
	row := tilopay.Row{Amount: payment.Amount, Currency: payment.Currency, Email: payment.Email, Date: recorded}
	s.attempts[payment.Debt] = &attempt{Movement: ledger.Movement{Row: row, Order: payment.Debt}, elsewhere: &payment}
}

func (s *search) addFromLink(link paylink.Link, payment paylink.Payment) {
	key := cmp.Or(payment.ID, link.ID+" "+payment.Date.String())
	a, listed := s.attempts[key]
	if !listed {
		a = &attempt{Movement: ledger.Movement{Order: payment.Order}}
		a.Row = tilopay.Row{
			ID:       payment.ID,
			Amount:   cmp.Or(payment.Amount, link.Amount),
			Currency: cmp.Or(payment.Currency, link.Currency),
			Code:     payment.Code, Email: payment.Email, Test: payment.Status == paylink.TestCard,
		}
		if payment.Date != 0 {
			a.Date = payment.Date.Time()
		}
		switch {
		case payment.Status == paylink.Paid || a.Test:
			a.Kind = ledger.Sale
		case payment.Status == paylink.NotApproved && payment.Code == "":
			a.Kind = ledger.Abandoned
		case payment.Status == paylink.NotApproved:
			a.Kind = ledger.Decline
		}
	}
	a.link = &link
	s.attempts[key] = a
}

// outcome is what became of an attempt.
type outcome string

const (
	paid           outcome = "paid"
	partlyRefunded outcome = "partly_refunded"
	paidElsewhere  outcome = "paid_elsewhere"
	paidForAnother outcome = "paid_for_another"
	refunded       outcome = "refunded"
	held           outcome = "held"
	holdEnded      outcome = "hold_ended"
	testCard       outcome = "test_card"
	declined       outcome = "declined"
	abandoned      outcome = "abandoned"
	cannotTell     outcome = "cannot_tell"
)

func (s outcome) isMoney() bool { return s == paid || s == partlyRefunded || s == paidElsewhere }

type match struct {
	Status      outcome `json:"status"`
	OrderNumber string  `json:"orderNumber,omitempty"`
	money.Money
	LocalDate string `json:"local_date,omitempty"`
	sale.Label
	Email      string           `json:"email,omitempty"`
	Refunded   money.Amount     `json:"refunded,omitempty"`
	Code       string           `json:"code"`
	ID         string           `json:"id"`
	LinkID     string           `json:"link_id,omitempty"`
	PaidBy     elsewhere.Method `json:"paid_by,omitempty"`
	RecordedBy string           `json:"recorded_by,omitempty"`
}

func (s *search) outcomeOf(a *attempt) (status outcome, returned money.Amount) {
	switch {
	case a.elsewhere != nil:
		return paidElsewhere, 0
	case a.Test:
		return testCard, 0
	case a.Kind == "":
		return cannotTell, 0
	case a.Kind == ledger.Decline:
		return declined, 0
	case a.Kind == ledger.Abandoned:
		return abandoned, 0
	case a.Kind == ledger.Hold && s.later.open(a.Movement) && !expired(s.env, a.Movement):
		return held, 0
	case a.Kind == ledger.Hold:
		return holdEnded, 0
	}
	returned = s.later.refunded(a.Movement)
	switch {
	case a.forAnother && returned < a.Amount:
		return paidForAnother, returned
	case returned == 0:
		return paid, 0
	case returned < a.Amount:
		return partlyRefunded, returned
	}
	return refunded, returned
}

func (s *search) newMatch(a *attempt) match {
	m := match{
		OrderNumber: a.Order,
		Money:       a.Money(),
		Label:       s.labels.Of(&a.Movement),
		Email:       a.Email,
		Code:        a.Code,
		ID:          a.ID,
	}
	m.Status, m.Refunded = s.outcomeOf(a)
	if !a.Date.IsZero() {
		m.LocalDate = s.env.LocalTime(a.Date)
	}
	if a.link != nil {
		m.LinkID = a.link.ID
		m.Label = sale.Label{Name: cmp.Or(a.link.Client, m.Name), Description: a.link.Concept()}
	}
	if other := a.elsewhere; other != nil {
		m.Label = sale.Label{Name: other.Name, Description: other.Description}
		m.PaidBy = other.Method
		m.RecordedBy = other.Operator
	}
	m.Name = cmp.Or(m.Name, s.names[a.Email])
	return m
}

// mergeCaptures puts each captured hold's capture in its place. The hold is what says who paid.
func (s *search) mergeCaptures() {
	for id, a := range s.attempts {
		capture, captured := s.later.capture(a.Movement)
		if captured && tilopay.Approved(a.Code) && a.Kind != ledger.Capture {
			if listed, found := s.attempts[capture.ID]; found {
				capture.Email = cmp.Or(a.Email, listed.Email)
			}
			delete(s.attempts, id)
			s.attempts[capture.ID] = &attempt{Movement: capture, link: a.link}
		}
	}
}

func (s *search) conclude() foundPayments {
	var (
		matching      []*attempt
		anyPaid       bool
		otherPayments int
	)
	for _, a := range slices.SortedFunc(maps.Values(s.attempts), newestAttempt) {
		status, _ := s.outcomeOf(a)
		if !fits(s.Amount, a.Amount) || !fits(s.Currency, a.Currency) {
			if status.isMoney() {
				otherPayments++
			}
			continue
		}
		matching = append(matching, a)
		switch {
		case status.isMoney():
			anyPaid = true
		case status == cannotTell:
			s.incomplete = true
		case status == paidForAnother:
			s.doubt(
				"The order %s paid the charge %s, which was made for %s. "+
					"It clears that charge, and no debt of the payer's.",
				a.Order, a.link.Number, lang.Quote(cmp.Or(a.link.Client, a.link.Email)))
		}
	}
	if otherPayments > 0 && (s.Reference != "" || len(s.people) > 0) {
		s.note("Payments that fit but for their amount or currency: %d. Leave those out to see them.", otherPayments)
	}
	if s.env.Ledger.Doubt() != "" {
		s.incomplete = true // The gate adds the reason to the result.
	}
	if !anyPaid && s.result.Since != "" {
		s.note("Tilopay's list can lag, so a payment made in the last few minutes may not show yet. " +
			"If the customer has just paid, look again shortly before saying that they have not.")
	}
	if anyPaid && len(s.result.Owes) > 0 {
		s.note("They paid something, and still owe %s. Say both.", s.result.Owes)
	}
	switch {
	case anyPaid && !s.unattributed:
		s.result.Paid = new(true)
	case !anyPaid && !s.incomplete:
		s.result.Paid = new(false)
	}
	s.result.Matches = tools.Map(tools.ListOf(matching), s.newMatch)
	return s.result
}
