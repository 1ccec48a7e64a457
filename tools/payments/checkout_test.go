package payments_test

import (
	"testing"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

func rita() args {
	return args{"amount": "1.15", "currency": "USD", "name": "Rita Vega Peña", "email": "rita@example.com"}
}

func lastPage(c *harness.Client) sandbox.HostedPage {
	pages, err := c.Tilopay.HostedPages()
	c.Check(err)
	return pages[len(pages)-1]
}

func TestCheckoutFillsWhatTilopayRequires(t *testing.T) {
	c := harness.Empty(t)
	c.Call(checkout, rita()).Done().Is("amount", "1.15", "billing_assumed", `["phone","address","city","state","zip"]`, "observed.paid", "false")
	page := lastPage(c)
	harness.Equal(t, "page", page.Amount.String()+" "+page.Redirect+" "+page.Billing["billToLastName"]+" "+page.Billing["billToState"], "1.15 https://tilopay.com Vega Peña CR-SJ")

	c.Call("tilopay_payment_link_qr", args{"link_url": page.URL}).OK()

	abroad := rita().With("amount", "2", "phone", "+1 305 555 0100", "address", "1 Main St", "city", "Miami", "state", "us-fl", "zip", "33101")
	c.Call(checkout, abroad).Done().Is("billing_assumed", "")
	harness.Equal(t, "country", lastPage(c).Billing["billToCountry"], "US")

	c.Call(checkout, rita().With("state", "Heredia")).Fails("invalid_arguments", "ISO 3166-2")
	c.Call(checkout, rita().With("phone", "123")).Fails("invalid_arguments", "phone")
	c.Call(checkout, rita().With("return_url", "https://elsewhere.invalid/")).Fails("invalid_arguments", "allowed_hosts")
	c.Call(checkout, rita().With("currency", "EUR")).Fails("provider_error", "Currency not enabled")
	c.Run("config", "set", "country", "JM").Succeeds()
	c.Call(checkout, rita().With("amount", "3")).Fails("invalid_arguments", "Give state")
}

func TestCheckoutRepeatsOnlyOncePaid(t *testing.T) {
	c := harness.Empty(t)
	first := c.Call(checkout, rita()).Done()
	c.Pay(first.Get("url"), sandbox.Payer{Decline: "51"})
	c.Call(checkout, rita().With("idempotency_key", "new")).Is("status", "duplicate", "url", first.Get("url"))
	c.Call(checkout, rita().With("email", ana)).Done()
	c.Pay(first.Get("url"), sandbox.Payer{})
	c.Call(checkout, rita()).Done().Lacks(first.Get("orderNumber"))
}

func TestAnOrderNumberIsUsedOnce(t *testing.T) {
	c := harness.Empty(t)
	order := rita().With("orderNumber", "INV-1")
	url := c.Call(checkout, order).Done().Is("orderNumber", "INV-1").Get("url")
	c.Call(checkout, order.With("amount", "99")).Fails("invalid_arguments", "other terms")
	c.Call("tilopay_deposit_create", order).Fails("invalid_arguments", "other terms")
	c.Call(find, args{"reference": "INV-1"}).Is("paid", "false", "total", "0")
	c.Pay(url, sandbox.Payer{})
	c.Call(checkout, order).Fails("invalid_arguments", "already has an approved payment")

	// Tilopay's own guard holds when its lookup is late.
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "consult", Times: -1, Body: `{"type":"200","response":[]}`})
	c.Call(checkout, order.With("allow_duplicate", true)).Fails("provider_error", "duplicada")
}

func TestAPageWithNoAddressCanBeAskedForAgain(t *testing.T) {
	c := harness.Empty(t)
	for _, fault := range []sandbox.Fault{{Drop: true}, {Status: 500}, {Body: `{"type":100}`}, {Body: `{"type":"100","url":"javascript:alert(1)"}`}} {
		fault.Endpoint = "processPayment"
		c.Tilopay.Inject(fault)
		c.Call(checkout, rita()).Fails("provider_error", "safe to call again")
	}
	loseReply(c, "processPayment")
	c.Call(checkout, rita()).Is("status", "outcome_unknown")
	c.Tilopay.Heal()
	c.Call(checkout, rita()).Done().Is("url", lastPage(c).URL)
}

func TestDepositFromPageToReceipt(t *testing.T) {
	c := harness.Empty(t)
	made := c.Call("tilopay_deposit_create", rita().With("description", "Kayak <b>2</b>")).Done().Is("hold_only", "true")
	order := args{"orderNumber": made.Get("orderNumber")}
	c.Pay(made.Get("url"), sandbox.Payer{})
	c.Call(deposits, nil).Is("deposits.0.name", "Rita Vega Peña", "deposits.0.description", "Kayak <b>2</b>")
	c.Call(find, args{"name": "rita pena"}).Is("paid", "false", "matches.0.status", "held")
	c.Call(send, order).Fails("invalid_arguments", "only held")
	c.Do(modify, order.With("action", "capture", "amount", "1")).Done()
	c.Call(find, args{"name": "Rita", "amount": "1"}).Is("paid", "true", "total", "1")
	c.Call(send, order).Has("rita@example.com", "Hola, Rita Vega Peña", "Kayak", "Pagado: US$1.00")
	c.Do(send, order).Done()
	sent := c.Mail.Messages()
	receipt := sent[len(sent)-1]
	harness.Contains(t, receipt.Text, "Descripción: Kayak <b>2</b>")
	harness.Contains(t, receipt.HTML, "Kayak &lt;b&gt;2&lt;/b&gt;", "US$1.00")
}
