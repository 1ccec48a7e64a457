package aiclient_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tilopay-mcp/internal/cli/aiclient"
	"tilopay-mcp/internal/test/harness"
)

func machine(t *testing.T, system string, env map[string]string) aiclient.Machine {
	return aiclient.Machine{OS: system, Home: t.TempDir(), Getenv: func(name string) string { return env[name] }}
}

func client(t *testing.T, m aiclient.Machine, id string) aiclient.Client {
	t.Helper()
	c, err := m.Client(id)
	harness.Equal(t, "error", err, nil)
	return c
}

func put(t *testing.T, path, text string) {
	t.Helper()
	harness.Equal(t, "error", os.MkdirAll(filepath.Dir(path), 0o700), nil)
	harness.Equal(t, "error", os.WriteFile(path, []byte(text), 0o644), nil)
}

func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func TestClaudeDesktopsFile(t *testing.T) {
	const (
		ordinary = "AppData/Roaming/Claude/claude_desktop_config.json"
		store    = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/"
		private  = store + "LocalCache/Roaming/Claude/claude_desktop_config.json"
	)
	for name, c := range map[string]struct {
		system string
		files  []string
		want   string
	}{
		"macOS":                            {"darwin", nil, "Library/Application Support/Claude/claude_desktop_config.json"},
		"Linux":                            {"linux", nil, ".config/Claude/claude_desktop_config.json"},
		"Windows":                          {"windows", []string{"AppData/Local/Packages/Other_1/x"}, ordinary},
		"new Store package":                {"windows", []string{store + "x"}, private},
		"Store package with its own file":  {"windows", []string{private, ordinary}, private},
		"Store package reading an old one": {"windows", []string{store + "x", ordinary}, ordinary},
	} {
		m := machine(t, c.system, nil)
		for _, file := range c.files {
			put(t, filepath.Join(m.Home, file), "{}")
		}
		harness.Equal(t, name, client(t, m, "claude-desktop").Path, filepath.Join(m.Home, c.want))
	}
}

// holds reports whether text is original with one run of bytes added.
func holds(text, original string) bool {
	same := 0
	for same < len(original) && text[same] == original[same] {
		same++
	}
	return strings.HasSuffix(text[same:], original[same:])
}

func TestInstallKeepsEveryOtherByte(t *testing.T) {
	for _, original := range []string{
		"", "{}", "// only a comment", `{"servers":{}}`, `{"inputs": [], "big": 12345678901234567890.10}`,
		"// mine\n{\n\t\"servers\": { // all\n\t\t\"x\": {\"url\": \"http://a//b,}\", \"q\": \"\\\"/*\"}, /* \"y\": {} */\n\t},\n}\n",
		"{\r\n  \"servers\": {\r\n    \"tilopay\": {\"url\": \"https://example.com\"}\r\n  }\r\n}\r\n",
		`{"servers": {"a": {}}, "servers": {"b": {}}}`, "{\"servers\": {\n// none yet\n}}",
	} {
		m := machine(t, "linux", nil)
		vscode := client(t, m, "vscode")
		put(t, vscode.Path, original)
		entry := m.Entry(`C:\Program Files\año\tilopay-mcp.exe`, []string{"serve"}, "/data")
		done, err := m.Install(vscode, aiclient.Name, entry, time.Now())
		harness.Equal(t, "error", err, nil)
		harness.Equal(t, "the backup", read(done.Backup), original)
		text := read(vscode.Path)
		if !holds(text, original) || strings.Contains(original, "\r") && strings.Count(text, "\r\n") != strings.Count(text, "\n") {
			t.Errorf("%q became %q", original, text)
		}
		stored, err := vscode.Entry(aiclient.Name)
		harness.Equal(t, "error", err, nil)
		harness.Equal(t, "command", stored.Type+" "+stored.Command, "stdio "+entry.Command)
		done, _ = m.Install(vscode, aiclient.Name, entry, time.Now())
		harness.Equal(t, "a second install", done, aiclient.Installed{})
	}
}

func TestInstallLeavesABrokenFileAlone(t *testing.T) {
	for original, reason := range map[string]string{
		"{\n\"mcpServers\": {\n\"a\": }}": "line 3", "{": "line 1", "{} {}": "line 1", "// Claude reads no comments\n{}": "line 1",
		"[]": "not an object", `{"mcpServers": []}`: "mcpServers is not an object", "\xff\xfe{\x00}\x00": "line 1",
	} {
		m := machine(t, "darwin", nil)
		desktop := client(t, m, "claude-desktop")
		put(t, desktop.Path, original)
		_, err := m.Install(desktop, aiclient.Name, m.Entry("/bin/x", nil, "/data"), time.Now())
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%q gave %v, want %s", original, err, reason)
		}
		harness.Equal(t, "the file", read(desktop.Path), original)
	}
}

func TestInstallAgainFollowsTheLoginAndKeepsAdditions(t *testing.T) {
	env := map[string]string{"DISPLAY": ":1", "DBUS_SESSION_BUS_ADDRESS": "unix:abstract=/tmp/new", "SECRET": "x"}
	m := machine(t, "linux", env)
	cursor, target := client(t, m, "cursor"), filepath.Join(m.Home, "dotfiles.json")
	put(t, target, "\uFEFF"+`{"mcpServers": {"tilopay-mcp": {"command": "old", "timeout": 5, "env": {"HTTPS_PROXY": "p", "XAUTHORITY": "gone", "DISPLAY": ":0"}}}}`)
	harness.Equal(t, "error", os.MkdirAll(filepath.Dir(cursor.Path), 0o700), nil)
	harness.Require(t, os.Symlink(target, cursor.Path) == nil, "symbolic links")
	old, _ := cursor.Entry(aiclient.Name)
	harness.Equal(t, "stale", strings.Join(m.Stale(*old), " "), "DBUS_SESSION_BUS_ADDRESS DISPLAY")

	_, err := m.Install(cursor, aiclient.Name, m.Entry("new", []string{"serve"}, "/data"), time.Now())
	harness.Equal(t, "error", err, nil)
	harness.Parse(t, read(target)).Is("mcpServers.tilopay-mcp.command", "new", "mcpServers.tilopay-mcp.timeout", "5", "mcpServers.tilopay-mcp.env",
		`{"HTTPS_PROXY":"p","DISPLAY":":1","DBUS_SESSION_BUS_ADDRESS":"unix:abstract=/tmp/new","TILOPAY_MCP_HOME":"/data"}`)
}

func TestFleeting(t *testing.T) {
	for path, want := range map[string]bool{
		"/Users/ana/Downloads/x/tilopay-mcp": true, "/home/ana/Descargas/tilopay-mcp": true, filepath.Join(os.TempDir(), "tilopay-mcp"): true,
		"/home/ana/.cache/go-build/ab/tilopay-mcp": true, "/usr/local/bin/tilopay-mcp": false, "/home/ana/go/bin/tilopay-mcp": false,
	} {
		harness.Equal(t, path, aiclient.Fleeting(path), want)
	}
}

func TestOnlyClaudeDesktopMustQuit(t *testing.T) {
	for program, want := range map[string]bool{
		`C:\Program Files\WindowsApps\Claude_1.1.0_x64__pzs8sxrjxfjjc\app\Claude.exe`: true,
		`C:\Users\ana\AppData\Local\AnthropicClaude\app-1.0.0\claude.exe`:             true,
		`C:\Users\ana\.local\bin\claude.exe`:                                          false,
		"/Applications/Claude.app/Contents/MacOS/Claude":                              true,
		"/Applications/Claude.app/Contents/Helpers/chrome-native-host":                false,
		"/usr/lib/claude-desktop/claude-desktop":                                      true,
		"/home/ana/.local/bin/claude":                                                 false,
		"/home/ana/claude-desktop/tilopay-mcp":                                        false,
	} {
		m := machine(t, "linux", nil)
		m.Programs = func() []string { return []string{"/bin/sh", program} }
		harness.Equal(t, program, m.MustQuit(client(t, m, "claude-desktop")), want)
		harness.Equal(t, "Cursor", m.MustQuit(client(t, m, "cursor")), false)
	}
}
