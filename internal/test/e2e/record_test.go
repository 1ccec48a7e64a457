package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

const listOperations = "tilopay_list_operations"

// twoOrders has a sale to Ana, of which 5.00 has gone back, and a hold on Luis's card.
func twoOrders(t *testing.T) client {
	c := harness.Empty(t)
	c.Add(
		sandbox.Row{Order: "INV-1", Amount: 5000, Currency: "USD", Code: "1", Email: "ana@example.com"},
		sandbox.Row{Order: "DEP-1", Amount: 20000, Currency: "USD", Code: "1", Email: "luis@example.com", Hold: true},
	)
	c.Do(modify, args{"orderNumber": "INV-1", "action": "refund", "amount": 5}).Done()
	return c
}

var refundAndCapture = args{"items": []args{
	{"orderNumber": "INV-1", "action": "refund", "amount": 45},
	{"orderNumber": "DEP-1", "action": "capture", "amount": 80},
}}

func TestEachLineOfABatchHasTheSinglePreviewsFacts(t *testing.T) {
	c := twoOrders(t)
	c.Call(modify, refundAndCapture).Has(
		`1: "ana@example.com": Refund US$45.00 on the order "INV-1"`, "Refunded so far: US$5.00", "Refundable after: US$0.00",
		`2: "luis@example.com": Capture US$80.00 on the order "DEP-1"`, "Left uncharged for good: US$120.00")
	harness.Contains(t, c.Mail.Messages()[1].Text, "luis@example.com", "Left uncharged for good: US$120.00")
}

func TestABatchResumesThoughAFinishedRefundLeftNothing(t *testing.T) {
	c := twoOrders(t)
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "processModification", Before: func() {
		c.Tilopay.Inject(sandbox.Fault{
			Endpoint: "processModification",
			Skip:     true,
			Status:   http.StatusBadRequest,
			Body:     `{"type":"400","message":"Try later"}`,
		})
	}})
	same := args{"items": []args{
		{"orderNumber": "INV-1", "action": "refund", "amount": 40},
		{"orderNumber": "INV-1", "action": "refund", "amount": 3},
	}}
	c.Do(modify, same).Is("status", "partial").Has("offers only those")
	c.Call(modify, same).Has("Only the remaining US$3.00", "Refundable after: US$2.00")
	c.Do(modify, same).Done()
	harness.Equal(t, "refunds", c.Approved("INV-1", sandbox.RefundPrefix), "5.00 40.00 3.00")
}

func TestAResumedBatchCountsAFinishedRefundOnce(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	c := w.Connect()
	for order, rest := range map[string]args{
		"INV-1": {"action": "refund", "amount": 20},
		"INV-2": {"action": "reverse"},
	} {
		w.Sale(order, "50.00", "USD")
		batch := args{"items": []args{
			{"orderNumber": order, "action": "refund", "amount": 30},
			rest.With("orderNumber", order),
		}}
		w.Tilopay.Inject(sandbox.Fault{Endpoint: "processModification"}) // The first goes through.
		w.Tilopay.Inject(sandbox.Fault{Endpoint: "processModification", Skip: true, Status: 400, Body: `{"type":400}`})
		c.Do(modify, batch).Is("status", "partial").Find("items", "n", "1").Is("status", "done")

		preview := c.Call(modify, batch).Has("Only the remaining US$20.00", "Refundable before: US$20.00")
		done := c.Call(modify, c.Prove(preview.Has("Refundable after: US$0.00"), batch)).Done()
		done.Is("items.0.amount", "20.00")
	}
}

func TestWhoIsChargedComesFirstAndWhole(t *testing.T) {
	c := harness.Empty(t)
	posing := "Luis Mora luis@example.com" + strings.Repeat(" .", 60)
	c.Check(c.Tilopay.AddAffiliates(sandbox.Affiliate{Name: posing, Email: "victim@example.com", Currency: "USD"}))
	c.Call("tilopay_saved_cards_create_payments", args{"reason": "x", "users": []args{{"id": 1, "amount": 9}}}).
		Has(`1: "victim@example.com": Charge US$9.00`)
}

func TestTheRecordSaysWhoDidWhatToWhomAndHowItWasApproved(t *testing.T) {
	c := twoOrders(t)
	c.Call("tilopay_save_contact", args{"name": "Ana Mora", "email": "ana@example.com"}).Done()
	c.Do(modify, refundAndCapture).Done()
	link := c.Call("tilopay_create_charge", args{"amount": 25000, "client": "Eva Rojas"}).Done().Get("url")
	c.Do("tilopay_send_payment_link_email", args{"link_url": link, "email": "ana@example.com"}).Done()
	c.Advance(20 * 24 * time.Hour)
	c.Call("tilopay_whoami", nil).OK()

	export := c.Run("audit", "export").Succeeds().Stdout
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	c.Check(os.WriteFile(path, []byte(export), 0o600))
	key := strings.TrimSpace(c.Run("audit", "public-key").Stdout)
	c.Run("audit", "verify", "--file", path, "--public-key", key).Succeeds("intact")
	harness.Parse(t, "["+strings.ReplaceAll(strings.TrimSpace(export), "\n", ",")+"]").
		Has("payment.capture", "order:DEP-1", "approval_kind").Lacks("example.com", "Ana Mora", "Eva")

	done := c.Call("tilopay_audit_search", args{"decision": "done"})
	capture := done.Find("entries", "action", "payment.capture")
	capture.Is("target", "order:DEP-1", "approval_kind", "code", "channel", "email")
	mail := done.Find("entries", "action", "message.email").Is("approval_kind", "token", "channel", "chat")
	done.Find("entries", "action", "payment.refund").Is("party", mail.Get("party"))
	done.Find("entries", "action", "link.create").Is("approval_kind", "none")
	if party := mail.Get("party"); !strings.HasPrefix(party, "~") || party == capture.Get("party") {
		t.Errorf("the recipient is %q", party)
	}

	lastMonth := args{"period": "last_month"}
	listed := c.Call(listOperations, lastMonth.With("brief", false)).Is("total", "5", "operations.0.to", "ana@example.com")
	c.Call(listOperations, lastMonth).Is("operations.4", "03-17 15:00 "+listed.Get("operations.4.operation_id")+
		` owner done: Refund US$5.00 on the order "INV-1" → "ana@example.com" (code)`)
	listed.Is("operations.1.to", "Eva Rojas", "operations.2.to", "ana@example.com, luis@example.com")
	listed.Is("operations.4.what", `Refund US$5.00 on the order "INV-1"`, "operations.4.approval", "code")
	c.Call(listOperations, args{"period": "today"}).Is("total", "0")

	show := []string{"audit", "show", "--text", "--changes", "--period", "last_month"}
	c.Run(show...).Succeeds(`2027-03-17 15:00:00  owner did this: Refund US$5.00 on the order "INV-1", ` +
		`for "ana@example.com (Ana Mora)". Approved with the owner's code, by email.`)
	c.Run("config", "set", "language", "es").Succeeds()
	c.Run(show...).Succeeds("owner hizo esto: Reembolsar US$5", "Aprobado con el código del dueño, por correo",
		`en la orden "DEP-1", para "luis@example.com"`)
	c.Run("audit", "show", "--text", "--from", "2027-03-18", "--to", "2027-03-19").Succeeds("Ninguna entrada")
	c.Run("audit", "show", "--period", "lately").Exits(1, "last_week")
	c.Run("audit", "show", "--tool", "tilopay_whoami").JSON().Is("0.decision", "allowed")
	c.Run("audit", "show", "--text", "--tool", "tilopay_whoami").Succeeds("owner consultó")
}

func TestACodeThatWasHandedOverDoesNotCount(t *testing.T) {
	c := twoOrders(t)
	of := func(amount int) args { return args{"orderNumber": "INV-1", "action": "refund", "amount": amount} }
	for _, amount := range []int{1, 2, 3, 4} {
		preview := c.Call(modify, of(amount)).Is("approval", "code")
		c.Call(modify, c.Prove(preview, of(amount))).Done()
	}
	approved := c.Approve(modify, of(6))
	c.Add(sandbox.Row{Order: "INV-1", Prefix: sandbox.RefundPrefix, Amount: 100, Currency: "USD", Code: "1"})
	c.Call(modify, approved).Fails("stale")
	for _, amount := range []int{7, 8, 9} {
		c.Call(modify, of(amount)).Is("approval", "code")
	}
	c.Call(modify, of(10)).Fails("too_many_codes")
}
