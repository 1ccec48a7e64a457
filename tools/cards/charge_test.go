package cards_test

import (
	"context"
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
	charge     = "tilopay_charge_saved_card"
	chargeMany = "tilopay_saved_cards_create_payments"
	remove     = "tilopay_remove_saved_card"

	chargeEndpoint = "processRecurrentPayment"
	// newToken is marked, so every World checks that it is in no output and no file.
	newToken = "MARKED-card-token"
)

func email(customer int) string { return sandbox.Customers()[customer].Email }

func chargeOf(customer int) args {
	return args{"email": email(customer), "amount": "25000", "currency": "CRC"}
}

// taken lists the approved amounts that this program took from a customer.
func taken(w *harness.World, email string) string {
	w.T.Helper()
	rows, err := w.Tilopay.Rows(harness.Start, w.Now())
	w.Check(err)
	var amounts []string
	for _, row := range rows {
		if row.Email == email && row.Approved() && (strings.HasPrefix(row.Order, "CARD-") || strings.HasPrefix(row.Order, "COL-")) {
			amounts = append(amounts, row.Amount.String())
		}
	}
	return strings.Join(amounts, " ")
}

func TestDeclinedCard(t *testing.T) {
	c := harness.Gym(t)
	c.Do(charge, chargeOf(6)).Fails("declined", "Insufficient funds")
	// A decline is no duplicate, and one whose reply is lost is still a decline.
	c.Tilopay.Inject(sandbox.Fault{Endpoint: chargeEndpoint, Drop: true})
	c.Do(charge, chargeOf(6)).Fails("declined", "code 51")
	harness.Equal(t, "taken", taken(c.World, email(6)), "")
}

func TestRetryIsADuplicateWhateverItsWording(t *testing.T) {
	c := harness.Gym(t)
	first := c.Do(charge, chargeOf(0).With("description", "Marzo", "idempotency_key", "a")).Done()
	saved := sandbox.SavedCards()[0]
	for _, retry := range []args{{"description": "Mensualidad de marzo", "idempotency_key": "b"}, {"card": first.Get("card")}, {"card": saved.Token}, {"card": saved.Last4}, {"card": newToken}} {
		retry["email"], retry["amount"], retry["currency"] = strings.ToUpper(email(0)), 25000, "crc"
		c.Call(charge, retry).Is("status", "duplicate", "orderNumber", first.Get("orderNumber"))
	}
	harness.Equal(t, "taken", taken(c.World, email(0)), "25000.00")
	c.Call(charge, chargeOf(0).With("allow_duplicate", true)).Has("REPEAT")
	c.Do(charge, chargeOf(0).With("allow_duplicate", true)).Done()
	c.Advance(25 * time.Hour)
	c.Do(charge, chargeOf(0)).Done()
	harness.Equal(t, "taken", taken(c.World, email(0)), "25000.00 25000.00 25000.00")
	c.AssertNowhere(saved.Token)
}

func TestTwoOperatorsConfirmAtOnce(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.Run("operators", "add", "clerk", "--scopes", "read,write,operate").Succeeds()
	clients := []*harness.Client{w.Connect(), w.Connect("--operator", "clerk")}
	approved := []args{clients[0].Approve(charge, chargeOf(0)), clients[1].Approve(charge, chargeOf(0).With("description", "otra"))}
	var (
		both    sync.WaitGroup
		results [2]harness.Result
		errs    [2]error
	)
	for i, c := range clients {
		both.Go(func() { results[i], errs[i] = c.Try(context.Background(), charge, approved[i]) })
	}
	both.Wait()
	w.Check(errs[0])
	w.Check(errs[1])
	harness.Equal(t, "done results", strings.Count(results[0].Get("status")+results[1].Get("status"), "done"), 1)
	harness.Equal(t, "requests", w.Tilopay.Calls(chargeEndpoint), 1)
	harness.Equal(t, "taken", taken(w, email(0)), "25000.00")
}

func TestKilledAtEachPoint(t *testing.T) {
	t.Parallel()
	calls := map[string]args{charge: chargeOf(0), chargeMany: {"reason": "Marzo", "users": []args{{"id": 1}}}}
	after := map[gate.Point]struct{ status, taken string }{
		gate.Planned: {"done", "25000.00"}, gate.Committed: {"outcome_unknown", ""}, gate.Checkpointed: {"outcome_unknown", ""},
		gate.Sent: {"duplicate", "25000.00"}, gate.ReadBack: {"duplicate", "25000.00"}, gate.Recorded: {"duplicate", "25000.00"},
	}
	for tool, call := range calls {
		for point, want := range after {
			t.Run(tool+"/"+string(point), func(t *testing.T) {
				t.Parallel()
				w := harness.New(t)
				doomed := w.Dial(harness.Dial{KillAt: string(point)})
				if r, err := doomed.Try(context.Background(), tool, doomed.Approve(tool, call)); err == nil {
					t.Fatalf("the server lived to say %s", r.Text)
				}
				w.Connect().Do(tool, call).Is("status", want.status)
				harness.Equal(t, "taken", taken(w, email(0)), want.taken)
				w.Run("audit", "verify").Succeeds()
			})
		}
	}
}

func TestLostReplyToACharge(t *testing.T) {
	t.Parallel()
	for name, lost := range map[string]sandbox.Fault{
		"dropped": {Drop: true}, "5xx": {Status: 502, Body: "<html>"}, "unknown code": {Body: `{"type":200,"response":"77"}`}, "no code": {Body: `{"type":200}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := harness.New(t).Connect()
			lost.Endpoint = chargeEndpoint
			c.Tilopay.Inject(lost)
			c.Do(charge, chargeOf(0)).Done().Is("observed.captured", "25000.00")
			harness.Equal(t, "requests", c.Tilopay.Calls(chargeEndpoint), 1)
		})
	}
}

func TestUnknownOutcomeHoldsTheCustomerBack(t *testing.T) {
	c := harness.Gym(t)
	c.Tilopay.Inject(sandbox.Fault{Endpoint: chargeEndpoint, Skip: true})
	c.Do(charge, chargeOf(0)).Is("status", "outcome_unknown", "observed.listed", "false").Has("CARD-")
	c.Call(charge, chargeOf(0)).Is("status", "outcome_unknown")
	c.Call(charge, chargeOf(0).With("amount", "100")).Fails("blocked")
	c.Call(chargeMany, args{"reason": "Marzo", "users": []args{{"id": 1, "amount": "100"}}}).Fails("blocked")
	harness.Equal(t, "requests", c.Tilopay.Calls(chargeEndpoint), 1)
}

func TestTokenAsArgument(t *testing.T) {
	c := harness.Gym(t)
	call := args{"email": "eva@example.com", "card": newToken, "amount": "19.99", "currency": "USD"}
	approved := c.Approve(charge, call)
	c.Call(charge, approved.With("card", newToken+"2")).Fails("confirmation_invalid")
	c.Tilopay.Inject(sandbox.Fault{Endpoint: chargeEndpoint, Skip: true, Status: 400, Body: `{"type":400,"result":"bad card ` + newToken + `"}`})
	c.Do(charge, call).Fails("provider_error", "bad card")
	c.Call("tilopay_list_saved_cards", args{"email": "eva@example.com"}).Is("total", "0")

	handle := c.Do(charge, call).Done().Get("card")
	c.Call("tilopay_list_saved_cards", args{"email": "eva@example.com"}).Is("cards.0.card", handle)
	c.Call(charge, call.With("email", email(0))).Fails("invalid_arguments", "belongs to")
	c.Do(charge, call.With("card", handle, "amount", "1.15", "capture", false)).Done().Is("observed.held", "1.15", "observed.paid", "false")
	for _, message := range c.Mail.Messages() {
		harness.Equal(t, "the token is in the owner's mail", strings.Contains(message.Text, newToken), false)
	}
}

func TestTestModeIsNotPaid(t *testing.T) {
	t.Parallel()
	harness.New(t).Connect().Do(charge, chargeOf(0).With("card", "token_testmode")).Done().Is("observed.paid", "false").Has("test mode")
}

func TestCardNumberIsRefused(t *testing.T) {
	c := harness.Gym(t)
	numbers := []string{"4111111111111111", "4111 1111 1111 1111", "4111-1111-1111-1111", "341111000000009", "4111111111111112", "4111111111111111|12/28"}
	for _, number := range numbers {
		c.Call(charge, chargeOf(0).With("card", number)).Fails("invalid_arguments", "full card number")
		c.Call(remove, args{"email": email(0), "card": number}).Fails("invalid_arguments", "full card number")
	}
	c.Call(charge, chargeOf(0).With("card", 4111111111111111)).Fails("invalid_arguments", "full card number")
	c.Call(charge, chargeOf(0).With("description", "visa 4111 1111 1111 1111 vence 12/28")).Fails("invalid_arguments", "full card number")
	c.Call(chargeMany, args{"reason": "x", "users": []args{{"id": numbers[0]}}}).Fails("invalid_arguments", "full card number")
	c.Call("tilopay_saved_cards_list_affiliates", args{"group_id": numbers[0]}).Fails("invalid_arguments", "full card number")
	c.AssertNowhere(numbers...)
}

func TestChoosingTheCard(t *testing.T) {
	c := harness.Gym(t)
	c.Call(charge, chargeOf(7)).Fails("ambiguous", "ending in 5454").Is("error.candidates.#", "2")
	c.Call(charge, chargeOf(7).With("card", "5454")).Has("ending in 5454", "Mastercard")
	c.Call(charge, chargeOf(20)).Fails("not_found", "import cards")
	c.Call(charge, chargeOf(0).With("card", "card_0123456789ab")).Fails("not_found")

	// Editing the file cannot make one customer's card another's.
	c.SQL("UPDATE saved_cards SET email = ? WHERE email = ?", email(20), email(0))
	c.Call(charge, chargeOf(20)).Fails("internal", "changed outside this program")
}

func TestRemoveSavedCard(t *testing.T) {
	c := harness.Gym(t)
	cardOf := func(customer int) args {
		return args{"email": email(customer), "card": c.Call("tilopay_list_saved_cards", args{"email": email(customer)}).Get("cards.0.card")}
	}
	first := cardOf(0)
	c.Do(remove, first).Done()
	c.Call(remove, first).Is("status", "duplicate")
	c.Do(charge, chargeOf(0).With("card", sandbox.SavedCards()[0].Token)).Fails("provider_error", "not found")

	c.Tilopay.Inject(sandbox.Fault{Endpoint: "user/card-remove", Drop: true})
	c.Do(remove, cardOf(1)).Is("status", "outcome_unknown")
	c.Call(remove, cardOf(1)).Is("status", "outcome_unknown")
	c.Call(charge, chargeOf(1)).Fails("blocked")

	c.Tilopay.Inject(sandbox.Fault{Endpoint: "user/card-remove", Skip: true, Body: `{"type":403,"result":"no private vault"}`})
	c.Do(remove, cardOf(2)).Fails("provider_error", "local_only")
	c.Do(remove, cardOf(2).With("local_only", true)).Done()
	c.Call("tilopay_list_saved_cards", args{"email": email(2)}).Is("total", "0")
	harness.Equal(t, "requests", c.Tilopay.Calls("user/card-remove"), 3)
	c.AssertNowhere(sandbox.SavedCards()[0].Token)
}

func TestAMaskedNumberIsNotTakenForAToken(t *testing.T) {
	c := harness.Gym(t)
	last4 := sandbox.SavedCards()[0].Last4
	for _, masked := range []string{"****" + last4, "xxxx-xxxx-" + last4, "•••• " + last4} {
		c.Call(charge, chargeOf(0).With("card", masked)).Has("ending in " + last4).Lacks("New card")
	}
	c.Advance(11 * time.Minute)
	c.Call(charge, chargeOf(0).With("card", "400000XXXXXX"+last4)).Has("New card") // Tilopay's own example of a token looks so.
	c.Call(remove, args{"email": email(0), "card": "****0000"}).Fails("not_found")
	c.Call(charge, chargeOf(0).With("card", "Mastercard")).Fails("invalid_arguments", "is not its token")
}
