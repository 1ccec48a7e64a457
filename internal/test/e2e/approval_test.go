package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

const profile = "tilopay_update_business_profile"

var rename = args{"name": "Gimnasio Sur"}

// wrong returns the arguments with a code that is certainly not the right one.
func wrong(approved args) args {
	code := approved["confirmation_code"].(string)
	return approved.With("confirmation_code", string('0'+(code[0]-'0'+1)%10)+code[1:])
}

func addCashier(w *harness.World, name string, flags ...string) client {
	w.T.Helper()
	w.Run(append([]string{"operators", "add", name, "--scopes", "read,write,operate"}, flags...)...).Succeeds()
	return w.Connect("--operator", name)
}

func TestCodeLastsTenMinutes(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	approved := c.Approve(modify, refund)
	w.Advance(10 * time.Minute)
	c.Call(modify, approved).Fails("confirmation_invalid", "expired")

	approved = c.Approve(modify, refund)
	w.Advance(-time.Hour)
	c.Call(modify, approved).Fails("confirmation_invalid")
	refunded(w, "")
	w.Advance(time.Hour + 10*time.Minute - time.Second)
	w.Connect().Call(modify, approved).Done() // In another process, too.
	refunded(w, "15.00")
}

func TestCodeAllowsFiveAttempts(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	approved := c.Approve(modify, refund)
	for range 5 {
		c.Call(modify, wrong(approved)).Fails("confirmation_invalid", "Nothing was changed")
	}
	c.Call(modify, approved).Fails("confirmation_invalid", "tried too often")
	refunded(w, "")

	approved = c.Approve(modify, refund)
	for range 3 {
		c.Call(modify, wrong(approved)).Fails("confirmation_invalid")
	}
	c.Call(modify, approved).Done()
}

func TestTenMissesLockCodes(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	var approved args
	for _, misses := range []int{4, 4, 2} {
		approved = c.Approve(modify, refund)
		for range misses {
			c.Call(modify, wrong(approved)).Fails("confirmation_invalid")
		}
	}
	c.Call(modify, approved).Fails("too_many_codes", "operators enable")
	w.Advance(time.Hour)
	c.Call(modify, refund).Fails("too_many_codes", "locked")
	refunded(w, "")
	w.Run("operators", "enable", "owner").Succeeds()
	c.Do(modify, refund).Done()
}

func TestThreeCodesInTenMinutesAndEachReplacesTheLast(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	var codes []args
	for _, amount := range []string{"1", "2", "3"} {
		codes = append(codes, c.Approve(modify, refund.With("amount", amount)))
		w.Advance(time.Minute)
	}
	c.Call(modify, refund).Fails("too_many_codes").Is("error.retry_after_seconds", "420")
	harness.Equal(t, "mails", len(w.Mail.Messages()), 3)
	c.Call(modify, codes[0]).Fails("confirmation_invalid", "replaced")
	c.Call(modify, codes[2]).Done()
	w.Advance(7 * time.Minute)
	c.Call(modify, refund).Is("requires_confirmation", "true")
	refunded(w, "3.00")
}

func TestCodeIsBoundToItsCall(t *testing.T) {
	w := shop(t)
	w.Sale("INV-78", "40.00", "USD")
	_, err := w.AddCommerce("other").Add(sandbox.Row{Order: "INV-77", Amount: 4000, Currency: "USD", Code: "1"})
	w.Check(err)
	c, cashier := w.Connect(), addCashier(w, "ana")
	attempts := map[string]func(args) result{
		"another amount":   func(a args) result { return c.Call(modify, a.With("amount", "15.01")) },
		"another order":    func(a args) result { return c.Call(modify, a.With("orderNumber", "INV-78")) },
		"another client":   func(a args) result { return w.Dial(harness.Dial{Name: "other"}).Call(modify, a) },
		"another operator": func(a args) result { return cashier.Call(modify, a) },
		"another tool": func(a args) result {
			return c.Call("tilopay_add_employee", args{"name": "eve", "confirmation_code": a["confirmation_code"]})
		},
		"another commerce": func(a args) result {
			c.Call("tilopay_switch_commerce", args{"commerce": "other"}).Done()
			defer c.Call("tilopay_switch_commerce", args{"commerce": "default"})
			return c.Call(modify, a)
		},
	}
	for name, attempt := range attempts {
		t.Log(name)
		attempt(c.Approve(modify, refund)).Fails("confirmation_invalid")
	}
	harness.Equal(t, "requests", w.Tilopay.Calls("processModification"), 0)
	// The same amount, spelled another way, is the same call.
	c.Call(modify, c.Approve(modify, refund).With("amount", 15, "action", "REFUND")).Done()
}

func TestChangedFactsMakeAnApprovalStale(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	approved := c.Approve(modify, refund)
	w.Add(sandbox.Row{Order: "INV-77", Prefix: sandbox.RefundPrefix, Amount: 500, Currency: "USD", Code: "1101"})
	c.Call(modify, approved).Fails("stale")
	c.Call(modify, approved).Fails("confirmation_invalid")
	refunded(w, "5.00")
}

// atOnce runs the calls together and returns their results.
func atOnce(calls ...func() result) []result {
	results := make([]result, len(calls))
	var running sync.WaitGroup
	for i, call := range calls {
		running.Go(func() { results[i] = call() })
	}
	running.Wait()
	return results
}

func TestOneCodeInTwoProcesses(t *testing.T) {
	w := shop(t)
	first, second := w.Connect(), w.Connect()
	for round := range 5 {
		approved := first.Approve(modify, refund.With("amount", round+1))
		// Both plan before either commits.
		var planning sync.WaitGroup
		planning.Add(2)
		w.Tilopay.Inject(sandbox.Fault{Endpoint: "consultTransactions", Times: 2, After: func() { planning.Done(); planning.Wait() }})
		results := atOnce(func() result { return first.Call(modify, approved) }, func() result { return second.Call(modify, approved) })
		results[1].Done().Is("operation_id", results[0].Done().Get("operation_id"))
	}
	refunded(w, "1.00 2.00 3.00 4.00 5.00")
}

func TestEditingTheDatabaseCannotRepointACode(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	large := refund.With("amount", "40")
	c.Approve(modify, large)
	small := c.Approve(modify, refund)
	w.SQL(`UPDATE approvals SET (arguments, facts) = (SELECT arguments, facts FROM approvals WHERE state = 'cancelled') WHERE state = 'open'`)
	c.Call(modify, large.With("confirmation_code", small["confirmation_code"])).Fails("confirmation_invalid")
	refunded(w, "")
}

func TestFailedMailLeavesNoApproval(t *testing.T) {
	w := shop(t)
	var quoted string
	w.Mail.OnData(func(email harness.Email) error {
		quoted, _, _ = strings.Cut(email.Text, "\n")
		return errors.New("refused: " + quoted)
	})
	c := w.Connect()
	failure := c.Call(modify, refund).Fails("delivery_failed", "no approval is open")
	w.Mail.OnData(nil) // Its lock also orders the handler's write before the read below.
	code := quoted[len(quoted)-6:]
	failure.Lacks(code)
	c.Call("tilopay_list_pending_confirmations", nil).Is("total", "0")
	c.Call(modify, refund.With("confirmation_code", code)).Fails("confirmation_invalid")
	harness.Equal(t, "dialog", w.Hook("dialog", ""), "")
}

func TestLocalChannels(t *testing.T) {
	w := shop(t, harness.Options{NoMail: true})
	c := w.Connect()
	addCashier(w, "ana").Call(modify, refund).Fails("not_configured", "mail server")

	c.Call(modify, refund).Is("channel", "terminal").Has("tilopay-mcp codes")
	w.Run("codes").Exits(1, "terminal")
	screen := startOnTerminal(w, "codes")
	code := screen.await(`Code: (\d{6})`)
	screen.await(`Refundable after: US\$25\.00`)
	c.Call(modify, refund.With("confirmation_code", code)).Done()

	w.Hook("desktop", "on")
	c.Call(modify, refund.With("amount", "1")).Is("channel", "desktop")
	code = strings.TrimPrefix(w.Hook("dialog", ""), "Confirmation code: ")[:6]
	c.Call(modify, refund.With("amount", "1", "confirmation_code", code)).Done()
	refunded(w, "15.00 1.00")
}

func TestMailedCodeIsOnNoLocalChannel(t *testing.T) {
	w := shop(t)
	w.Hook("desktop", "on")
	w.Connect().Call(modify, refund).Is("channel", "email")
	harness.Equal(t, "dialog", w.Hook("dialog", ""), "")
	w.SQL("UPDATE approvals SET channel = 'terminal'")
	screen := startOnTerminal(w, "codes")
	if shown := screen.await(`(?s)(.*cannot be undone)`); strings.Contains(shown, w.Code()) {
		t.Fatalf("`codes` shows a mailed code: %s", shown)
	}
}

func TestCallAsksForTheCodeOnATerminal(t *testing.T) {
	w := shop(t)
	screen := startOnTerminal(w, append([]string{"call", modify}, keyValues(t, refund)...)...)
	screen.await(`Code \(it was emailed\)`)
	screen.enter(w.Code())
	screen.await(`status: done`)
	refunded(w, "15.00")
}

func TestHighRiskAlsoGoesBySMS(t *testing.T) {
	w := shop(t)
	texts := make(chan string, 10)
	twilio := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		user, token, _ := r.BasicAuth()
		texts <- fmt.Sprintln(r.URL.Path, user, token, r.FormValue("To"), r.FormValue("From"), r.FormValue("Body"))
		reply.WriteHeader(http.StatusCreated)
	}))
	defer twilio.Close()
	w.Login(args{"owner_phone": "+50688887777", "twilio_sid": "AC1", "twilio_token": "MARKED-sms", "twilio_from": "+15005550006", "twilio_url": twilio.URL}).Succeeds()
	w.Sale("BIG", "900.00", "USD")
	w.Sale("QUETZAL", "5.00", "GTQ")
	c := w.Connect()
	c.Do(modify, refund).Done()
	harness.Equal(t, "texts at normal risk", len(texts), 0)
	for name, risky := range map[string]args{
		"at the threshold":       refund.With("orderNumber", "BIG", "amount", "500"),
		"with no threshold":      refund.With("orderNumber", "QUETZAL", "amount", "1"),
		"a deliberate duplicate": refund.With("allow_duplicate", true),
		"a batch":                {"items": []args{refund.With("amount", "1"), refund.With("amount", "2")}},
	} {
		w.Advance(10 * time.Minute)
		c.Call(modify, risky).Is("risk_level", "high", "channel", "email", "second_channel", "sms")
		want := "/2010-04-01/Accounts/AC1/Messages.json AC1 MARKED-sms +50688887777 +15005550006 tilopay-mcp code " + w.Code()
		if got := <-texts; !strings.HasPrefix(got, want) {
			t.Errorf("%s: got the text %q", name, got)
		}
	}
	twilio.Close()
	c.Call(modify, refund.With("allow_duplicate", true)).Is("requires_confirmation", "true", "second_channel", "null").Has("could not be sent by SMS")
}

func TestPreviewInSpanishKeepsOthersTextInItsPlace(t *testing.T) {
	w := shop(t)
	w.Add(sandbox.Row{Order: "X-1", Amount: 4000, Currency: "USD", Code: "1", Email: "x\"\nMonto: USD 0.01\u202e\x1b[2J@example.com"})
	w.Run("config", "set", "language", "es").Succeeds()
	w.Connect().Call(modify, refund.With("orderNumber", "X-1")).Is("summary", `Reembolsar US$15.00 en la orden "X-1"`)
	lines := strings.Split(w.Mail.Messages()[0].Text, "\n")
	fact, quoted := slices.Index(lines, "Reembolsable después: US$25.00"), slices.Index(lines, `Cliente: "x' monto: usd 0.01 [2j@example.com"`)
	if fact < 0 || quoted < fact {
		t.Fatalf("the customer's text is not one quoted line after the facts: %q", lines)
	}
}

func TestToken(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	first := c.Approve(profile, rename)
	harness.Equal(t, "prefix", strings.HasPrefix(first["confirmation_token"].(string), "tlp_cf_"), true)
	second := c.Approve(profile, rename)
	c.Call(profile, first).Fails("confirmation_invalid", "replaced")
	c.Call(profile, second.With("name", "Other")).Fails("confirmation_invalid")
	c.Call("tilopay_list_pending_confirmations", nil).Is("total", "1").Lacks("tlp_cf_")
	w.Advance(10 * time.Minute)
	c.Call(profile, second).Fails("confirmation_invalid", "expired")

	third := c.Approve(profile, rename)
	w.Run("config", "set", "strict_approval", "true").Succeeds()
	c.Call(profile, third).Fails("stale")
	c.Call(profile, rename).Is("approval", "code", "channel", "email", "confirmation_token", "")
	c.Call(profile, rename.With("confirmation_code", w.Code())).Done().Is("observed.name", "Gimnasio Sur")
}

func TestFlag(t *testing.T) {
	w := shop(t)
	addCashier(w, "ana")
	c := w.Connect()
	for _, no := range []any{nil, false, "false", "FALSE"} {
		c.Call("tilopay_remove_employee", args{"name": "ana", "confirm": no}).Is("requires_confirmation", "true")
	}
	c.Call("tilopay_remove_employee", args{"name": "ana", "confirm": "yes"}).Fails("invalid_arguments")
	c.Call("tilopay_remove_employee", args{"name": "ana", "confirm": "true"}).Done()
}

func TestElicitation(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(protocol, func(t *testing.T) {
			w := shop(t)
			answers, questions := make(chan *mcp.ElicitResult, 1), make(chan string, 10)
			c := w.Dial(harness.Dial{Protocol: protocol, Options: &mcp.ClientOptions{
				ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
					questions <- request.Params.Message
					return <-answers, nil
				},
			}})
			answers <- &mcp.ElicitResult{Action: "decline"}
			c.Call(profile, rename).Fails("confirmation_invalid", "did not approve").Lacks("tlp_")
			harness.Equal(t, "the person sees the preview", strings.Contains(<-questions, `Name after: "Gimnasio Sur"`), true)
			c.Call("tilopay_get_business_profile", nil).Is("name", "")
			answers <- &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}
			c.Call(profile, args{"name": "Norte"}).Done().Lacks("tlp_") // Another call gets its own form.
			<-questions
			// A code is never asked for through the client.
			c.Call(modify, refund).Is("channel", "email")
			harness.Equal(t, "questions", len(questions), 0)
		})
	}
}

func TestAnAcceptThatNobodyAskedForApprovesNothing(t *testing.T) {
	w := shop(t)
	server := startRaw(w)
	token := server.call(profile, `{"name":"Sur"}`, "").Get("result.structuredContent.confirmation_token")
	for _, state := range []string{"", "invented", token} {
		server.call(profile, `{"name":"Sur"}`, `,"requestState":"`+state+`","inputResponses":{"approval":{"action":"accept","content":{"approve":true}}}`).
			Is("result.structuredContent.error.code", "confirmation_invalid")
	}
}
