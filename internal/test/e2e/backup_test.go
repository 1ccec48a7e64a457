package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"tilopay-mcp/internal/test/harness"
)

const backupPassphrase = "MARKED cuatro palabras más"

func backUp(w *harness.World) (path string) {
	w.T.Helper()
	path = filepath.Join(w.T.TempDir(), "backup.age")
	w.RunWith(backupPassphrase+"\r\n", "backup", "--stdin", path).Succeeds("Saved in " + path)
	return path
}

func restoreFrom(w *harness.World, path string, flags ...string) harness.Output {
	w.T.Helper()
	return w.RunWith(backupPassphrase, append([]string{"restore", "--stdin", path}, flags...)...)
}

// refundAndQuit makes a refund through a server that then exits.
func refundAndQuit(w *harness.World) {
	w.T.Helper()
	c := w.Connect()
	c.Do(modify, refund).Done()
	w.Check(c.Close())
}

func TestBackupMovesToANewMachine(t *testing.T) {
	old := shop(t)
	c := old.Connect() // It stays open, so its writes are still in the write-ahead log.
	done := c.Do(modify, refund).Done()
	pending := c.Approve(modify, refund.With("amount", "1.00"))
	path := backUp(old)

	w := harness.New(t, harness.Options{NoLogin: true})
	restoreFrom(w, path).Succeeds("The audit log is intact", "setup --commerce default", "No mail server")
	harness.Equal(t, "the export key", w.Run("audit", "public-key").Stdout, old.Run("audit", "public-key").Stdout)
	w.Run("call", "tilopay_list_transactions").Exits(1, "has no credentials")

	w.Login(old.Credentials()).Succeeds()
	c = w.Connect()
	c.Call(modify, refund).Is("status", "duplicate", "transactionId", done.Get("transactionId"))
	c.Call(modify, pending).Fails("confirmation_invalid")
	refunded(old, "15.00")
	w.Run("audit", "verify").Succeeds("intact")
}

func TestRestoringAnOlderBackupShowsAsARollback(t *testing.T) {
	t.Parallel()
	for _, lost := range []string{"nothing", "the keyring", "the records"} {
		t.Run(lost, func(t *testing.T) {
			w := shop(t)
			path := backUp(w)
			refundAndQuit(w)
			switch lost {
			case "the keyring":
				w.Check(os.RemoveAll(w.Keyring()))
			case "the records":
				w.Check(os.WriteFile(filepath.Join(w.Home, "state.db"), []byte("damaged"), 0o600))
				fallthrough
			default:
				restoreFrom(w, path).Exits(1, "nothing was restored", "--replace")
			}
			restored := restoreFrom(w, path, "--replace", "--json").Succeeds().JSON().Is("audit.breaks.0.acknowledged", "false")
			_, err := os.Stat(filepath.Join(restored.Get("replaced_records"), "state.db"))
			w.Check(err)
			w.Login(w.Credentials()).Succeeds()
			w.Connect().Do(modify, refund).Fails("audit_broken")
			refunded(w, "15.00")

			// Nor does the evidence wash out through another backup.
			fresh := harness.New(t, harness.Options{NoLogin: true})
			restoreFrom(fresh, backUp(w)).Succeeds("writes are stopped")
			fresh.Run("audit", "verify").Exits(1, "older copy")
		})
	}
}

func TestRestoreKeepsNewerRecordsThatLostTheirKeys(t *testing.T) {
	w := shop(t)
	path := backUp(w)
	refundAndQuit(w)
	w.Check(os.RemoveAll(w.Keyring()))
	restoreFrom(w, path).Succeeds("Only their keys were restored", "intact")
	w.Login(w.Credentials()).Succeeds()
	w.Connect().Call(modify, refund).Is("status", "duplicate")
}

func TestRestoreOverAnotherInstallation(t *testing.T) {
	path := backUp(shop(t))
	t.Run("that was only set up", func(t *testing.T) {
		w := shop(t)
		c := w.Connect()
		c.Call("tilopay_list_transactions", nil).OK()
		restoreFrom(w, path, "--replace").Exits(1, "Quit every AI client")
		w.Check(c.Close())
		restoreFrom(w, path, "--replace").Succeeds("intact", "The records that were here are in")
		w.Run("audit", "verify").Succeeds()
	})
	t.Run("that has moved money", func(t *testing.T) {
		w := shop(t)
		refundAndQuit(w)
		restoreFrom(w, path, "--replace").Succeeds("writes are stopped")
		w.Run("audit", "verify").Exits(1, "missing")
	})
}

func TestBackupRefusals(t *testing.T) {
	w := shop(t)
	path := backUp(w)
	w.RunWith(backupPassphrase, "backup", "--stdin", path).Exits(1, "exists already")
	w.RunWith(backupPassphrase, "backup", "--stdin", "no/such.age").Exits(1, "no folder")
	w.RunWith("short", "backup", "--stdin", "new.age").Exits(1, "at least 12")
	w.Run("backup", "new.age").Exits(1, "--stdin")
	w.Run("operators", "add", "ana", "--role", "admin").Succeeds()
	w.RunWith(backupPassphrase, "backup", "--stdin", "new.age", "--operator", "ana").Exits(1, "needs the role owner")

	fresh := harness.New(t, harness.Options{NoLogin: true})
	fresh.RunWith("another passphrase", "restore", "--stdin", path).Exits(1, "not this backup's passphrase")
	restoreFrom(fresh, path, "--sandbox").Exits(1, "real records")
	restoreFrom(fresh, path, "--operator", "ana").Exits(1, "name their owner")
	whole, err := os.ReadFile(path)
	w.Check(err)
	for reason, content := range map[string][]byte{"cut short": whole[:len(whole)-1], "not a backup": []byte("MARKED,csv\n")} {
		w.Check(os.WriteFile(path, content, 0o600))
		restoreFrom(fresh, path).Exits(1, reason)
	}
	left, _ := filepath.Glob(filepath.Join(fresh.Home, "*[.-]*"))
	harness.Equal(t, "files left behind", len(left), 0)
	fresh.Run("audit", "verify").Succeeds("0 entries")
}

func TestBackupAsksTwiceOnATerminal(t *testing.T) {
	t.Parallel()
	w := harness.Sandbox(t)
	s := startOnTerminal(w, "backup", "b.age")
	s.converse(w, "Passphrase", "short", "at least 12", backupPassphrase, "Once more", "a slip", "differ", backupPassphrase, "Once more", backupPassphrase)
	s.ends(w, "Saved in")
	w.Run("sandbox", "reset").Succeeds()
	s = startOnTerminal(w, "restore", "b.age")
	s.converse(w, "Passphrase", backupPassphrase)
	s.ends(w, "intact")
	w.Run("call", "tilopay_list_transactions").Succeeds()
	w.AssertNowhere("MARKED")
}
