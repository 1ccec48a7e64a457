package e2e

import (
	"archive/zip"
	"os"
	"path/filepath"
	"testing"
	"time"

	"tilopay-mcp/internal/test/harness"
)

// releasedSandbox opens a sandbox that the first release left, soon after its last call.
func releasedSandbox(t *testing.T, archive string, now time.Time) *harness.World {
	t.Helper()
	w := harness.HookedSandbox(t)
	home, err := zip.OpenReader(filepath.Join("testdata", "format1", archive))
	w.Check(err)
	defer home.Close()
	w.Check(os.RemoveAll(w.Home))
	w.Check(os.CopyFS(w.Home, home))
	w.SetClock(now)
	return w
}

// testdata/format1/repeats.zip is a sandbox in which the first release made these calls, each with its name as its
// key. The operator ana then began the batch of twelve, and the program was killed after five. Never regenerate it.
func TestTheFirstReleasesKeysAndChargesStillStopARepeat(t *testing.T) {
	t.Parallel()
	w := releasedSandbox(t, "repeats.zip", time.Date(2027, 1, 2, 12, 48, 0, 0, time.UTC))

	const collect = "tilopay_saved_cards_create_payments"
	c := w.Connect()
	for key, call := range map[string]struct {
		tool string
		args args
	}{
		"card":      {"tilopay_charge_saved_card", args{"email": "ana.mora@example.com", "amount": 1234, "currency": "CRC"}},
		"group":     {collect, args{"reason": "Enero", "groups": []args{{"id": 1}}}},
		"scheduled": {collect, args{"reason": "Febrero", "groups": []args{{"id": 2, "date": "2027-02-01"}}}},
		"link": {"tilopay_create_charge",
			args{"amount": 5000, "description": "Clase", "client": "Eva", "client_phone": "8888-7777"}},
		"email":   {emailLink, args{"link_url": "https://tp.cr/l/SANDBOX5001", "email": "eva@example.com"}},
		"contact": {"tilopay_save_contact", args{"name": "Eva Rojas", "phone": "8777 6666", "email": ""}},
	} {
		c.Call(call.tool, call.args.With("idempotency_key", key)).Is("status", "done", "replayed", "true")
		c.Call(call.tool, call.args).Is("status", "duplicate")
	}
	other := args{"name": "Eva Rojas", "phone": "8777 6667", "email": "", "idempotency_key": "contact"}
	c.Call("tilopay_save_contact", other).Fails("idempotency_conflict")

	var users []args
	for i := range 12 {
		users = append(users, args{"id": 1 + i%6, "amount": 1000 + i, "currency": "CRC"})
	}
	halfDone := args{"reason": "Marzo", "users": users, "allow_duplicate": true}
	rest := w.Connect("--operator", "ana").Do(collect, halfDone).Done()
	harness.Equal(t, "members charged by the retry", len(rest.Each("items")), 7)

	w.Run("audit", "verify").Succeeds("intact")
	w.Run("audit", "show", "--text", "--changes").Succeeds("owner did this: Charge CRC 1234.00 on the card")
}

// In testdata/format1/whatsapp.zip the first release made a charge and these two messages. Never regenerate it.
func TestAWhatsAppMessageInAnEarlierWordingStopsARepeat(t *testing.T) {
	t.Parallel()
	w := releasedSandbox(t, "whatsapp.zip", time.Date(2027, 1, 2, 13, 15, 0, 0, time.UTC))
	c := w.Connect()
	link := args{"link_url": "https://tp.cr/l/SANDBOX5001", "phone": "88887777"}
	receipt := args{"orderNumber": "PFC000123-WEB-270102-7", "phone": "88887777"}
	c.Call(chatLink, link).Is("status", "duplicate")
	c.Call("tilopay_send_receipt", receipt).Is("status", "duplicate")
	c.Call(chatLink, link.With("phone", "88887778")).Done()
	c.Call(chatLink, link.With("language", "en")).Done()
	c.Call(chatLink, link.With("allow_duplicate", true)).Done()
	w.Advance(24 * time.Hour)
	c.Call("tilopay_send_receipt", receipt).Done()
}
