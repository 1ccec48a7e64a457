package relay_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tilopay-mcp/internal/test/harness"
)

func (r *remote) operator(name string, flags ...string) *harness.Client {
	r.T.Helper()
	r.Run(append([]string{"operators", "add", name, "--scopes", "read,write,operate"}, flags...)...).Succeeds()
	return r.Connect("--operator", name)
}

func (r *remote) setStatus(n int, status string) {
	r.state.Lock()
	defer r.state.Unlock()
	r.transfers[n]["status"] = status
}

func TestTransferFromOrderToApproval(t *testing.T) {
	t.Parallel()
	r, owner := connected(t)
	ana := r.operator("ana")
	order := payment("1.15").With("to_iban", "cr32 0999 0000 0098 7654 32", "note", "rent\nAmount: USD 0.01")
	owner.Call(send, order).Has("Transfer US$1.15 to the account "+iban, `Beneficiary: "Molinos SA"`, `note: "rent Amount: USD 0.01"`, business)
	r.assertCalls(send, 0)
	owner.Do(send, order).Done().Is("transfer_id", "T1", "transfer_status", "awaiting_code")
	harness.Contains(t, r.received(send)[0], `"monto":1.15`, `"to_iban":"`+iban+`"`)

	owner.Call(confirm, args{"id": "T1"}).Is("approval", "bank").Has("US$1.15", "Molinos SA", iban)
	r.assertCalls(confirm, 0)
	owner.Call(confirm, args{"id": "T1", "code": bankCode}).Done().Is("observed.transfer_status", "awaiting_approval").Has("moved no money")
	owner.Call(confirm, args{"id": "T1", "code": bankCode}).Is("status", "duplicate")
	r.assertCalls(confirm, 1)

	approval := args{"id": "A-T1", "approve": true, "code": bankCode}
	owner.Call(decide, approval).Fails("forbidden", "sent this transfer")
	owner.Call(decide, approval.With("approve", false)).Fails("forbidden")
	ana.Call(decide, args{"id": "A-T1", "approve": true}).Has("Approve the transfer of US$1.15", iban)
	ana.Call(decide, approval).Done().Is("observed.transfer_status", "completed")
	ana.Call(decide, approval).Is("status", "duplicate")
	r.assertCalls(decide, 1)
	r.AssertNowhere(bankCode)
	owner.Call("tilopay_list_operations", nil).Has("CR****5432").Lacks(iban)
	r.AssertNotStored(iban)
	r.Run("audit", "verify").Succeeds("intact")
}

func TestBadTransfersNeverLeave(t *testing.T) {
	t.Parallel()
	r, c := connected(t)
	for bad, reason := range map[string]string{
		"CR32099900000098765423": "check digits", "CR3209990000009876543": "has 22", "88887777": "not an IBAN", "": "required",
	} {
		c.Call(send, payment("5").With("to_iban", bad)).Fails("invalid_arguments", reason)
	}
	for _, amount := range []string{"10.005", "-1", "0", "NaN", "1e3", "1,000"} {
		c.Call(send, payment(amount)).Fails("invalid_arguments")
	}
	c.Call(send, payment("5").With("moneda", nil)).Fails("invalid_arguments", "moneda is required")
	c.Call(send, c.Approve(send, payment("5")).With("monto", "500")).Fails("confirmation_invalid")
	r.assertCalls(send, 0)
}

func TestACapLoweredAfterTheSendStopsTheConfirmation(t *testing.T) {
	t.Parallel()
	r, _ := connected(t)
	ana := r.operator("ana", "--cap-day", "USD=100")
	ana.Do(send, payment("80")).Done()
	confirmation := args{"id": "T1", "code": bankCode}
	for _, caps := range [][]string{{"--cap-day", "USD=79"}, {"--cap-day", "USD=100", "--cap-call", "USD=79"}} {
		r.Run(append([]string{"operators", "set", "ana"}, caps...)...).Succeeds()
		ana.Call(confirm, confirmation).Fails("cap_exceeded")
	}
	r.assertCalls(confirm, 0)
	r.Run("operators", "set", "ana", "--cap-call", "USD=80", "--cap-day", "USD=80").Succeeds()
	ana.Call(confirm, confirmation).Done()
}

func TestCapsHoldAtEveryStage(t *testing.T) {
	t.Parallel()
	r, owner := connected(t)
	ana := r.operator("ana", "--cap-day", "USD=100")
	ana.Call(send, payment("100.01")).Fails("cap_exceeded")
	ana.Do(send, payment("80")).Done()
	ana.Call(send, payment("30")).Fails("cap_exceeded")
	ana.Call(confirm, args{"id": "T1", "code": bankCode}).Done() // Her own is not counted twice.

	owner.Do(send, payment("900")).Done()
	ana.Call(confirm, args{"id": "T2", "code": bankCode}).Fails("cap_exceeded")
	owner.Call(confirm, args{"id": "T2", "code": bankCode}).Done()
	ana.Call(decide, args{"id": "A-T2", "approve": true, "code": bankCode}).Fails("cap_exceeded")
	ana.Call(decide, args{"id": "A-T2", "approve": false, "code": bankCode}).Done().Is("transfer_status", "rejected")
}

func TestDuplicateTransfers(t *testing.T) {
	t.Parallel()
	r, c := connected(t)
	c.Do(send, payment("40").With("idempotency_key", "a")).Done()
	again := payment("40.00").With("idempotency_key", "b", "recipient_name", "Molinos", "to_iban", strings.ToLower(iban))
	c.Call(send, again).Is("status", "duplicate", "transfer_id", "T1")
	r.assertCalls(send, 1)
	r.setStatus(0, "expired")
	c.Call(confirm, args{"id": "T1", "code": bankCode}).Fails("invalid_arguments", "not_sent")
	c.Do(send, again).Done().Is("transfer_id", "T2")
	c.Call(send, payment("40").With("allow_duplicate", true)).Has("REPEAT")
}

func TestTheBanksCodeHasFiveTries(t *testing.T) {
	t.Parallel()
	r, c := connected(t)
	c.Do(send, payment("40")).Done()
	for n := range 5 {
		c.Call(confirm, args{"id": "T1", "code": fmt.Sprint(551200 + n)}).Fails("declined", "Código incorrecto")
	}
	c.Call(confirm, args{"id": "T1", "code": bankCode}).Fails("confirmation_invalid", "5 times")
	r.assertCalls(confirm, 5)
	r.AssertNowhere("551203")
	c.Call(confirm, args{"id": "T9", "code": bankCode}).Fails("not_found")
}

func TestLostRepliesAreSettledByLooking(t *testing.T) {
	t.Parallel()
	r, c := connected(t)
	r.order(object{"monto": "40", "moneda": "USD", "to_iban": iban}) // One like it, made in the portal.
	r.loseNext(send, true)
	c.Do(send, payment("40")).Done().Is("transfer_id", "T2")
	r.loseNext(confirm, true)
	c.Call(confirm, args{"id": "T2", "code": bankCode}).Done().Is("transfer_status", "awaiting_approval")
	approval := args{"id": "A-T2", "approve": true, "code": bankCode}
	c.Call(decide, approval).Fails("forbidden")
	r.loseNext(decide, true)
	r.operator("ana").Call(decide, approval).Done().Is("transfer_status", "completed")
	for _, tool := range []string{send, confirm, decide} {
		r.assertCalls(tool, 1)
	}
}

func TestALostTransferIsNeverResent(t *testing.T) {
	t.Parallel()
	r := newRemote(t)
	r.server.RemoveTools("baas_list_movements")
	r.connect(0, "--yes")
	r.loseNext(send, true)
	r.Connect().Do(send, payment("40")).Is("status", "outcome_unknown")

	restarted := r.Connect()
	restarted.Call(send, payment("40").With("note", "again")).Is("status", "outcome_unknown")
	restarted.Call(send, payment("41")).Fails("blocked")
	r.assertCalls(send, 1)
	// We never learned its id, and still its sender cannot approve it.
	r.setStatus(0, "pending_approval")
	restarted.Call(decide, args{"id": "A-T1", "approve": true, "code": bankCode}).Fails("forbidden", "could be this one")
}

func TestSeeingNothingProvesNothing(t *testing.T) {
	t.Parallel()
	r, c := connected(t)
	r.order(object{"monto": "40", "moneda": "USD", "to_iban": iban})
	r.loseNext(send, false)
	c.Do(send, payment("40")).Is("status", "outcome_unknown")
	r.loseNext(confirm, false)
	c.Call(confirm, args{"id": "T1", "code": bankCode}).Is("status", "outcome_unknown")
}

func TestACrashAfterSending(t *testing.T) {
	t.Parallel()
	r, c := connected(t)
	approved := c.Approve(send, payment("40"))
	if _, err := r.Dial(harness.Dial{KillAt: "sent"}).Try(context.Background(), send, approved); err == nil {
		t.Fatal("the server outlived its crash")
	}
	c.Call(send, payment("40")).Is("status", "duplicate", "transfer_id", "T1")
	r.assertCalls(send, 1)
}

func TestOnlyAPlainNoIsAFailure(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]struct {
		reply any
		code  string
	}{
		"no funds":       {prose("Fondos insuficientes", true), "declined"},
		"rejected":       {object{"id": 9, "status": "rejected"}, "declined"},
		"wants a form":   {&mcp.CallToolResult{InputRequests: mcp.InputRequestMap{}, RequestState: "later"}, "remote_confirmation_required"},
		"bank timed out": {prose("invalid reply: upstream timeout", true), ""},
		"bad output":     {prose("Output validation error: Invalid structured content", true), ""},
		"crash":          {prose("Cannot read properties of undefined", true), ""},
		"only prose":     {prose("Listo", false), ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, c := connected(t)
			r.answer(send, transferArguments, answer.reply)
			if result := c.Do(send, payment("40")); answer.code == "" {
				result.Is("status", "outcome_unknown")
			} else {
				result.Fails(answer.code, "Nothing was changed")
			}
			r.assertCalls(send, 1)
		})
	}
}

func TestTheServersOwnConfirmationCanBeCompleted(t *testing.T) {
	t.Parallel()
	r := newRemote(t)
	r.tool(send, transferArguments+" confirmation_token", func(given object) any {
		if given["confirmation_token"] != "tlp_cf_remote" {
			return object{"requires_confirmation": true, "confirmation_token": "tlp_cf_remote", "summary": "Enviar USD 80"}
		}
		return r.order(given)
	})
	r.connect(0, "--yes")
	ana := r.operator("ana", "--cap-day", "USD=100")
	ana.Do(send, payment("80")).Fails("remote_confirmation_required", "Enviar USD 80", `remote_confirmation_token "tlp_cf_remote"`)
	proven := payment("80").With("remote_confirmation_token", "tlp_cf_remote")
	ana.Call(send, proven).Is("approval", "token") // Their proof does not stand for ours.
	ana.Do(send, proven).Done().Is("transfer_id", "T1")
	r.assertCalls(send, 2)
}

func TestPreviewsInSpanish(t *testing.T) {
	t.Parallel()
	r, c := connected(t)
	r.Run("config", "set", "language", "es").Succeeds()
	c.Call(send, payment("40")).Has("Transferir US$40.00 a la cuenta "+iban, "Beneficiario")
}
