package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tilopay-mcp/internal/base/money"
)

type pagesState struct{ Pages []HostedPage }

// HostedPage is a payment page made by processPayment.
type HostedPage struct {
	URL, Order string
	Amount     money.Amount
	Currency   string
	Hold       bool
	Redirect   string
	// Billing holds the billTo fields as they arrived.
	Billing map[string]string
}

func pagesArea() area {
	return area{routes: map[string]route{"processPayment": {serve: processPayment, write: true}}, pay: payHostedPage}
}

// processPayment wants 18 fields, the key among them.
func processPayment(r *request) reply {
	billTo := []string{
		"billToFirstName", "billToLastName", "billToAddress", "billToAddress2", "billToCity",
		"billToState", "billToZipPostCode", "billToCountry", "billToTelephone", "billToEmail",
	}
	if r.lacks(billTo...) ||
		r.lacks("redirect", "amount", "currency", "orderNumber", "capture", "subscription", "platform") {
		return oops()
	}
	page := HostedPage{
		Order: r.text("orderNumber"), Currency: r.text("currency"), Hold: r.text("capture") == "0",
		Redirect: r.text("redirect"), Billing: map[string]string{},
	}
	page.Amount, _ = r.amount("amount") // An unreadable amount is zero.
	switch {
	case page.Amount <= 0:
		return refusal("400", "The amount is not valid")
	case page.Currency != "CRC" && page.Currency != "USD":
		return refusal("402", "Currency not enabled for this commerce")
	case r.pageOrderUsed(page.Order):
		return refusal("400", "Transacción duplicada")
	}
	for _, name := range billTo {
		page.Billing[name] = r.text(name)
	}
	page.URL = fmt.Sprintf("https://secure.tilopay.com/htmls/sandbox-%d.html", r.newID())
	r.Pages.Pages = append(r.Pages.Pages, page)
	return ok(object{"type": "100", "html": "Use url redirect", "url": page.URL})
}

// pageOrderUsed reports whether an order has been approved. A decline leaves its number free.
func (r *request) pageOrderUsed(order string) bool {
	return slices.ContainsFunc(r.history().order(order), Row.Approved)
}

// payHostedPage takes a page's address or its order number. The payment carries
// the billing email, since the page does not ask for one.
func payHostedPage(r *request, link string, payer Payer) (Row, bool, error) {
	at := slices.IndexFunc(r.Pages.Pages, func(page HostedPage) bool { return page.URL == link || page.Order == link })
	if at < 0 {
		return Row{}, false, nil
	}
	page := r.Pages.Pages[at]
	if r.pageOrderUsed(page.Order) {
		return Row{}, true, errors.New("that page's order has been paid already")
	}
	return r.add(Row{
		Order: page.Order, Amount: page.Amount, Currency: page.Currency, Code: cmp.Or(payer.Decline, "1"),
		Email: page.Billing["billToEmail"], Hold: page.Hold, Test: payer.Test,
	}), true, nil
}

// HostedPages lists the pages made so far, oldest first.
func (s *Server) HostedPages() (pages []HostedPage, err error) {
	err = s.with(false, func(r *request) { pages = slices.Clone(r.Pages.Pages) })
	return pages, err
}
