package payments_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

func TestCapturedHoldWithRejectedRefundIsOneSale(t *testing.T) {
	c := harness.Empty(t)
	c.Add(hold("H-1", 100, 3*day), after(sandbox.CapturePrefix, "H-1", 80, 2*day), coded("12", after(sandbox.RefundPrefix, "H-1", 500, day)))

	c.Call(list, nil).Is("total", "3", "captured", `{"USD":"80.00"}`, "refunded", "{}",
		"transactions.0.kind", "rejected_modification", "transactions.1.capture", "1", "transactions.2.capture", "0")
	c.Call(list, args{"status": "declined"}).Is("total", "0")
	c.Call(get, args{"orderNumber": "H-1"}).Is("captured", "80.00", "held", "0.00", "refundable", "80.00", "hold", "")
	c.Call(receipts, nil).Is("total", "1", "receipts.0.amount", "80.00", "receipts.0.local_date", "2027-03-15 15:00:00")
	c.Call(refunds, nil).Is("total", "0", "not_listed.rejected_attempts", "1")
	c.Call(deposits, nil).Is("total", "0")
	c.Call(find, args{"email": ana}).Is("paid", "true", "total", "1", "matches.0.amount", "80.00")
}

func TestLateSaleBelongsToItsLocalDay(t *testing.T) {
	c := harness.Empty(t)
	c.Add(row("LATE", 10, 16*time.Hour+30*time.Minute))
	c.Call(list, args{"startDate": "2027-03-16", "endDate": "2027-03-16"}).
		Is("transactions.0.local_date", "2027-03-16 22:30:00", "transactions.0.date", "2027-03-17 04:30:00")
	c.Call(list, args{"period": "today"}).Is("total", "0")
	c.Call(receipts, args{"period": "yesterday"}).Is("total", "1")
}

func TestTestRowsAreCountedAndNeverPaid(t *testing.T) {
	c := harness.Empty(t)
	c.Add(testMode(row("T-1", 10, time.Hour)))
	c.Call(list, nil).Is("total", "0", "test_rows_excluded", "1")
	c.Call(list, args{"include_test": true}).Is("transactions.0.test", "1")
	c.Call(receipts, args{"include_test": true}).Is("receipts.0.test", "true", "totals", "{}")
	c.Call(get, args{"orderNumber": "T-1"}).Is("paid", "false")
	c.Call(find, args{"reference": "T-1"}).Is("paid", "false", "matches.0.status", "test_card")
	c.Call(send, args{"orderNumber": "T-1"}).Fails("invalid_arguments", "test mode")
	c.Call(modify, args{"items": []args{{"orderNumber": "T-1", "action": "reverse"}}}).Has("(test mode)")
}

func TestCursorsVisitEachRowOnce(t *testing.T) {
	c := harness.Empty(t)
	const count = 60
	random := rand.New(rand.NewPCG(1, 2))
	for n := range count {
		c.Add(row(strconv.Itoa(n), 1, time.Duration(random.IntN(12))*day)) // Many share an instant.
	}
	for sort, direction := range map[string]int{"oldest": 1, "newest": -1} {
		seen, previous := map[string]bool{}, ""
		for query := (args{"sort": sort, "limit": 7}); ; {
			page := c.Call(list, query).OK()
			for _, item := range page.Each("transactions") {
				position := item.Get("date") + item.Get("id")
				if previous != "" && strings.Compare(position, previous) != direction {
					t.Fatalf("%s: %s follows %s", sort, position, previous)
				}
				seen[item.Get("id")], previous = true, position
			}
			if page.Get("truncated") == "false" {
				break
			}
			query = query.With("cursor", page.Get("next_cursor"))
		}
		harness.Equal(t, "rows seen", len(seen), count)
	}
	cursor := c.Call(list, args{"limit": 1}).Get("next_cursor")
	c.Call(list, args{"sort": "oldest", "cursor": cursor}).Fails("invalid_arguments", "cursor")
}

func TestManyRowsAndAHugeField(t *testing.T) {
	c := harness.Empty(t)
	const count = 12_000
	rows := make([]sandbox.Row, count)
	for n := range rows {
		rows[n] = row(strconv.Itoa(n), 2, time.Duration(n)*time.Minute)
	}
	rows[0].Text = strings.Repeat("x", 1<<20)
	c.Add(rows...)

	first := c.Call(list, args{"limit": 500}).Is("total", "12000", "captured.USD", "24000.00", "truncated", "true").Has("left_out", "next_cursor")
	_, search, _ := strings.Cut(first.Get("next_cursor"), ".")
	// A page can end at, straddle or lie beyond the rows that the first scan keeps.
	for _, offset := range []int{9_998, 9_999, 11_998} {
		c.Call(list, args{"limit": 2, "cursor": fmt.Sprintf("%d.%s", offset, search)}).Is("captured.USD", "24000.00",
			"transactions.0.orderNumber", sandbox.MerchantPrefix+strconv.Itoa(offset), "transactions.1.orderNumber", sandbox.MerchantPrefix+strconv.Itoa(offset+1))
	}
	c.Call(list, args{"sort": "oldest", "limit": 1}).Is("transactions.0.orderNumber", sandbox.MerchantPrefix+"11999")
	c.Call(get, args{"orderNumber": "0"}).Is("refundable", "2.00").Has("left_out")
}

func TestRefundsListOnlyMoneyThatWentBack(t *testing.T) {
	c := harness.Empty(t)
	c.Add(row("A", 50, 40*day), after(sandbox.RefundPrefix, "A", 20, day),
		row("B", 30, 3*day), after(sandbox.ReversalPrefix, "B", 30, 2*day),
		hold("C", 70, 3*day), after(sandbox.ReversalPrefix, "C", 70, 2*day),
		row("D", 9, 3*day), coded("777", after(sandbox.RefundPrefix, "D", 9, day)))
	c.Call(refunds, nil).Is("total", "2", "totals.USD", "50.00", "not_listed.released_holds", "1", "not_listed.pending", "1",
		"refunds.0.original_order", "A", "refunds.0.transactionStatus", "refund", "refunds.1.transactionStatus", "reverse")
	c.Call(receipts, nil).Find("receipts", "order_number", "B").Is("refunded_in_period", "30.00")

	approved := c.Approve(modify, args{"orderNumber": "A", "action": "refund", "amount": "5"})
	loseReply(c, "processModification")
	lost := c.Call(modify, approved).Is("status", "outcome_unknown")
	c.Call(refunds, args{"pending": true}).Has("queue").
		Is("total", "2", "refunds.0.operation_id", lost.Get("operation_id"), "refunds.0.amount", "5.00", "refunds.1.original_order", "D")
	c.AddCommerce("other")
	c.Run("call", "--commerce", "other", refunds, "pending=true").JSON().Is("total", "0")
}

func TestDepositListCountsDown(t *testing.T) {
	c := harness.Empty(t)
	c.Add(hold("FRESH", 10, time.Minute), hold("LAST-HOUR", 20, 7*day-90*time.Minute), hold("EXPIRED", 40, 7*day), testMode(hold("TEST", 80, day)),
		hold("RELEASED", 160, 2*day), after(sandbox.ReversalPrefix, "RELEASED", 160, day), coded("51", hold("DECLINED", 320, day)),
		coded("12", after(sandbox.CapturePrefix, "FRESH", 99, 0)))
	c.Call(deposits, nil).Is("total", "2", "held.USD", "30.00", "expired_in_last_30_days", "1", "test_rows_excluded", "1",
		"deposits.0.orderNumber", "LAST-HOUR", "deposits.0.days_left", "0", "deposits.0.hours_left", "1", "deposits.1.days_left", "7")
	c.Call(deposits, args{"include_expired": true, "include_test": true}).Is("total", "4", "held.USD", "30.00", "deposits.3.expired", "true")
	c.Call(get, args{"orderNumber": "EXPIRED"}).Is("hold.expired", "true")
}

func TestAListThatCannotBeReadIsNotEmpty(t *testing.T) {
	c := harness.Empty(t)
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "consultTransactions", Times: -1, Body: `{"type":"200"}`})
	for tool, query := range map[string]args{list: nil, refunds: nil, receipts: nil, deposits: nil, find: {"email": ana}} {
		c.Call(tool, query).Fails("unexpected_response")
	}
}

func TestExplainDecline(t *testing.T) {
	c := harness.Empty(t)
	const explain = "tilopay_explain_decline"
	c.Call(explain, args{"code": 43}).Is("reason", "card_blocked", "retry", "never", "known", "true").Has("stolen").Lacks("robo")
	c.Call(explain, args{"code": "n7"}).Is("reason", "wrong_cvv", "retry", "now")
	c.Call(explain, args{"code": "99"}).Has("3DS")
	c.Call(explain, args{"code": "ZZ9"}).Is("known", "false")
	c.Call(explain, args{"code": "1101"}).Fails("invalid_arguments", "approved")
	for code := range strings.FieldsSeq("05 51 12 13 14 54 82 57 41 TO 91 97") {
		c.Call(explain, args{"code": code}).Is("known", "true")
	}
}
