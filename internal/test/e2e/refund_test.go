package e2e

import (
	"strings"
	"testing"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

const modify = "tilopay_modify_transaction"

var refund = args{"orderNumber": "INV-77", "action": "refund", "amount": "15.00"}

// shop is an installation whose Tilopay holds only the order INV-77, of USD 40.
func shop(t *testing.T, options ...harness.Options) *harness.World {
	t.Helper()
	t.Parallel()
	o := append(options, harness.Options{})[0]
	o.Tilopay.Empty = true
	w := harness.New(t, o)
	w.Sale("INV-77", "40.00", "USD")
	return w
}

// refunded asserts the refunds that Tilopay has made on INV-77.
func refunded(w *harness.World, want string) {
	w.T.Helper()
	harness.Equal(w.T, "refunds at Tilopay", w.Approved("INV-77", sandbox.RefundPrefix), want)
}

func TestRefundCycle(t *testing.T) {
	t.Parallel()
	for _, keyring := range []string{"folder", "secret service"} {
		for _, protocol := range []string{"2025-11-25", "2026-07-28"} {
			t.Run(keyring+"/"+protocol, func(t *testing.T) {
				w := shop(t, harness.Options{RealKeyring: keyring != "folder"})
				c := w.Dial(harness.Dial{Protocol: protocol})
				harness.Equal(t, "protocol", c.InitializeResult().ProtocolVersion, protocol)
				c.Call("tilopay_list_transactions", nil).Is("total", "1", "transactions.0.orderNumber", "PFC000123-INV-77")

				c.Call(modify, refund).Is("requires_confirmation", "true", "channel", "email", "expires_in_seconds", "600",
					"risk_level", "normal", "second_channel", "null", "reversible", "false", "approver", "owner").
					Has("Refund US$15.00", "Refundable after: US$25.00", `Customer: "ana@example.com"`, "Nothing has happened")
				refunded(w, "")
				email := w.Mail.Messages()[0]
				harness.Equal(t, "recipient", strings.Join(email.To, " "), harness.OwnerEmail)
				harness.Equal(t, "the mail has the preview", strings.Contains(email.Text, "Refundable after: US$25.00"), true)

				approved := refund.With("confirmation_code", w.Code())
				done := c.Call(modify, approved).Done().Is("observed.refundable", "25.00")
				c.Call(modify, approved).Is("replayed", "true", "operation_id", done.Get("operation_id"))
				c.Call(modify, refund).Is("status", "duplicate", "transactionId", done.Get("transactionId"))
				refunded(w, "15.00")

				w.Check(c.Close())
				w.Run("audit", "verify").Succeeds("intact")
				w.Run("audit", "show").JSON().Lacks("ana@example.com").Find("", "decision", "done").
					Is("resource", "order:INV-77", "amount", "USD 15.00", "provider", "1101#"+done.Get("transactionId"), "client", "test-client")
				w.AssertNowhere(`"`+w.Code()+`"`, " "+w.Code())
			})
		}
	}
}
