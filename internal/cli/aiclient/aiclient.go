// Package aiclient writes this program's entry in an AI client's configuration, and reads it back.
package aiclient

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/desktop"
	"tilopay-mcp/internal/base/lang"
)

// Machine is what decides where a client keeps its configuration.
type Machine struct {
	// OS is a GOOS, and Home the user's folder.
	OS, Home string
	Getenv   func(string) string
	// Programs lists the files of the programs that are running.
	Programs func() []string
}

// ThisMachine describes the machine that the program runs on.
func ThisMachine() (Machine, error) {
	user, err := os.UserHomeDir()
	return Machine{OS: runtime.GOOS, Home: user, Getenv: os.Getenv, Programs: desktop.Programs}, err
}

// Client is an AI client, as it is laid out on one machine.
type Client struct {
	// ID names it on the command line, and Title to a person.
	ID, Title string
	// Path is the file that it reads.
	Path string

	// trace exists once the client has been installed.
	trace string
	// section is the member of the file that holds the servers.
	section string
	// transport is the "type" that its entries carry, if any.
	transport string
	// lenient files may hold comments and trailing commas.
	lenient bool
}

// Clients lists the supported clients, whether they are installed or not.
func (m Machine) Clients() []Client {
	claude, claudeTrace := m.claudeDesktop()
	code := filepath.Join(cmp.Or(m.Getenv("CLAUDE_CONFIG_DIR"), m.Home), ".claude.json")
	cursor := filepath.Join(m.Home, ".cursor")
	vscode := filepath.Join(m.settings(), "Code", "User")
	return []Client{
		{ID: ClaudeDesktop, Title: "Claude Desktop", Path: claude, trace: claudeTrace, section: "mcpServers"},
		{ID: "claude-code", Title: "Claude Code", Path: code, trace: code, section: "mcpServers", transport: "stdio"},
		{
			ID: "cursor", Title: "Cursor", Path: filepath.Join(cursor, "mcp.json"), trace: cursor,
			section: "mcpServers", transport: "stdio", lenient: true,
		},
		{
			ID: "vscode", Title: "VS Code", Path: filepath.Join(vscode, "mcp.json"), trace: vscode,
			section: "servers", transport: "stdio", lenient: true,
		},
	}
}

// ClaudeDesktop is that client's ID.
const ClaudeDesktop = "claude-desktop"

// MustQuit reports whether the client is running, and would drop an entry when it next writes its file.
func (m Machine) MustQuit(c Client) bool {
	return c.ID == ClaudeDesktop && slices.ContainsFunc(m.Programs(), isClaudeDesktop)
}

// isClaudeDesktop goes by the folder too, since Claude Code's program has the same name.
func isClaudeDesktop(program string) bool {
	path := strings.ToLower(strings.ReplaceAll(program, `\`, "/"))
	if strings.HasSuffix(path, "/claude.exe") {
		return strings.Contains(path, "/anthropicclaude/") || strings.Contains(path, "/windowsapps/claude_")
	}
	return strings.HasSuffix(path, "/claude.app/contents/macos/claude") && !strings.Contains(path, "/claude-code/") ||
		strings.HasSuffix(path, "/claude-desktop") ||
		strings.Contains(path, "/claude-desktop/") && strings.HasSuffix(path, "/electron")
}

// IDs lists the clients' names.
func IDs() (ids []string) {
	for _, client := range (Machine{Getenv: func(string) string { return "" }}).Clients() {
		ids = append(ids, client.ID)
	}
	return ids
}

// Client returns the client of that name.
func (m Machine) Client(id string) (Client, error) {
	for _, client := range m.Clients() {
		if strings.EqualFold(client.ID, id) {
			return client, nil
		}
	}
	return Client{}, fmt.Errorf("there is no client %s; choose among %s. "+
		"For any other, `tilopay-mcp install --print` shows the entry to paste", lang.Quote(id),
		strings.Join(IDs(), ", "))
}

// Present reports whether the client seems to be installed.
func (c Client) Present() bool { return exists(c.trace) }

// settings is the folder in which desktop programs keep theirs.
func (m Machine) settings() string {
	switch m.OS {
	case "darwin":
		return filepath.Join(m.Home, "Library", "Application Support")
	case "windows":
		return cmp.Or(m.Getenv("APPDATA"), filepath.Join(m.Home, "AppData", "Roaming"))
	}
	return cmp.Or(m.Getenv("XDG_CONFIG_HOME"), filepath.Join(m.Home, ".config"))
}

// claudeDesktop finds the file that Claude Desktop really reads. Windows gives a Store
// package a private copy of AppData, and shows it the ordinary file only while it has no such copy.
func (m Machine) claudeDesktop() (path, trace string) {
	const name = "claude_desktop_config.json"
	ordinary := filepath.Join(m.settings(), "Claude", name)
	if m.OS != "windows" {
		return ordinary, filepath.Dir(ordinary)
	}
	packages := filepath.Join(cmp.Or(m.Getenv("LOCALAPPDATA"), filepath.Join(m.Home, "AppData", "Local")), "Packages")
	installed, _ := os.ReadDir(packages) // Without the folder there is no package.
	for _, folder := range installed {
		private := filepath.Join(packages, folder.Name(), "LocalCache", "Roaming", "Claude", name)
		if strings.HasPrefix(folder.Name(), "Claude_") && (exists(private) || !exists(ordinary)) {
			return private, filepath.Join(packages, folder.Name())
		}
	}
	return ordinary, filepath.Dir(ordinary)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
