package windows

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tilopay-mcp/internal/test/harness"
)

const modify = "tilopay_modify_transaction"

var refund = harness.Args{"orderNumber": "INV-77", "action": "refund", "amount": "15.00"}

func read(w *harness.World, windowsPath string) string {
	w.T.Helper()
	text, err := os.ReadFile(harness.UnixPath(windowsPath))
	w.Check(err)
	return string(text)
}

func TestFromLoginToANewComputer(t *testing.T) {
	w := harness.UnderWine(t)
	login := w.Credentials().With("owner_email", harness.OwnerEmail, "smtp_url", w.Mail.URL)
	w.Login(login).Succeeds()
	w.Sale("INV-77", "40.00", "USD")

	// One process asks for the code, another uses it, and the first then knows that the refund was made.
	first, second := w.Connect(), w.Connect()
	approved := first.Approve(modify, refund)
	second.Call(modify, approved).Done()
	first.Call(modify, refund).Is("status", "duplicate")
	harness.Equal(t, "refunds sent", w.Tilopay.Calls("processModification"), 1)

	exports := filepath.Join(filepath.Dir(w.Home), "Informes del año")
	w.Run("config", "set", "exports_folder", harness.WindowsPath(exports)).Succeeds()
	path := first.Call("tilopay_export_transactions", harness.Args{"format": "xlsx"}).OK().Get("path")
	harness.Equal(t, "the workbook's first bytes", read(w, path)[:2], "PK")
	made, _ := filepath.Glob(filepath.Join(exports, "*.xlsx"))
	harness.Equal(t, "workbooks in the owner's folder", len(made), 1)

	const passphrase = "cuatro palabras sin relación\r\n"
	backup := harness.WindowsPath(filepath.Join(exports, "respaldo.age"))
	w.RunWith(passphrase, "backup", "--stdin", backup).Succeeds()
	w.RunWith(passphrase, "restore", "--stdin", "--replace", backup).Exits(1, "another tilopay-mcp is using")
	w.Check(first.Close())
	w.Check(second.Close())
	w.Run("audit", "verify").Succeeds()

	moved := harness.WindowsPath(w.Home + " nuevos")
	w.RunWith(passphrase, "--home", moved, "restore", "--stdin", backup).Succeeds()
	w.Connect("--home", moved).Call(modify, refund).Is("status", "duplicate")
}

func TestInstallAndRemedies(t *testing.T) {
	w := harness.UnderWine(t)
	folder := harness.WindowsPath(filepath.Dir(w.Home))
	pasteable := "`& '" + folder + `\tilopay-mcp.exe' --home '` + folder + `\datos' setup` + "`"
	w.Run("doctor").Exits(1, "The system's keyring works", pasteable)

	installed := w.Run("install", "claude-desktop", "--json").Succeeds().JSON().Is("changed", "true")
	harness.Parse(t, read(w, installed.Get("path"))).Is(
		"mcpServers.tilopay-mcp.command", installed.Get("command"),
		"mcpServers.tilopay-mcp.env.TILOPAY_MCP_HOME", harness.WindowsPath(w.Home))
	harness.Equal(t, "the program's first bytes", read(w, installed.Get("command"))[:2], "MZ")
}

func TestSandboxResetIsAllOrNothing(t *testing.T) {
	w := harness.UnderWine(t)
	w.Run("--sandbox", "config", "set", "business_name", "Antes").Succeeds()
	open := w.Connect("--sandbox")
	open.Call("tilopay_whoami", nil).OK()

	// Windows refuses to move a folder that is in use, and Wine does not.
	want := "Antes"
	if w.Run("sandbox", "reset").Status == 0 {
		want = "Gimnasio"
	}
	w.Run("--sandbox", "config", "get", "business_name").Succeeds(want)
	w.Run("--sandbox", "call", "tilopay_whoami").Succeeds()
}

func TestFirstCallOpensAConsole(t *testing.T) {
	w := harness.UnderWine(t)
	// Under Wine the console inherits the server's output, so a pipe would stay open until the prefix is closed.
	answers, err := os.Create(filepath.Join(t.TempDir(), "answers"))
	w.Check(err)
	defer answers.Close()
	server := w.Command("serve")
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"tilopay_whoami"}}`
	server.Stdin = strings.NewReader(call + "\n")
	server.Stdout = answers
	w.Check(server.Run())
	harness.Parse(t, read(w, harness.WindowsPath(answers.Name()))).Has("has just opened")

	// Setup takes this lock only once it has found that it has a terminal.
	for range 300 {
		if _, err := os.Stat(filepath.Join(w.Home, "locks", "setup-running")); err == nil {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Error("no setup started in a console")
}
