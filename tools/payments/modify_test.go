package payments_test

import (
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

func TestRejectedRefundIsDeclined(t *testing.T) {
	c := harness.Empty(t)
	c.Sale("A", "40", "USD")
	refund := args{"orderNumber": "A", "action": "refund", "amount": "15"}
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "processModification", Skip: true,
		Body: `{"type":"100","transactionId":5,"ReasonCode":"12","ReasonCodeDescription":"Invalid amount"}`})
	c.Do(modify, refund).Fails("declined", "12", "Invalid amount")
	c.Do(modify, refund).Done()
	harness.Equal(t, "refunds", c.Approved("A", sandbox.RefundPrefix), "15.00")
}

func TestCapture(t *testing.T) {
	c := harness.Empty(t)
	c.Add(hold("H", 100, day), hold("OLD", 100, 8*day), hold("DOUBT", 100, day), coded("777", after(sandbox.CapturePrefix, "DOUBT", 100, 0)))
	capture := args{"orderNumber": "H", "action": "capture", "amount": "60"}
	c.Call(modify, capture.With("amount", "100.01")).Fails("invalid_arguments", "holds only USD 100.00")
	c.Call(modify, capture.With("action", "refund")).Fails("invalid_arguments", "only a hold")
	c.Call(modify, capture.With("orderNumber", "DOUBT")).Fails("invalid_arguments", "has not given yet")
	c.Call(modify, capture.With("orderNumber", "OLD")).Has("over seven days old")

	preview := c.Call(modify, capture).Has("Left uncharged for good: US$40.00", "card is charged", ana)
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "processModification", Drop: true})
	c.Call(modify, c.Prove(preview, capture)).Done().Is("observed.captured", "60.00", "observed.held", "0.00")
	c.Call(modify, capture).Is("status", "duplicate")
	c.Call(modify, capture.With("amount", "40")).Fails("invalid_arguments", "no open hold")
	harness.Equal(t, "captures", c.Approved("H", sandbox.CapturePrefix), "60.00")
}

func TestReversalTakesTheWholeRemainder(t *testing.T) {
	c := harness.Empty(t)
	c.Add(row("A", 40, day), after(sandbox.RefundPrefix, "A", 15, time.Hour), hold("H", 100, day))
	reverse := args{"orderNumber": "A", "action": "reverse"}
	c.Call(modify, reverse.With("amount", "5")).Fails("invalid_arguments", "all of its USD 25.00")
	c.Do(modify, reverse).Done().Is("amount", "25.00", "observed.refunded", "40.00")
	c.Call(modify, reverse).Is("status", "duplicate")

	release := reverse.With("orderNumber", "H")
	preview := c.Call(modify, release).Has("Release the hold of US$100.00", "can no longer be captured")
	c.Call(modify, c.Prove(preview, release)).Done().Is("observed.held", "0.00", "observed.refunded", "0.00")
}

func TestItems(t *testing.T) {
	c := harness.Empty(t)
	c.Add(row("A", 40, day), row("B", 20, day), hold("H", 100, day))
	item := func(order, action, amount string) args {
		return args{"orderNumber": order, "action": action, "amount": amount}
	}
	items := func(all ...args) args { return args{"items": all} }

	c.Call(modify, items(item("A", "refund", "30"), item(sandbox.MerchantPrefix+"A", "refund", "11"))).Fails("invalid_arguments", "only USD 10.00 left")
	c.Call(modify, items(item("A", "refund", "5"), item("A", "refund", "5"))).Fails("invalid_arguments", "twice")
	c.Call(modify, items(item("H", "capture", "50"), item("H", "refund", "5"))).Fails("invalid_arguments", "not been captured")
	c.Call(modify, items(item("A", "refund", "5"), item("NONE", "refund", "5"))).Fails("not_found", "NONE")
	c.Call(modify, items(item("A", "refund", "5")).With("orderNumber", "B")).Fails("invalid_arguments", "not both")
	harness.Equal(t, "requests", c.Tilopay.Calls("processModification"), 0)

	c.Do(modify, items(item("A", "refund", "30"), item("B", "reverse", "20"), item("H", "capture", "100"))).Done().Is("items.#", "3")
	harness.Equal(t, "movements", c.Approved("A", sandbox.RefundPrefix)+c.Approved("B", sandbox.ReversalPrefix)+c.Approved("H", sandbox.CapturePrefix), "30.0020.00100.00")
	c.Call(modify, item("A", "refund", "30")).Is("status", "duplicate")
}

func TestLookAlikeOrderNumbers(t *testing.T) {
	c := harness.Empty(t)
	c.Add(row("12", 1, day), row("A-12", 2, day), row("R-12", 3, day), row("ABC123456-12", 4, day), row("X-13", 5, day))
	for number, captured := range map[string]string{
		"12": "1.00", "PFC000123-12": "1.00", "R-PFC000123-12": "1.00", "A-12": "2.00",
		"R-12": "3.00", "PFC000123-R-12": "3.00", "ABC123456-12": "4.00", "PFC000123-ABC123456-12": "4.00",
	} {
		c.Call(get, args{"orderNumber": number}).Is("captured", captured, "movements.#", "1")
	}
	c.Call(get, args{"orderNumber": "13"}).Fails("not_found")
	c.Do(modify, args{"orderNumber": "R-12", "action": "refund", "amount": "3"}).Done().Is("observed.refunded", "3.00")
	c.Call(get, args{"orderNumber": "12"}).Is("refunded", "0.00")
}
