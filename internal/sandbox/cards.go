package sandbox

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// SavedCard is a card in the merchant's vault.
type SavedCard struct {
	Customer
	Token, Brand, Last4 string
}

// SavedCards lists the cards that the first eight customers have saved. Each
// has one, but for the seventh, whose bank declines, and the eighth, who has two.
func SavedCards() (cards []SavedCard) {
	for i, customer := range Customers()[:8] {
		token := "sbx_visa_" + fingerprint(customer.Email)
		if i == 6 {
			token += declinedToken
		}
		// The digits are those that the customer's transactions show.
		cards = append(cards, SavedCard{customer, token, "Visa", strconv.Itoa(1000 + len(customer.Email)*331%9000)})
	}
	return append(cards,
		SavedCard{Customers()[7], "sbx_master_" + fingerprint(Customers()[7].Name()), "Mastercard", "5454"})
}

// The sandbox takes any token as good, so that a merchant can try their own, unless it holds one of these words.
const (
	declinedToken = "_declined"
	testToken     = "_testmode"
)

type cardsState struct {
	// Removed holds fingerprints, so that the state file has no token in it.
	Removed []string
	// Requests are the pages on which a customer was asked to save a card.
	Requests []CardPage
}

// CardPage is a page on which a customer can save a card.
type CardPage struct{ URL, Email, Redirect, Language string }

func fingerprint(token string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(token))) }

func cardsArea() area {
	return area{
		routes: map[string]route{
			"processRecurrentPayment": {serve: chargeSavedCard, write: true},
			"processTokenize":         {serve: processTokenize, write: true},
			"user/card-remove":        {serve: removeSavedCard, write: true},
		},
		pay: func(r *request, link string, _ Payer) (Row, bool, error) {
			ours := slices.ContainsFunc(r.Cards.Requests, func(page CardPage) bool { return page.URL == link })
			return Row{}, ours, errors.New(
				"that page saves a card and takes no payment; in the sandbox, any made-up token can be charged")
		},
	}
}

// cardError is the error envelope of these endpoints, which differs from the others'.
func cardError(kind, result string) reply { return ok(object{"type": kind, "result": result}) }

func (r *request) inVault(token string) bool {
	someoneElses := func(card SavedCard) bool { return card.Token == token && card.Email != r.text("email") }
	return !slices.Contains(r.Cards.Removed, fingerprint(token)) && !slices.ContainsFunc(SavedCards(), someoneElses)
}

// chargeSavedCard answers a decline under type 200, like an approval.
func chargeSavedCard(r *request) reply {
	amount, readable := r.amount("amount")
	token := r.text("card")
	switch {
	case r.lacks("currency", "orderNumber", "capture", "email", "card"):
		return oops()
	case !readable || amount <= 0:
		return cardError("400", "The amount is not valid")
	case !r.inVault(token):
		return cardError("404", "Card "+token+" not found")
	case slices.ContainsFunc(r.history().order(r.text("orderNumber")), Row.Approved):
		return cardError("400", "Transacción duplicada")
	}
	row := r.add(Row{
		Order: r.text("orderNumber"), Amount: amount, Currency: r.text("currency"), Email: r.text("email"),
		Code: pick(strings.Contains(token, declinedToken), "51", "1"),
		Hold: r.text("capture") == "0",
		Test: strings.Contains(token, testToken),
	})
	return ok(object{
		"type":        "200",
		"response":    pick(row.Approved(), "1", "0"),
		"description": row.text(),
		"auth":        pick(row.Approved(), "135790", ""),
		"tpt":         row.ID, "order_id": row.ID, "tilopayTransaction": row.ID, "orderHash": "0000example",
	})
}

func processTokenize(r *request) reply {
	if r.lacks("redirect", "email", "language", "firstName", "lastName") {
		return oops()
	}
	if address, err := url.Parse(r.text("redirect")); err != nil || address.Host == "" {
		return cardError("400", "The redirect is not valid")
	}
	page := CardPage{
		fmt.Sprintf("https://secure.tilopay.com/htmls/sandbox-card-%d.html", r.newID()), r.text("email"),
		r.text("redirect"), r.text("language"),
	}
	r.Cards.Requests = append(r.Cards.Requests, page)
	return ok(object{"type": "100", "url": page.URL})
}

// removeSavedCard has an invented answer.
func removeSavedCard(r *request) reply {
	if r.lacks("email", "token") {
		return oops()
	}
	if !r.inVault(r.text("token")) {
		return cardError("404", "Card "+r.text("token")+" not found")
	}
	r.Cards.Removed = append(r.Cards.Removed, fingerprint(r.text("token")))
	return ok(object{"type": "200", "message": "Card removed"})
}

// CardRemoved reports whether a token has been taken out of the vault.
func (s *Server) CardRemoved(token string) (removed bool, err error) {
	err = s.with(false, func(r *request) { removed = slices.Contains(r.Cards.Removed, fingerprint(token)) })
	return removed, err
}

// CardPages lists the pages made for customers to save a card.
func (s *Server) CardPages() (pages []CardPage, err error) {
	err = s.with(false, func(r *request) { pages = slices.Clone(r.Cards.Requests) })
	return pages, err
}
