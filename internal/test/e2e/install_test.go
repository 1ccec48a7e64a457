package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tilopay-mcp/internal/cli/aiclient"
	"tilopay-mcp/internal/test/harness"
)

func cursorConfig(w *harness.World) string {
	return filepath.Join(filepath.Dir(w.Home), ".cursor", "mcp.json")
}

func cursorEntry(w *harness.World, name string) aiclient.Entry {
	w.T.Helper()
	text, err := os.ReadFile(cursorConfig(w))
	w.Check(err)
	var config struct{ McpServers map[string]aiclient.Entry }
	w.Check(json.Unmarshal(text, &config))
	return config.McpServers[name]
}

// launchBare starts an entry as a client does: in no particular folder, with nothing but the entry's own variables.
func launchBare(w *harness.World, entry aiclient.Entry) *harness.Client {
	w.T.Helper()
	process := exec.Command(entry.Command, entry.Args...)
	process.Dir, process.Env = "/", []string{"HOME=/nonexistent"}
	for name, value := range entry.Env {
		process.Env = append(process.Env, name+"="+value)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bare", Version: "1"}, nil).Connect(w.T.Context(), &mcp.CommandTransport{Command: process}, nil)
	w.Check(err)
	w.T.Cleanup(func() { w.Check(session.Close()) })
	return &harness.Client{ClientSession: session, World: w, Process: process}
}

func TestInstalledEntryReachesTheKeyring(t *testing.T) {
	w := shop(t, harness.Options{RealKeyring: true})
	w.Run("install", "cursor").Succeeds("Added tilopay-mcp to Cursor")
	launchBare(w, cursorEntry(w, aiclient.Name)).Do(modify, refund).Done()
	refunded(w, "15.00")
}

func TestInstallCarriesItsFlags(t *testing.T) {
	t.Parallel()
	w := harness.Sandbox(t)
	w.Run("install", "cursor", "--operator", "ana").Exits(1, `no operator "ana"`)
	w.Run("install", "cursor", "--toolsets", "pagos").Exits(1, `no toolset "pagos"`)
	w.Run("install", "emacs").Exits(1, "claude-desktop, claude-code, cursor, vscode")
	w.Run("install").Exits(1, "name the client")
	w.Run("install", "vscode", "--print").Succeeds().JSON().Is("servers.tilopay-sandbox.args", `["serve","--sandbox"]`, "servers.tilopay-sandbox.command", harness.Binary(t))
	made, _ := filepath.Glob(filepath.Join(filepath.Dir(w.Home), ".c*"))
	harness.Equal(t, "files made so far", len(made), 0)

	w.Run("operators", "add", "ana", "--scopes", "read,write").Succeeds()
	w.Run("install", "cursor", "--operator", "ana", "--read-only", "--toolsets", "account,links").Succeeds("The program is kept in")
	entry := cursorEntry(w, aiclient.SandboxName)
	harness.Equal(t, "the program, out of the temporary folder", entry.Command, filepath.Join(w.Home, "bin", "tilopay-mcp"))
	c := launchBare(w, entry)
	c.Call("tilopay_whoami", nil).OK().Is("sandbox", "true").Has(`"ana"`)
	c.Call("tilopay_create_charge", args{"amount": "5"}).Fails("forbidden")
	c.Call("tilopay_list_transactions", nil).Fails("forbidden")

	w.Run("install", "cursor").Succeeds("It replaces one that ran `serve --sandbox --operator ana", "The file as it was")
	harness.Equal(t, "arguments", strings.Join(cursorEntry(w, aiclient.SandboxName).Args, " "), "serve --sandbox")
	w.Run("install", "cursor", "--json").JSON().Is("changed", "false", "path", cursorConfig(w))
}
