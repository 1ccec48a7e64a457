package tilopay

import (
	"context"

	"tilopay-mcp/internal/base/addr"
	"tilopay-mcp/internal/base/money"
)

// Billing is who pays on a hosted page. Tilopay requires every field.
type Billing struct {
	FirstName string `json:"billToFirstName"`
	LastName  string `json:"billToLastName"`
	Address   string `json:"billToAddress"`
	Address2  string `json:"billToAddress2"`
	City      string `json:"billToCity"`
	// State is an ISO 3166-2 code, such as CR-SJ.
	State   string `json:"billToState"`
	Zip     string `json:"billToZipPostCode"`
	Country string `json:"billToCountry"`
	Phone   string `json:"billToTelephone"`
	Email   string `json:"billToEmail"`
}

// Page is a hosted payment page for one order.
type Page struct {
	OrderNumber string `json:"orderNumber"`
	money.Money
	// Redirect is where the customer lands afterwards.
	Redirect string `json:"redirect"`
	Billing
}

// CreatePage returns the address of a page that charges the customer or, with
// hold, only authorises the amount. By itself it moves no money.
func (w *Writer) CreatePage(ctx context.Context, page Page, hold bool) (string, error) {
	request := struct {
		Page
		Capture      string `json:"capture"`
		Subscription string `json:"subscription"`
		Platform     string `json:"platform"`
	}{page, captureFlag(hold), "0", "tilopay-mcp"}
	reply, err := w.Write(ctx, ProcessPayment, request)
	if err == nil {
		err = reply.Expect("100")
	}
	if err != nil {
		return "", err
	}
	address := reply.Field("url")
	if _, err := addr.SecureURL(address); err != nil {
		return "", reply.Unexpected("secure address for the page")
	}
	return address, nil
}
