package links_test

import (
	"fmt"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

type args = harness.Args

const (
	create, get, unpaid, list = "tilopay_create_charge", "tilopay_get_payment_link", "tilopay_list_unpaid_charges", "tilopay_list_payment_links"
	remove                    = "tilopay_delete_payment_link"
)

var membership = args{"amount": "25000", "currency": "CRC", "description": "Mensualidad"}

func TestEachMemberGetsALinkOfTheirOwn(t *testing.T) {
	c := harness.Empty(t)
	first := c.Call(create, membership).Done()
	c.Call(create, membership.With("idempotency_key", "new")).Is("status", "duplicate", "url", first.Get("url"), "orderNumber", first.Get("orderNumber"))
	c.Pay(first.Get("url"), sandbox.Payer{Decline: "51"})
	c.Call(create, membership).Is("status", "duplicate")
	c.Pay(first.Get("url"), sandbox.Payer{})
	second := c.Call(create, membership).Done().Lacks(first.Get("url"))

	ana := c.Call(create, membership.With("client", "Ana Núñez")).Done()
	c.Call(create, membership.With("client", "ana nunez")).Is("status", "duplicate", "id", ana.Get("id"))
	c.Call(create, membership.With("client", "Luis")).Done()
	c.Call(create, membership.With("client", "Luis", "reference", "FAC-2")).Done()
	c.Call(create, membership.With("client", "Luis", "allow_duplicate", true)).Done()

	c.Do(remove, args{"id": second.Get("id")}).Done()
	c.Call(create, membership).Done()
	c.Advance(11 * time.Minute)
	c.Call(create, membership).Done()
	harness.Equal(t, "links made", c.Tilopay.Calls("createLinkPayment"), 8)
}

func TestACreationInDoubtIsNotRepeated(t *testing.T) {
	c := harness.Empty(t)
	for i, fault := range []sandbox.Fault{
		{Drop: true}, {Status: 502, Body: "<html>"}, {Body: `{"type":"200","id":7}`}, {Body: `{"type":"200","id":7,"url":"javascript:alert(1)"}`},
	} {
		charge := membership.With("client", fmt.Sprint("Customer ", i))
		fault.Endpoint = "createLinkPayment"
		c.Tilopay.Inject(fault)
		c.Call(create, charge).Is("status", "outcome_unknown", "url", "")
		c.Call(create, charge).Is("status", "outcome_unknown").Has("no customer has it", "allow_duplicate")
		harness.Equal(t, "requests", c.Tilopay.Calls("createLinkPayment"), i+1)
	}
	c.Call(list, nil).Is("total", "0")
	c.Call(create, membership.With("client", "Customer 0", "allow_duplicate", true)).Done()

	lost := c.Call(create, membership.With("client", "Customer 1"))
	c.Run("operations", "resolve", lost.Get("operation_id"), "done").Succeeds()
	c.Call(create, membership.With("client", "Customer 1")).Done() // The first one's address is lost for good.
}

func TestALostLinkIsRecoveredIfTheCatalogueListsIt(t *testing.T) {
	c := harness.Empty(t)
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "createLinkPayment", Drop: true})
	c.Call(create, membership).Is("status", "outcome_unknown")
	link, _ := c.Link("5001")
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "getLinkPaymentList", Body: fmt.Sprintf(`{"items":[{"id":5001,"reference":%q,"short_link":%q}]}`, link.Reference, link.URL())})
	c.Call(create, membership).Is("status", "duplicate", "url", link.URL())
	c.Call(list, nil).Is("total", "1", "links.0.id", "5001")
}

func TestBadChargesAreRefused(t *testing.T) {
	c := harness.Empty(t)
	for name, value := range map[string]string{
		"amount": "25.000", "client_phone": "8888", "client_email": "ana", "currency": "colones", "callback_url": "https://elsewhere.example/thanks",
	} {
		c.Call(create, membership.With(name, value)).Fails("invalid_arguments", name)
	}
	harness.Equal(t, "requests", c.Tilopay.Calls("createLinkPayment"), 0)
	c.Call(create, membership.With("currency", "JPY")).Fails("provider_error", "Currency not allowed")

	c.Run("config", "set", "allowed_hosts", "shop.example.com").Succeeds()
	link, _ := c.Link(c.Call(create, membership.With("callback_url", "https://shop.example.com/thanks")).Done().Get("id"))
	harness.Equal(t, "callback", link.Callback, "https://shop.example.com/thanks")
}

func TestDeleting(t *testing.T) {
	c := harness.Empty(t)
	link := c.Call("tilopay_create_payment_link", membership).Done()
	id := args{"id": link.Get("id")}
	approved := c.Approve(remove, id)
	c.Pay(link.Get("url"), sandbox.Payer{})
	c.Call(remove, approved).Fails("stale")

	c.Tilopay.Inject(sandbox.Fault{Endpoint: "deleteLinkPayment", Skip: true, Body: `{"type":"200","status":0,"message":"Not now"}`})
	c.Do(remove, id).Fails("provider_error", "Not now")
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "deleteLinkPayment", Drop: true})
	c.Do(remove, id).Done().Is("observed.exists", "false")
	c.Call(remove, args{"id": link.Get("url")}).Is("status", "duplicate")
	harness.Equal(t, "requests", c.Tilopay.Calls("deleteLinkPayment"), 2)

	c.Call(get, id).Is("status", "deleted", "collected.CRC", "25000.00")
	c.Call(list, nil).Is("total", "0")
	c.Call(list, args{"include_deleted": true, "kind": "reusable", "search": "MENSUAL"}).Is("total", "1")
	c.Advance(25 * time.Hour)
	c.Call(remove, id).Fails("not_found", "deleted already")
}

func TestADeletionThatNeverArrivedStaysUnknown(t *testing.T) {
	c := harness.Empty(t)
	id := args{"id": c.Call(create, membership).Get("id")}
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "deleteLinkPayment", Skip: true})
	c.Do(remove, id).Is("status", "outcome_unknown")
	c.Call(get, id).Is("status", "unpaid")
}
