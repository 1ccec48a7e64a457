package e2e

import (
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tilopay-mcp/internal/test/harness"
)

// busyShop has a closed audit log of ten entries, one refund among them.
func busyShop(t *testing.T) *harness.World {
	w := shop(t)
	c := w.Connect()
	c.Do(modify, refund).Done()
	for range 5 {
		c.Call("tilopay_whoami", nil)
	}
	w.Check(c.Close())
	w.Run("audit", "verify").Succeeds("intact: 10 entries")
	return w
}

func unlock(w *harness.World) {
	w.SQL("DROP TRIGGER IF EXISTS audit_log_no_update")
	w.SQL("DROP TRIGGER IF EXISTS audit_log_no_delete")
}

// rehash rebuilds the chain from an entry on, as anyone who has the file can.
func rehash(w *harness.World, from int) {
	previous, _ := hex.DecodeString(w.SQL("SELECT hex(hash) FROM audit_log WHERE seq = ?", from-1))
	for entry := range strings.SplitSeq(w.SQL("SELECT entry FROM audit_log WHERE seq >= ? ORDER BY seq", from), "\n") {
		sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(previous, uint64(from)), entry...))
		w.SQL("UPDATE audit_log SET hash = ? WHERE seq = ?", sum[:], from)
		previous, from = sum[:], from+1
	}
}

func stateOf(w *harness.World) string { return filepath.Join(w.Home, "state.db") }

func copyOf(w *harness.World) string {
	path := filepath.Join(w.T.TempDir(), "copy.db")
	w.SQL("VACUUM INTO ?", path)
	return path
}

func putBack(w *harness.World, copied string) {
	for _, suffix := range []string{"-wal", "-shm"} {
		_ = os.Remove(stateOf(w) + suffix) // Only a crash leaves them.
	}
	w.Check(os.Rename(copied, stateOf(w)))
}

const shrinkRefund = "UPDATE audit_log SET entry = replace(entry, '15.00', '1.00') WHERE seq = 5"

func TestTamperingIsNamedAndStopsWrites(t *testing.T) {
	t.Parallel()
	sql := func(statements ...string) func(*harness.World) {
		return func(w *harness.World) {
			for _, statement := range statements {
				w.SQL(statement)
			}
		}
	}
	for name, tamper := range map[string]struct {
		do   func(*harness.World)
		want string
	}{
		"edited":        {sql(shrinkRefund), "entry 5: it was edited"},
		"removed":       {sql("DELETE FROM audit_log WHERE seq = 4"), "entry 4: it was removed"},
		"first removed": {sql("DELETE FROM audit_log WHERE seq = 1"), "entry 1: it was removed"},
		"reordered": {sql("UPDATE audit_log SET seq = 0 WHERE seq = 6", "UPDATE audit_log SET seq = 6 WHERE seq = 7",
			"UPDATE audit_log SET seq = 7 WHERE seq = 0"), "entry 6: it was edited or reordered"},
		"rebuilt": {func(w *harness.World) { w.SQL(shrinkRefund); rehash(w, 5) }, "entry 5: it was not written by this installation"},
		"forged": {func(w *harness.World) {
			w.SQL("INSERT INTO audit_log SELECT 11, entry, hash, mac FROM audit_log WHERE seq = 10")
			rehash(w, 11)
		}, "entry 11: it was not written by this installation"},
		"cut":     {sql("DELETE FROM audit_log WHERE seq > 8"), "entry 9: the log ends before it"},
		"emptied": {sql("DELETE FROM audit_log", "DELETE FROM installation"), "entry 1: the log that belongs in this folder is missing"},
		"wiped": {func(w *harness.World) {
			w.Check(os.RemoveAll(w.Home))
			w.Run("audit", "verify").Exits(1, "entry 1: the log that belongs in this folder is missing")
			w.Login(w.Credentials()).Succeeds()
		}, "entry 2: the log ends before it"},
	} {
		t.Run(name, func(t *testing.T) {
			w := busyShop(t)
			unlock(w)
			tamper.do(w)
			w.Run("audit", "verify").Exits(1, "Broken at "+tamper.want)
			c := w.Connect()
			c.Call(modify, refund.With("amount", "1")).Fails("audit_broken", "audit acknowledge")
			c.Call("tilopay_audit_verify", nil).Is("intact", "false", "writes_stopped", "true")

			w.Run("audit", "acknowledge").Succeeds()
			c.Call(modify, refund.With("amount", "1")).Is("requires_confirmation", "true")
			w.Run("audit", "verify").Exits(1, "(acknowledged)", "2 epochs")
			w.Run("audit", "acknowledge").Exits(1, "no break")
		})
	}
}

func TestEditUnderARunningServerStopsItsWrites(t *testing.T) {
	w := busyShop(t)
	c := w.Connect()
	approved := c.Approve(modify, refund.With("amount", "1"))
	unlock(w)
	w.SQL(shrinkRefund)
	c.Call(modify, approved).Fails("audit_broken", "entry 5")
	w.Run("audit", "acknowledge").Succeeds()
	c.Call(modify, approved).Fails("confirmation_invalid", "cancelled")

	// An acknowledged break is no licence for more damage, in either epoch or to the same entry.
	for _, seq := range []int{5, 2} {
		w.SQL("UPDATE audit_log SET entry = entry || ' ' WHERE seq = ?", seq)
		w.Run("audit", "verify").Exits(1, fmt.Sprintf("entry %d: it was edited or reordered.\n", seq), "Writes are stopped")
		w.Run("audit", "acknowledge").Succeeds()
	}
}

func TestYesterdaysDatabaseAfterACrash(t *testing.T) {
	w := shop(t)
	yesterday := copyOf(w)
	doomed := w.Dial(harness.Dial{KillAt: "sent"})
	_, _ = doomed.Try(t.Context(), modify, doomed.Approve(modify, refund)) // It dies.
	_ = doomed.Close()
	putBack(w, yesterday)
	w.Run("audit", "verify").Exits(1, "entry 3")
	c := w.Connect()
	for range 5 { // Growing the log past the checkpoint hides nothing.
		c.Call(modify, refund).Fails("audit_broken")
	}
	w.Check(c.Close())
	w.Run("audit", "verify").Exits(1, "entry 4: it is not the entry that was checkpointed")
	refunded(w, "15.00")
}

func TestSeveralWritersAndAVerifier(t *testing.T) {
	w := shop(t)
	writer := func(order string) func() result {
		w.Sale(order, "40", "USD")
		c := w.Connect()
		return func() (last result) {
			for range 120 {
				last = c.Call("tilopay_get_transaction", args{"orderNumber": order})
			}
			return last
		}
	}
	verifier := func() (last result) {
		for range 10 {
			if last = w.Run("audit", "verify", "--json").JSON(); last.Get("breaks") != "[]" {
				break
			}
		}
		return last
	}
	atOnce(verifier, writer("A"), writer("B"), writer("C"))[0].Is("breaks", "[]", "unchecked", "")
	w.Run("audit", "verify").Succeeds("intact: 362 entries")
	// The servers are still running, so only the checkpoint of every hundredth entry can show this.
	unlock(w)
	w.SQL("DELETE FROM audit_log WHERE seq > 290")
	w.Run("audit", "verify").Exits(1, "entry 291")
}

func TestFirstRunsAtOnceMakeOneSetOfKeys(t *testing.T) {
	t.Parallel()
	for _, real := range []bool{false, true} {
		t.Run(fmt.Sprint("real keyring ", real), func(t *testing.T) {
			w := shop(t, harness.Options{NoLogin: true, RealKeyring: real})
			w.Run("audit", "verify").Succeeds("intact: 0 entries")
			statuses := make(chan harness.Output, 4)
			for range cap(statuses) {
				go func() { statuses <- w.Login(w.Credentials()) }()
			}
			for range cap(statuses) {
				(<-statuses).Succeeds()
			}
			w.Run("audit", "verify").Succeeds("intact: 4 entries")
		})
	}
}

func TestMovedHomeAndLogoutStillVerify(t *testing.T) {
	w := busyShop(t)
	w.Run("logout").Succeeds("changing them at Tilopay")
	moved := w.Home + " #2 ñ?"
	w.Check(os.Rename(w.Home, moved))
	w.Env = append(w.Env, "TILOPAY_MCP_HOME="+moved)
	w.Run("audit", "verify").Succeeds("intact: 11 entries")
	w.Login(w.Credentials()).Succeeds()
	w.Connect().Call(modify, refund).Is("status", "duplicate")
}

func TestWithoutTheKeyring(t *testing.T) {
	w := busyShop(t)
	w.Hook("keyring-locked", "on")
	w.Connect().Call("tilopay_whoami", nil).Fails("not_configured", "keyring")
	w.Run("audit", "verify").Exits(2, "Not everything could be checked")
	w.Hook("keyring-locked", "")

	w.Check(os.RemoveAll(w.Keyring()))
	w.Login(w.Credentials()).Exits(1, "does not hold the keys", "restore")
	w.Run("audit", "verify").Exits(2, "does not hold the keys")
	harness.Equal(t, "entries", w.SQL("SELECT count(*) FROM audit_log"), "10")
}

func TestExportVerifiesElsewhere(t *testing.T) {
	w := busyShop(t)
	export, key := w.Run("audit", "export").Succeeds().Stdout, strings.TrimSpace(w.Run("audit", "public-key").Succeeds().Stdout)
	elsewhere := harness.New(t, harness.Options{})
	verify := func(text, key string) harness.Output {
		file := filepath.Join(t.TempDir(), "audit.jsonl")
		w.Check(os.WriteFile(file, []byte(text), 0o600))
		return elsewhere.Run("audit", "verify", "--file", file, "--public-key", key)
	}
	lines := strings.SplitAfter(export, "\n")
	verify(export, key).Succeeds("intact: 10 entries")
	verify(strings.ReplaceAll(export, "\n", "\r\n"), key).Succeeds("intact")
	verify(strings.Replace(export, "USD 15.00", "USD 1.00", 1), key).Exits(1, "entry 3")
	verify(strings.Replace(export, lines[5], "", 1), key).Exits(1, "entry 6: it was removed")
	verify(strings.Replace(export, lines[9], "", 1), key).Exits(1, "entry 10")
	verify(strings.Join(lines[:10], ""), key).Exits(1, "entry 11")
	verify(export, elsewhere.Run("audit", "public-key").Stdout).Exits(1, "not written by this installation")
	verify(export, "nonsense").Exits(2, "not a public key")

	// A chain that was rebuilt has sound hashes, and exporting it must not launder it.
	unlock(w)
	w.SQL(shrinkRefund)
	rehash(w, 5)
	verify(w.Run("audit", "export").Succeeds("not intact").Stdout, key).Exits(1, "entry 5")
}

func TestLogHoldsNoPersonalDataOrFreeText(t *testing.T) {
	w := shop(t)
	w.Sale("ana@example.com", "40", "USD")
	c := w.Dial(harness.Dial{Name: "client of ana@example.com"})
	c.Do(modify, refund.With("orderNumber", "ana@example.com", "idempotency_key", "ana@example.com")).Done()
	c.Call("tilopay_list_transactions", args{"email": "ana@example.com", "ana@example.com": 1}).Fails("invalid_arguments")
	if _, err := c.Try(t.Context(), "ana@example.com", nil); err == nil {
		t.Fatal("an unknown tool was answered")
	}
	log := w.Run("audit", "show").JSON().Lacks("example.com").Is("0.decision", "refused", "0.reason", "not_found")
	harness.Equal(t, "one pseudonym for one text", "order:"+log.Get("0.tool"), log.Find("", "decision", "done").Get("resource"))

	before := log.Get("0.policy")
	w.Run("config", "set", "high_risk.USD", "100").Succeeds()
	change := w.Run("audit", "show").JSON().Is("0.event", "admin", "0.resource", "setting:high_risk.USD", "0.observed", "100.00")
	harness.Equal(t, "the policy changed", change.Get("0.policy") != before, true)
}

// A running process trusts the older entries for as long as the schema stands.
func TestNoStatementChangesAnEntryWithoutChangingTheSchema(t *testing.T) {
	w := busyShop(t)
	db, err := sql.Open("sqlite", stateOf(w))
	w.Check(err)
	defer db.Close()
	for _, statement := range []string{
		shrinkRefund,
		"DELETE FROM audit_log WHERE seq = 5",
		"REPLACE INTO audit_log SELECT seq, replace(entry, '15.00', '1.00'), hash, mac FROM audit_log WHERE seq = 5",
	} {
		if _, err := db.Exec(statement); err == nil || !strings.Contains(err.Error(), "append-only") {
			t.Errorf("%s: got %v, want a refusal", statement, err)
		}
	}
}

func TestAnAccountNumberIsNotLogged(t *testing.T) {
	const iban = "CR05015202001026284066"
	w := shop(t)
	w.Connect().Call("tilopay_find_payment", args{"reference": iban}).OK()
	harness.Equal(t, "entries that hold it", w.SQL("SELECT count(*) FROM audit_log WHERE instr(entry, ?)", iban), "0")
}
