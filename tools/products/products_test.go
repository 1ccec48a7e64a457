package products_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

type args = harness.Args

const (
	list   = "tilopay_catalog_list_items"
	get    = "tilopay_catalog_get_item"
	create = "tilopay_catalog_create_item"
	update = "tilopay_catalog_update_item"
	remove = "tilopay_catalog_delete_item"

	shirt, shirtLink = "Camiseta Pura Vida", "4101"
)

var towel = args{"name": "Toalla Ñandú", "amount": "4500"}

func wantLive(c *harness.Client, link string, want bool) {
	c.T.Helper()
	_, live := c.Link(link)
	harness.Equal(c.T, "the link "+link+" is live", live, want)
}

func TestCreatingTwiceMakesOneProduct(t *testing.T) {
	c := harness.Gym(t)
	first := c.Call(create, towel).Done().Is("currency", "CRC")
	c.Pay(first.Get("short_link"), sandbox.Payer{})
	c.Call(create, towel.With("name", "toalla nandu", "description", "reworded")).Is("status", "duplicate", "id", first.Get("id"))
	c.Call(create, towel.With("amount", "5000")).Fails("invalid_arguments", first.Get("id"))
	c.Advance(time.Hour)
	c.Call(create, towel).Fails("invalid_arguments", "already called")
	harness.Equal(t, "links made", c.Tilopay.Calls("createLinkPayment"), 1)

	c.Do(remove, args{"itemId": first.Get("id")}).Done()
	c.Call(create, towel).Done().Lacks(first.Get("id"))
}

func TestTwoProcessesCannotTakeOneName(t *testing.T) {
	c := harness.Gym(t)
	var calls sync.WaitGroup
	for i, client := range []*harness.Client{c, c.Connect()} {
		calls.Go(func() { client.Call(create, towel.With("amount", 100+i)) })
	}
	calls.Wait()
	c.Call(list, args{"search": "toalla"}).Is("total", "1")
}

func TestACreationWhoseReplyIsLostIsUnknownAndThenLapses(t *testing.T) {
	c := harness.Gym(t)
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "createLinkPayment", Drop: true})
	lost := c.Call(create, towel).Is("status", "outcome_unknown", "observed.product_saved", "false").Get("operation_id")
	c.Call(create, towel).Is("status", "outcome_unknown", "operation_id", lost)
	harness.Equal(t, "links made", c.Tilopay.Calls("createLinkPayment"), 1)
	c.Advance(11 * time.Minute)
	c.Call("tilopay_get_operation", args{"operation_id": lost}).Has("unused link")

	if _, err := c.Dial(harness.Dial{KillAt: string(gate.Sent)}).Try(context.Background(), create, towel); err == nil {
		t.Fatal("the server was not killed")
	}
	c.Call(create, towel).Is("status", "outcome_unknown")
	wantLive(c, c.Call(create, towel.With("allow_duplicate", true)).Done().Get("short_link"), true)
	c.Call(list, args{"search": "ÑANDU"}).Is("total", "1")
}

func TestEditingKeepsTheLink(t *testing.T) {
	c := harness.Gym(t)
	c.Do(update, args{"itemId": shirt, "name": "Camiseta verde", "clear": "description", "category": "null", "amount": "11500.00"}).Done().Has("keeps the old name")
	c.Call(get, args{"itemId": "camiseta VERDE"}).Is("link_id", shirtLink, "description", "", "category", "Ropa")
	harness.Equal(t, "links made", c.Tilopay.Calls("createLinkPayment"), 0)
}

func TestRepricingNeedsWhatDeletingNeeds(t *testing.T) {
	c := harness.Gym(t)
	c.Run("operators", "add", "clerk", "--scopes", "read,write,operate").Succeeds()
	clerk, reprice := c.Connect("--operator", "clerk"), args{"itemId": shirt, "amount": "13000"}
	clerk.Call(update, reprice).Fails("forbidden", "destructive")
	clerk.Call(update, args{"itemId": shirt, "sold_out": true}).Done()

	c.Call(update, reprice).Is("approval", "token").Has("from ₡11,500 to ₡13,000", "stops working")
	wantLive(c, shirtLink, true)
	c.Pay(shirtLink, sandbox.Payer{})
	link := c.Do(update, reprice).Done().Is("observed.exists", "true", "observed.amount", "13000.00", "observed.old_link.exists", "false").Get("short_link")
	wantLive(c, shirtLink, false)
	c.Pay(link, sandbox.Payer{})
	c.Pay(link, sandbox.Payer{Test: true})
	c.Pay(link, sandbox.Payer{Decline: "51"})
	c.Call(get, args{"itemId": shirt}).Is("sales.count", "3", "sales.gross_before_refunds.CRC", "36000.00", "sales.test_payments_excluded", "1")

	c.Call(update, reprice).Done()
	harness.Equal(t, "links made", c.Tilopay.Calls("createLinkPayment"), 1)
	c.Do(update, reprice.With("amount", "11500")).Done()
	c.Do(update, reprice).Done().Is("amount", "13000.00")
}

func TestOnlyAProductsOwnLinkCanBeDeleted(t *testing.T) {
	c := harness.Gym(t)
	reusable := sandbox.SeededLinks()[3]
	for _, name := range []string{"4003", "4004", reusable.URL(), reusable.Reference, "301", "Pase de un día"} {
		c.Call(remove, args{"itemId": name}).Fails("not_found")
		c.Call(update, args{"itemId": name, "amount": "1"}).Fails("not_found")
	}
	c.Call(create, args{"name": "4004", "amount": "6000"}).Done()
	c.Do(remove, args{"itemId": "4004"}).Done()
	wantLive(c, "4004", true)
	harness.Equal(t, "deletions", c.Tilopay.Calls("deleteLinkPayment"), 1)
}

func TestAnInterruptedRepriceIsFinished(t *testing.T) {
	c := harness.Gym(t)
	reprice := args{"itemId": shirt, "amount": "13000"}
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "createLinkPayment", Drop: true})
	c.Do(update, reprice).Is("status", "outcome_unknown")
	wantLive(c, shirtLink, true)
	c.Advance(11 * time.Minute)

	c.Tilopay.Inject(sandbox.Fault{Endpoint: "deleteLinkPayment", Skip: true, Status: 400, Body: `{"type":400,"message":"no"}`})
	link := c.Do(update, reprice).Is("status", "partial").Get("short_link")
	c.Call(update, reprice).Is("approval", "token").Has("earlier price")
	c.Do(update, reprice).Done()
	wantLive(c, shirtLink, false)
	c.Call(get, args{"itemId": shirt}).Is("short_link", link, "amount", "13000.00")
}

func TestADeletionWhoseReplyIsLostIsSeen(t *testing.T) {
	c := harness.Gym(t)
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "deleteLinkPayment", Drop: true})
	c.Do(remove, args{"itemId": shirt}).Done().Is("observed.old_link.exists", "false")
	c.Call(remove, args{"itemId": shirt}).Is("status", "duplicate")
	c.Call(list, args{"search": shirt}).Is("total", "0")
	harness.Equal(t, "deletions", c.Tilopay.Calls("deleteLinkPayment"), 1)
}

func TestALinkIsKeptWhileItsLastSaleIsUnlisted(t *testing.T) {
	c := harness.Gym(t)
	c.Pay(shirtLink, sandbox.Payer{})
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "consultTransactions", Times: -1, Body: `{"type":"200","response":[]}`})
	c.Call(remove, args{"itemId": shirt}).Fails("blocked", "just been bought")
	c.Call(get, args{"itemId": shirt}).Is("sales.count", "0").Has("does not have yet")
	c.Tilopay.Heal()
	c.Do(remove, args{"itemId": shirt}).Done()
}

func TestAProductOutlivesItsLink(t *testing.T) {
	c := harness.Gym(t)
	for _, link := range []string{shirtLink, "4102"} {
		c.Do("tilopay_delete_payment_link", args{"id": link}).Done()
	}
	c.Call(get, args{"itemId": shirt}).Is("link_deleted", "true", "sales.count", "1")
	wantLive(c, c.Call(update, args{"itemId": shirt, "amount": "11500"}).Done().Get("short_link"), true)
	c.Do(remove, args{"itemId": "Gorra deportiva"}).Done()
	c.Call(get, args{"itemId": "Gorra deportiva"}).Fails("not_found")
}

func TestBadInput(t *testing.T) {
	c := harness.Gym(t)
	before := c.Snapshot()
	for _, amount := range []string{"10.005", "-1", "0", "NaN", "1e3", "1,000"} {
		c.Call(create, towel.With("amount", amount)).Fails("invalid_arguments", "amount")
	}
	c.Call(create, towel.With("name", "\u200b")).Fails("invalid_arguments", "name")
	c.Call(create, towel.With("image_url", "https://img.example.com/a.jpg")).Fails("invalid_arguments", "allowed_hosts")
	c.Call(update, args{"itemId": shirt}).Fails("invalid_arguments", "at least one")
	c.Call(update, args{"itemId": shirt, "currency": "USD"}).Fails("invalid_arguments", "never converted")
	c.Call(update, args{"itemId": shirt, "name": "GORRA deportiva"}).Fails("invalid_arguments", "already called")
	c.Call(remove, args{"itemId": "ropa"}).Fails("ambiguous", shirt, "Gorra deportiva")
	c.Call(get, args{"itemId": "999"}).Fails("not_found")
	harness.Equal(t, "the state", c.Snapshot(), before)
}

func TestThePanelsItemsInSeveralShapes(t *testing.T) {
	c := harness.Gym(t)
	const item = `{"id":"77","reference":"Bono","amount":12.5,"currency":"usd","short_link":"https://tp.cr/s/77","api_key":"hush"}`
	for _, shape := range []string{`[%s]`, `{"type":200,"response":[%s]}`, `{"errors":[],"data":{"page":1,"rows":[%s]}}`} {
		for _, endpoint := range []string{"getLinkPaymentList", "getLinkPaymentById"} {
			c.Tilopay.Inject(sandbox.Fault{Endpoint: endpoint, Body: fmt.Sprintf(shape, item)})
		}
		c.Call(list, args{"search": "bono"}).Is("total", "1", "items.0.amount", "12.50", "items.0.currency", "USD", "items.0.editable", "false").Lacks("hush")
		c.Call(get, args{"itemId": 77}).Is("reference", "Bono", "sales", "")
	}
	answer := func(body string) { c.Tilopay.Inject(sandbox.Fault{Endpoint: "getLinkPaymentList", Body: body}) }
	answer(`[{"id":1,"title":"Sin precio"},{"id":9,"url":"https://tilo.co/link/SANDBOX4101"}]`)
	c.Call(list, args{}).Is("total", "7", "items.6.reference", "Sin precio", "items.6.amount", "")
	answer(`[{"id":1,"reference":"` + strings.Repeat("x", 1<<20) + `"}]`)
	c.Call(list, args{}).Is("total", "7")
	answer(`{"type":"200"}`)
	c.Call(list, args{}).Is("total", "6").Has("could not be read")
	answer(`{"type":"200"}`)
	c.Call(list, args{"search": "bono"}).Fails("unexpected_response")
}
