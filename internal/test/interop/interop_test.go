package interop_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

// server is an entry of a client's configuration.
type server struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
}

func serverOf(w *harness.World) server {
	s := server{Command: w.Command().Path, Args: []string{"serve"}, Env: map[string]string{}}
	for _, variable := range w.Env {
		name, value, _ := strings.Cut(variable, "=")
		s.Env[name] = value
	}
	return s
}

func encode(w *harness.World, value any) string {
	text, err := json.Marshal(value)
	w.Check(err)
	return string(text)
}

func requireNode(t *testing.T) {
	t.Helper()
	t.Parallel()
	_, noNode := exec.LookPath("node")
	_, noModules := os.Stat("node_modules")
	harness.Require(t, noNode == nil && noModules == nil, "Node.js, and `npm ci --ignore-scripts` in internal/test/interop")
}

// node prepares a script, away from the developer's own settings and keyring.
func node(w *harness.World, script string, args ...string) *exec.Cmd {
	command := exec.CommandContext(w.T.Context(), "node", append([]string{script}, args...)...)
	command.Env = append(os.Environ(), "HOME="+filepath.Dir(w.Home), "MCP_INSPECTOR_SECRET_STORE=memory", "NO_COLOR=1")
	return command
}

// run returns what a program printed, and ends the test if it failed.
func run(w *harness.World, command *exec.Cmd) (stdout, stderr string) {
	w.T.Helper()
	var out, complaints strings.Builder
	command.Stdout, command.Stderr = &out, &complaints
	if err := command.Run(); err != nil {
		w.T.Fatalf("%s: %v\n%.2000s\n%s", command.Args[1], err, &out, &complaints)
	}
	return out.String(), complaints.String()
}

// peer makes one request through someone else's client. Methods have the SDKs' names.
type peer func(method string, params harness.Args) harness.Result

// sdk connects a TypeScript SDK, and checks which era it settled on.
func sdk(w *harness.World, s server, library, mode, era string) peer {
	w.T.Helper()
	client := converse(w, node(w, "client.mjs", library, mode, encode(w, s)))
	client.read().Is("era", era)
	return func(method string, params harness.Args) harness.Result {
		return client.ask(harness.Args{"method": method, "params": params})
	}
}

// script is a program that answers each line of JSON with another.
type script struct {
	w     *harness.World
	in    io.Writer
	lines *bufio.Reader
}

func converse(w *harness.World, command *exec.Cmd) script {
	w.T.Helper()
	command.Cancel, command.Stderr = nil, w.T.Output()
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	w.Check(errors.Join(inErr, outErr, command.Start()))
	w.T.Cleanup(func() {
		in.Close()
		if _ = command.Wait(); !command.ProcessState.Success() {
			w.T.Errorf("the client ended with %s", command.ProcessState)
		}
	})
	return script{w, in, bufio.NewReader(out)}
}

func (s script) read() harness.Result {
	line, err := s.lines.ReadString('\n')
	s.w.Check(err)
	return harness.Parse(s.w.T, line)
}

func (s script) ask(request any) harness.Result {
	s.w.Check(json.NewEncoder(s.in).Encode(request))
	return s.read()
}

// inspector starts MCP Inspector, and with it a new server, for each request. Under --strict it reports each schema that a client could trip on.
func inspector(w *harness.World, era string) peer {
	config := filepath.Join(w.T.TempDir(), "mcp.json")
	w.Check(os.WriteFile(config, []byte(encode(w, harness.Args{"mcpServers": harness.Args{"tilopay": serverOf(w)}})), 0o600))
	return func(method string, params harness.Args) harness.Result {
		w.T.Helper()
		name, _ := params["name"].(string)
		request := map[string][]string{
			"listTools": {"tools/list", "--strict"},
			"getPrompt": {"prompts/get", "--prompt-name", name},
			"callTool":  {"tools/call", "--tool-name", name, "--tool-args-json", encode(w, params["arguments"])},
		}[method]
		stdout, stderr := run(w, node(w, "node_modules/.bin/mcp-inspector",
			append([]string{"--cli", "--config", config, "--server", "tilopay", "--protocol-era", era, "--format", "json", "--method"}, request...)...))
		for line := range strings.Lines(stderr) {
			if !strings.Contains(strings.ToLower(line), "secret") { // It always remarks on its own secret store.
				w.T.Errorf("Inspector complains: %s", line)
			}
		}
		return harness.Parse(w.T, harness.Parse(w.T, stdout).Get("result"))
	}
}

func (p peer) call(tool string, args harness.Args) harness.Result {
	return p("callTool", harness.Args{"name": tool, "arguments": args.With()})
}

func TestClients(t *testing.T) {
	requireNode(t)
	for name, connect := range map[string]func(*harness.World) peer{
		"sdk 1 legacy":     func(w *harness.World) peer { return sdk(w, serverOf(w), "sdk", "legacy", "legacy") },
		"client 2 legacy":  func(w *harness.World) peer { return sdk(w, serverOf(w), "client", "legacy", "legacy") },
		"client 2 modern":  func(w *harness.World) peer { return sdk(w, serverOf(w), "client", "auto", "modern") },
		"inspector legacy": func(w *harness.World) peer { return inspector(w, "legacy") },
		"inspector modern": func(w *harness.World) peer { return inspector(w, "modern") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := harness.New(t, harness.Options{Tilopay: sandbox.Options{Empty: true}})
			w.Sale("INV-77", "40.00", "USD")
			client := connect(w)

			client("listTools", nil).Is("tools.#", w.Run("tools").JSON().Get("#")).
				Find("tools", "name", "tilopay_modify_transaction").Is("annotations.destructiveHint", "true", "inputSchema.type", "object")
			client("getPrompt", harness.Args{"name": "charge_by_whatsapp"}).Has("tilopay_create_charge")
			client.call("tilopay_list_transactions", nil).Is("structuredContent.total", "1", "structuredContent.transactions.0.amount", "40.00")

			refund := harness.Args{"orderNumber": "INV-77", "action": "refund", "amount": "15.00"}
			client.call("tilopay_modify_transaction", refund).Is("structuredContent.requires_confirmation", "true")
			harness.Equal(t, "refunds before the code", w.Approved("INV-77", sandbox.RefundPrefix), "")
			client.call("tilopay_modify_transaction", refund.With("confirmation_code", w.Code())).Is("structuredContent.status", "done")
			harness.Equal(t, "refunds", w.Approved("INV-77", sandbox.RefundPrefix), "15.00")
		})
	}
}
