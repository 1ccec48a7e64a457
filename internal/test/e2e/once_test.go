package e2e

import (
	"context"
	"net/http"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

const modification = "processModification"

func operation(c client, id string) result {
	c.T.Helper()
	return c.Call("tilopay_get_operation", args{"operation_id": id})
}

func TestKeysAndDuplicates(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	id := c.Do(modify, refund.With("idempotency_key", "a")).Done().Get("operation_id")
	c.Call(modify, refund.With("idempotency_key", "a")).Is("status", "done", "replayed", "true", "operation_id", id)
	c.Call(modify, refund.With("idempotency_key", "a", "amount", "1")).Fails("idempotency_conflict")
	for _, again := range []args{
		refund.With("idempotency_key", "b"),
		refund.With("orderNumber", "PFC000123-INV-77", "amount", 15),
		{"items": []args{refund}},
	} {
		c.Call(modify, again).Is("status", "duplicate", "operation_id", id)
	}
	addCashier(w, "ana").Call(modify, refund).Is("status", "duplicate")
	refunded(w, "15.00")

	repeat := refund.With("allow_duplicate", true)
	preview := c.Call(modify, repeat).Has("REPEAT", id)
	c.Call(modify, c.Prove(preview, repeat)).Done()
	refunded(w, "15.00 15.00")

	w.Advance(24 * time.Hour)
	c.Call(modify, refund).Fails("invalid_arguments", "only USD 10.00 left")
}

func TestRetryOfAFullRefundIsADuplicateNotAnError(t *testing.T) {
	w := shop(t)
	w.Sale("INV-78", "9.00", "USD")
	c := w.Connect()
	for _, whole := range []args{refund.With("amount", "40"), {"orderNumber": "INV-78", "action": "reverse"}} {
		c.Do(modify, whole).Done()
		c.Call(modify, whole).Is("status", "duplicate")
	}
}

func TestAllowDuplicateCannotBeAddedAfterThePreview(t *testing.T) {
	w := shop(t)
	c, cashier := w.Connect(), addCashier(w, "ana")
	approved := cashier.Approve(modify, refund)
	c.Do(modify, refund).Done()
	cashier.Call(modify, approved.With("allow_duplicate", true)).Fails("stale")
	refunded(w, "15.00")
}

func TestLostReplyIsSettledByLooking(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]sandbox.Fault{
		"dropped":      {Drop: true},
		"HTTP 500":     {Status: http.StatusInternalServerError, Body: `{"message":"Oops"}`},
		"HTTP 502":     {Status: http.StatusBadGateway, Body: "<html>"},
		"HTML 403":     {Status: http.StatusForbidden, Body: "<html>"},
		"redirect":     {Status: http.StatusTemporaryRedirect, Body: "{}"},
		"not JSON":     {Body: `{"type":"100","Reason`},
		"unknown code": {Body: `{"type":"100","ReasonCode":"7777"}`},
		"no code":      {Body: `{"type":"100"}`},
	} {
		t.Run(name, func(t *testing.T) {
			w := shop(t)
			c := w.Connect()
			approved := c.Approve(modify, refund)
			// Tilopay makes the refund, and then cannot be read either.
			fault.Endpoint, fault.After = modification, func() {
				w.Tilopay.Inject(sandbox.Fault{Endpoint: "consult", Times: -1, Status: http.StatusForbidden, Body: "{}"})
			}
			w.Tilopay.Inject(fault)
			id := c.Call(modify, approved).OK().Is("status", "outcome_unknown").Get("operation_id")
			w.Check(c.Close())

			c = w.Connect()
			c.Call(modify, refund).Is("status", "outcome_unknown", "operation_id", id)
			c.Call(modify, approved).Is("status", "outcome_unknown")
			c.Call("tilopay_list_operations", nil).Is("operations.0.status", "outcome_unknown")
			w.Tilopay.Heal()
			c.Call(modify, refund).Is("status", "duplicate", "operation_id", id, "observed.refunded", "15.00")
			harness.Equal(t, "requests", w.Tilopay.Calls(modification), 1)
		})
	}
}

func TestResolvingWaitsForALookThatTilopayPutOff(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	approved := c.Approve(modify, refund)
	w.Tilopay.Inject(sandbox.Fault{Endpoint: modification, Drop: true, After: func() {
		w.Tilopay.Inject(sandbox.Fault{Endpoint: "consult", Times: -1, Status: 429})
	}})
	id := c.Call(modify, approved).Is("status", "outcome_unknown").Get("operation_id")
	w.Run("operations", "resolve", id, "failed").Exits(1, "Try again")
	w.Tilopay.Heal()
	w.Run("operations", "resolve", id, "failed").Exits(1, "Its status is done")
	c.Call(modify, refund).Is("status", "duplicate")
}

func TestLostRequestStaysUnknownUntilTheOwnerResolvesIt(t *testing.T) {
	w := shop(t)
	c := addCashier(w, "ana", "--cap-day", "USD=20")
	w.Sale("INV-78", "40.00", "USD")
	w.Tilopay.Inject(sandbox.Fault{Endpoint: modification, Skip: true})
	id := c.Do(modify, refund).Is("status", "outcome_unknown").Get("operation_id")

	c.Call(modify, refund.With("orderNumber", "INV-78")).Fails("cap_exceeded", "5.00 left")
	w.Advance(48 * time.Hour)
	c.Call(modify, refund).Is("status", "outcome_unknown", "operation_id", id)
	c.Call(modify, refund.With("allow_duplicate", true)).Fails("blocked", id)
	c.Call(modify, refund.With("amount", "1")).Fails("blocked", "operations resolve")
	// Someone else's refund of another amount proves nothing.
	w.Add(sandbox.Row{Order: "INV-77", Prefix: sandbox.RefundPrefix, Amount: 200, Currency: "USD", Code: "1101"})
	operation(c, id).Is("status", "outcome_unknown")

	w.Run("operations", "list", "--unknown").JSON().Is("#", "1", "0.operation_id", id)
	w.Run("operations", "resolve", id, "failed", "--operator", "ana").Exits(1, "owner")
	w.Run("operations", "resolve", id, "failed").Succeeds()
	w.Run("operations", "resolve", id, "done").Exits(1, "no such unknown step")
	c.Do(modify, refund).Done()
	refunded(w, "2.00 15.00")
	w.Run("audit", "show", "--operation", id).JSON().Find("", "reason", "resolved_by_owner").Is("decision", "failed")
}

func TestAnEarlierMovementSettlesNothing(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	c.Do(modify, refund).Done()
	w.Tilopay.Inject(sandbox.Fault{Endpoint: modification, Skip: true})
	id := c.Do(modify, refund.With("allow_duplicate", true)).Is("status", "outcome_unknown").Get("operation_id")
	operation(c, id).Is("status", "outcome_unknown")
}

func TestOneMovementSettlesOneStep(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	w.Tilopay.Inject(sandbox.Fault{Endpoint: modification})
	w.Tilopay.Inject(sandbox.Fault{Endpoint: modification, Skip: true})
	c.Do(modify, args{"items": []args{refund, refund, refund.With("amount", "1")}, "allow_duplicate": true}).
		Is("status", "outcome_unknown", "observed", `{"done":1,"unknown":1,"unsent":1}`)
	refunded(w, "15.00")
}

func TestKilledAtEachStep(t *testing.T) {
	t.Parallel()
	// What a retry finds after a death at each point, and what Tilopay has by then.
	for point, want := range map[string]struct{ status, refunds string }{
		"planned":      {"done", "15.00"},
		"committed":    {"outcome_unknown", ""},
		"checkpointed": {"outcome_unknown", ""},
		"sent":         {"done", "15.00"},
		"read_back":    {"done", "15.00"},
		"recorded":     {"done", "15.00"},
	} {
		t.Run(point, func(t *testing.T) {
			w := shop(t)
			doomed := w.Dial(harness.Dial{KillAt: point})
			approved := doomed.Approve(modify, refund)
			if _, err := doomed.Try(t.Context(), modify, approved); err == nil {
				t.Fatal("the server survived")
			}
			_ = doomed.Close() // Waits for the process, which reports its death.
			c := w.Connect()
			c.Call(modify, approved).Is("status", want.status)
			c.Call(modify, refund).OK()
			c.Call("tilopay_list_operations", nil).Is("total", "1", "operations.0.status", want.status)
			refunded(w, want.refunds)
			w.Run("audit", "verify").Succeeds("intact")
		})
	}
}

func TestKilledInABatchOffersOnlyTheUnsentSteps(t *testing.T) {
	w := shop(t)
	batch := args{"items": []args{refund, refund.With("amount", "2"), refund.With("amount", "3")}}
	doomed := w.Dial(harness.Dial{KillAt: "recorded"})
	_, _ = doomed.Try(t.Context(), modify, doomed.Approve(modify, batch)) // It dies.
	_ = doomed.Close()
	c := w.Connect()
	preview := c.Call(modify, batch).Is("requires_confirmation", "true", "status", "partial").Has("Total: US$5.00", "Only the remaining US$5.00")
	c.Call(modify, c.Prove(preview, batch)).Done().Is("finishes", preview.Get("operation_id"), "items.#", "2")
	c.Call(modify, batch).Is("status", "duplicate")
	refunded(w, "15.00 2.00 3.00")
}

func TestAllowDuplicateDoesNotRedoAnInterruptedBatch(t *testing.T) {
	w := shop(t)
	two := refund.With("amount", "2")
	batch := args{"items": []args{refund.With("amount", "1"), two, two, refund.With("amount", "3")}, "allow_duplicate": true}
	for range 2 { // Each run makes one refund and dies.
		doomed := w.Dial(harness.Dial{KillAt: "recorded"})
		_, _ = doomed.Try(t.Context(), modify, doomed.Approve(modify, batch))
		_ = doomed.Close()
	}
	c := w.Connect()
	c.Do(modify, batch).Done()
	refunded(w, "1.00 2.00 2.00 3.00")
	w.Advance(10 * time.Minute) // For a fourth code.
	c.Call(modify, batch).Has("REPEAT", "Total: US$8.00").Lacks("interrupted")
}

func TestClientGoesAwayDuringASlowWrite(t *testing.T) {
	t.Parallel()
	const arguments = `{"orderNumber":"INV-77","action":"refund","amount":"15.00"`
	for name, leave := range map[string]func(*rawServer){
		"cancels": func(s *rawServer) {
			s.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
			s.send(`{"jsonrpc":"2.0","id":2,"method":"ping"}`)
			s.read().Is("id", "2")
		},
		"closes stdin": func(s *rawServer) { s.in.Close() },
		"dies": func(s *rawServer) {
			s.out.Close()
			s.send(`{"jsonrpc":"2.0","id":2,"method":"ping"}`) // Its answer meets a broken pipe.
			s.in.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := shop(t)
			server := startRaw(w)
			server.call(modify, arguments+"}", "")
			arrived, left := make(chan struct{}), make(chan struct{})
			w.Tilopay.Inject(sandbox.Fault{Endpoint: modification, Before: func() { close(arrived); <-left }})
			server.send(callLine(modify, arguments+`,"confirmation_code":"`+w.Code()+`"}`, ""))
			<-arrived
			leave(server)
			other := w.Connect()
			other.Call(modify, refund.With("amount", "1")).Fails("blocked", "right now")
			close(left)
			server.in.Close()
			w.Check(server.process.Wait())

			harness.Equal(t, "the sender recorded it", w.SQL("SELECT state FROM steps"), "done")
			other.Call(modify, refund).Is("status", "duplicate")
			refunded(w, "15.00")
		})
	}
}

func TestCancelledCallSpendsNoCode(t *testing.T) {
	w := shop(t)
	server := startRaw(w)
	const arguments = `{"orderNumber":"INV-77","action":"refund","amount":"15.00"`
	server.call(modify, arguments+"}", "")
	approved := arguments + `,"confirmation_code":"` + w.Code() + `"}`
	arrived, gaveUp := make(chan struct{}), make(chan struct{})
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "consult", Before: func() { close(arrived); <-gaveUp }})
	server.send(callLine(modify, approved, ""))
	<-arrived
	server.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	server.in.Close()
	w.Check(server.process.Wait())
	close(gaveUp)
	refunded(w, "")
	structured(t, startRaw(w).call(modify, approved, "")).Done().Is("replayed", "")
}

func TestTwoOperatorsRaceOnOneOrder(t *testing.T) {
	w := shop(t)
	ana, luis := addCashier(w, "ana"), addCashier(w, "luis")
	first, second := ana.Approve(modify, refund.With("amount", "30")), luis.Approve(modify, refund.With("amount", "25"))
	// Ana's whole refund happens while Luis's is being planned.
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "consultTransactions", After: func() { ana.Call(modify, first) }})
	luis.Call(modify, second).Fails("stale")
	harness.Equal(t, "requests", w.Tilopay.Calls(modification), 1)
	refunded(w, "30.00")
}

func TestNothingIsSentWithoutACheckpoint(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	keyed := refund.With("idempotency_key", "k")
	approved := c.Approve(modify, keyed)
	w.Hook("keyring-read-only", "on")
	c.Call(modify, approved).Fails("not_configured", "Nothing was changed", "keyring")
	harness.Equal(t, "requests", w.Tilopay.Calls(modification), 0)
	w.Hook("keyring-read-only", "")
	c.Do(modify, keyed).Done()
}

// The retry that finds out what happened must not go on to do it again.
func TestDuplicatesCountFromWhenADoubtIsSettled(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	approved := c.Approve(modify, refund)
	w.Tilopay.Inject(sandbox.Fault{Endpoint: modification, Drop: true, After: func() {
		w.Tilopay.Inject(sandbox.Fault{Endpoint: "consult", Times: -1, Status: http.StatusForbidden, Body: "{}"})
	}})
	id := c.Call(modify, approved).Is("status", "outcome_unknown").Get("operation_id")
	w.Advance(60 * time.Hour)
	w.Tilopay.Heal()
	c.Call(modify, refund).Is("status", "duplicate", "operation_id", id)
	w.Advance(24 * time.Hour)
	c.Call(modify, refund).Is("requires_confirmation", "true").Has("Refunded so far: US$15.00")
}

func TestSpentCodeIsAnsweredWhileWritesAreStopped(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	approved := c.Approve(modify, refund)
	c.Call(modify, approved).Done()
	w.Hook("keyring-locked", "on")
	c.Call(modify, approved).Is("status", "done", "replayed", "true")
	w.Hook("keyring-locked", "")
}

func TestAnOperationIsHiddenFromWhoeverMayNotCallItsTool(t *testing.T) {
	w := shop(t)
	id := w.Connect().Do(modify, refund).Done().Get("operation_id")
	operation(addCashier(w, "ana"), id).Is("status", "done")
	operation(addCashier(w, "luis", "--deny", modify), id).Fails("not_found")
}

func TestACodeThatMayHaveBeenMailedIsDeadAndCounts(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	ctx, cancel := context.WithCancel(t.Context())
	gaveUp := make(chan struct{})
	w.Mail.OnData(func(harness.Email) error { cancel(); <-gaveUp; return nil })
	_, _ = c.Try(ctx, modify, refund) // Cancelled.
	w.Check(c.Close())
	close(gaveUp)
	w.Mail.OnData(nil)
	harness.Equal(t, "the approval", w.SQL("SELECT state FROM approvals"), "cancelled")
	c = w.Connect()
	c.Approve(modify, refund)
	c.Approve(modify, refund)
	c.Call(modify, refund).Fails("too_many_codes")
}
