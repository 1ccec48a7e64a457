package storefront_test

import (
	"fmt"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

const (
	orders    = "tilopay_orders_list"
	order     = "tilopay_orders_get"
	setStatus = "tilopay_orders_update_status"
)

var today = args{"period": "today"}

func buy(c *harness.Client, link string, payer sandbox.Payer) args {
	c.T.Helper()
	c.Advance(time.Minute)
	row := c.Pay(link, payer)
	c.Advance(time.Minute)
	return args{"orderNumber": row.Order}
}

func TestOnlyRealPurchasesOfProductsAreOrders(t *testing.T) {
	c := harness.Gym(t)
	c.Call("tilopay_save_contact", args{"name": "Rita Paz", "email": "rita@example.com"}).Done()
	paid, test := buy(c, shirtLink, sandbox.Payer{Email: "rita@example.com"}), buy(c, shirtLink, sandbox.Payer{Test: true})
	declined, yoga := buy(c, shirtLink, sandbox.Payer{Decline: "51"}), buy(c, "4004", sandbox.Payer{})
	c.Sale("SAME-PRICE", "11500", "CRC")

	c.Call(orders, today).Is("total", "1", "orders.0.customer", "Rita Paz", "orders.0.product", shirt, "test_orders_excluded", "1")
	c.Call(orders, today.With("include_test", true)).Is("total", "2", "orders.0.payment", "test_card")
	c.Call(order, paid).Is("payment", "paid", "customer", "Rita Paz", "history", "[]")
	c.Call(setStatus, test.With("status", "shipped")).Fails("invalid_arguments", "test card")
	for _, other := range []args{declined, yoga, {"orderNumber": "SAME-PRICE"}, {"orderNumber": "NONE"}} {
		c.Call(setStatus, other.With("status", "shipped")).Fails("not_found")
	}
}

func TestFulfilmentNeverMovesMoney(t *testing.T) {
	c := harness.Gym(t)
	bought := buy(c, shirtLink, sandbox.Payer{})
	shipped := bought.With("status", "shipped", "tracking", "CR1")
	c.Call(setStatus, shipped).Done().Is("previous_status", "new")
	c.Call(setStatus, shipped).Is("status", "duplicate")
	c.Call(setStatus, shipped.With("tracking", "CR2")).Done()
	c.Call(setStatus, bought.With("status", "cancelled")).Done().Has("No money was returned", "CRC 11500.00")
	c.Call(setStatus, bought.With("status", "shipped")).Done()
	c.Call(order, bought).Is("history.#", "4", "tracking", "CR2", "payment", "paid")
	harness.Equal(t, "modifications", c.Tilopay.Calls("processModification"), 0)
	c.Call(orders, args{"status": "shipped"}).Is("total", "1", "by_status.new", "2")
}

func TestALaterRefundShowsOnItsOrder(t *testing.T) {
	c := harness.Gym(t)
	bought, day := buy(c, shirtLink, sandbox.Payer{}), args{"startDate": "2027-03-17", "endDate": "2027-03-17"}
	c.Advance(20 * 24 * time.Hour)
	c.Do("tilopay_modify_transaction", bought.With("action", "refund", "amount", "1500")).Done()
	c.Call(orders, day).Is("total", "1", "orders.0.payment", "partly_refunded", "orders.0.refunded", "1500.00")
	c.Do("tilopay_modify_transaction", bought.With("action", "reverse")).Done()
	c.Call(orders, day).Is("orders.0.payment", "refunded", "orders.0.refunded", "11500.00")
	c.Call(setStatus, bought.With("status", "shipped")).Done().Has("refunded in full")
}

func TestOrdersOutliveTheirProduct(t *testing.T) {
	c := harness.Gym(t)
	first := buy(c, shirtLink, sandbox.Payer{Email: "rita@example.com"})
	buy(c, c.Do("tilopay_catalog_update_item", args{"itemId": shirt, "amount": "13000"}).Done().Get("short_link"), sandbox.Payer{})
	c.Do("tilopay_catalog_delete_item", args{"itemId": shirt}).Done()
	c.Call(orders, today).Is("total", "2", "orders.0.amount", "13000.00", "orders.1.amount", "11500.00", "orders.1.product", shirt)
	c.Call(order, first).Is("email", "rita@example.com")
}

func TestDisablingKeepsHistory(t *testing.T) {
	c := harness.Gym(t)
	before := buy(c, shirtLink, sandbox.Payer{})
	c.Do("tilopay_orders_disable", args{}).Done()
	between := buy(c, shirtLink, sandbox.Payer{})
	c.Call(setStatus, before.With("status", "delivered")).Done()
	c.Call("tilopay_orders_enable", args{}).Done().Is("observed.orders_enabled", "true")
	buy(c, shirtLink, sandbox.Payer{})
	c.Call(orders, today).Is("total", "2")
	c.Call(order, between).Fails("not_found", "since 2027-03-17 to")
	c.Call("tilopay_orders_enable", args{"since": "2027-03-18"}).Fails("invalid_arguments")
	c.Call("tilopay_orders_enable", args{"since": "2027-03-17"}).Done()
	c.Call(orders, today).Is("total", "3")
	c.Do("tilopay_orders_disable", args{}).Done()
}

func TestUnreadLinksAreNeverNoOrders(t *testing.T) {
	c := harness.Gym(t)
	down := sandbox.Fault{Endpoint: "getDetailLinkPayment", Times: -1, Body: `{"type":"200"}`}
	c.Tilopay.Inject(down)
	c.Call(orders, args{}).Fails("unexpected_response")
	c.Tilopay.Heal()
	c.Advance(2 * time.Hour)
	c.Call(orders, args{}).Is("total", "2", "incomplete", "")

	c.Tilopay.Inject(down)
	settled := args{"startDate": "2027-03-01", "endDate": "2027-03-16"}
	c.Call(orders, settled).Is("total", "2", "incomplete", "") // What was learned is not asked again.
	buy(c, shirtLink, sandbox.Payer{})
	c.Call(orders, args{}).Is("total", "2").Has("orders may be missing")
	c.Tilopay.Heal()
	c.Call(orders, args{}).Is("total", "3")
}

func TestProductsAtOnePriceAreToldApart(t *testing.T) {
	c := harness.Gym(t)
	twin := c.Call("tilopay_catalog_create_item", args{"name": "Toalla", "amount": "11500"}).Done().Get("link_id")
	buy(c, shirtLink, sandbox.Payer{})
	c.Call(order, buy(c, twin, sandbox.Payer{})).Is("product", "Toalla")
	harness.Equal(t, "links read: the new one back, then these two twice at most", c.Tilopay.Calls("getDetailLinkPayment") <= 5, true)
	c.Call(orders, today).Is("total", "2", "orders.0.product", "Toalla", "orders.1.product", shirt)
}

// showPayment has every link's detail list one approved payment, with these fields too.
func showPayment(c *harness.Client, fields string) {
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "getDetailLinkPayment", Times: -1, Body: `{"type":"200","detail":{},"payments":[{` + fields + `"code":"1"}]}`})
}

func TestAPurchaseAtAnotherAmountIsAnOrder(t *testing.T) {
	c := harness.Gym(t)
	c.Sale("WITH-DELIVERY", "13250.75", "CRC")
	rows, err := c.Tilopay.Order("WITH-DELIVERY")
	c.Check(err)
	showPayment(c, fmt.Sprintf(`"id":%d,`, rows[0].ID))
	c.Call(order, args{"orderNumber": "WITH-DELIVERY"}).Is("amount", "13250.75", "payment", "paid")
}

func TestAPaymentWithoutAnIDIsNeverNoOrder(t *testing.T) {
	c := harness.Gym(t)
	bought := buy(c, shirtLink, sandbox.Payer{})
	c.Advance(2 * time.Hour)
	showPayment(c, "")
	c.Call(order, bought).Fails("unexpected_response")
	c.Tilopay.Heal()
	c.Call(order, bought).Is("product", shirt)
}

func TestALinkDeletedInThePanelIsADoubtOnlyAtItsPrice(t *testing.T) {
	c := harness.Gym(t)
	c.Sale("OTHER", "13250.75", "CRC")
	bought := buy(c, shirtLink, sandbox.Payer{})
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "getDetailLinkPayment", Times: -1, Status: 404, Body: `{"type":"404"}`})
	c.Call(order, args{"orderNumber": "OTHER"}).Fails("not_found")
	c.Call(order, bought).Fails("provider_error", "no longer has the link")
}
