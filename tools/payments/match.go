package payments

import (
	"cmp"
	"slices"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/paylink"
)

// attempt is a try at paying, from the transaction list or from a link.
type attempt struct {
	// Movement has no Kind if the link shows a payment that the list does not have.
	ledger.Movement
	link, client string
}

func newestAttempt(a, b *attempt) int { return ledger.NewestFirst(&a.Movement, &b.Movement) }

func (s *search) add(m ledger.Movement) {
	if m.Kind.IsPayment() || m.Kind.IsFailure() || m.Kind == ledger.Capture {
		s.attempts[m.ID] = &attempt{Movement: m}
	}
}

func (s *search) addFromLink(link paylink.Link, payment paylink.Payment) {
	key := cmp.Or(payment.ID, link.ID+" "+payment.Date.String())
	a, listed := s.attempts[key]
	if !listed {
		a = &attempt{Movement: ledger.Movement{Order: payment.Order}}
		a.Row = tilopay.Row{
			ID: payment.ID, Amount: cmp.Or(payment.Amount, link.Amount), Currency: cmp.Or(payment.Currency, link.Currency),
			Code: payment.Code, Email: payment.Email, Test: payment.Status == paylink.TestCard,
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
	a.link, a.client = link.ID, link.Client
	s.attempts[key] = a
}

// standing is what became of an attempt.
type standing string

const (
	paid           standing = "paid"
	partlyRefunded standing = "partly_refunded"
	refunded       standing = "refunded"
	held           standing = "held"
	holdEnded      standing = "hold_ended"
	testCard       standing = "test_card"
	declined       standing = "declined"
	abandoned      standing = "abandoned"
	cannotTell     standing = "cannot_tell"
)

func (s standing) isMoney() bool { return s == paid || s == partlyRefunded }

type match struct {
	Status      standing `json:"status"`
	OrderNumber string   `json:"orderNumber,omitempty"`
	money.Money
	LocalDate string       `json:"local_date,omitempty"`
	Name      string       `json:"name,omitempty"`
	Email     string       `json:"email,omitempty"`
	Refunded  money.Amount `json:"refunded,omitempty"`
	Code      string       `json:"code"`
	ID        string       `json:"id"`
	LinkID    string       `json:"link_id,omitempty"`
}

func (s *search) standingOf(a *attempt) (status standing, returned money.Amount) {
	switch {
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
	switch returned = s.later.refunded(a.Movement); {
	case returned == 0:
		return paid, 0
	case returned < a.Amount:
		return partlyRefunded, returned
	}
	return refunded, returned
}

func (s *search) newMatch(a *attempt) match {
	m := match{OrderNumber: a.Order, Money: a.Money(), Name: cmp.Or(a.client, s.names[a.Email]), Email: a.Email, Code: a.Code, ID: a.ID, LinkID: a.link}
	if m.Status, m.Refunded = s.standingOf(a); !a.Date.IsZero() {
		m.LocalDate = s.env.LocalTime(a.Date)
	}
	return m
}

// mergeCaptures puts each captured hold's capture in its place. The hold is what says who paid.
func (s *search) mergeCaptures() {
	for id, a := range s.attempts {
		if capture, captured := s.later.capture(a.Movement); captured && tilopay.Approved(a.Code) && a.Kind != ledger.Capture {
			if listed, found := s.attempts[capture.ID]; found {
				capture.Email = cmp.Or(a.Email, listed.Email)
			}
			delete(s.attempts, id)
			s.attempts[capture.ID] = &attempt{capture, a.link, a.client}
		}
	}
}

func (s *search) conclude() foundPayments {
	var (
		matching      []*attempt
		anyPaid       bool
		otherPayments int
	)
	s.mergeCaptures()
	for _, a := range s.attempts {
		switch status, _ := s.standingOf(a); {
		case fits(s.Amount, a.Amount) && fits(s.Currency, a.Currency):
			matching, anyPaid = append(matching, a), anyPaid || status.isMoney()
			s.incomplete = s.incomplete || status == cannotTell
		case status.isMoney():
			otherPayments++
		}
	}
	if otherPayments > 0 && (s.Reference != "" || len(s.names) > 0) {
		s.note("Payments that fit but for their amount or currency: %d. Leave those out to see them.", otherPayments)
	}
	if s.env.Ledger.Doubt() != "" {
		s.incomplete = true // The gate adds the reason to the result.
	}
	if !anyPaid && s.result.Since != "" {
		s.note("Tilopay's list can lag, so a payment made in the last few minutes may not show yet. " +
			"If the customer has just paid, look again shortly before saying that they have not.")
	}
	if anyPaid && !s.unattributed || !anyPaid && !s.incomplete {
		s.result.Paid = &anyPaid
	}
	slices.SortFunc(matching, newestAttempt)
	s.result.Matches = tools.Map(tools.ListOf(matching), s.newMatch)
	return s.result
}
