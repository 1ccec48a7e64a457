package aiclient

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/home"
)

// The names of our entries. Plain "tilopay" is left for Tilopay's own hosted server.
const (
	Name        = "tilopay-mcp"
	SandboxName = "tilopay-sandbox"
)

// Entry tells a client how to start the program. It never holds a secret.
type Entry struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
}

const busVariable = "DBUS_SESSION_BUS_ADDRESS"

// desktopVariables lead to a Linux desktop's keyring and screen.
func desktopVariables() []string {
	return []string{busVariable, "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"}
}

// carried lists what an entry takes from the terminal, since clients pass on little but HOME and PATH.
func (m Machine) carried() []string {
	locale := []string{"LANG", "LC_MESSAGES", "LC_ALL"}
	switch m.OS {
	case "windows":
		return nil
	case "darwin":
		return locale
	}
	return append(locale, desktopVariables()...)
}

// variable is the value that an entry should carry, if any.
func (m Machine) variable(name string) string {
	value := m.Getenv(name)
	// The usual bus is found without being named, and its full address can change at each login.
	address, _, _ := strings.Cut(value, ",")
	if name == busVariable && address == fmt.Sprintf("unix:path=/run/user/%d/bus", os.Getuid()) {
		return ""
	}
	return value
}

// Entry returns the entry that runs program with args, on the installation in dir.
func (m Machine) Entry(program string, args []string, dir home.Dir) Entry {
	entry := Entry{Command: program, Args: args, Env: map[string]string{home.Variable: string(dir)}}
	for _, name := range m.carried() {
		if value := m.variable(name); value != "" {
			entry.Env[name] = value
		}
	}
	return entry
}

// Stale lists the desktop's variables that the entry lacks, or has from an earlier login.
func (m Machine) Stale(entry Entry) []string {
	return slices.DeleteFunc(desktopVariables(), func(name string) bool {
		needed := slices.Contains(m.carried(), name) && m.Getenv(name) != ""
		current := entry.Env[name] == m.variable(name) || entry.Env[name] == m.Getenv(name)
		return !needed || current
	})
}

// Flags returns the entry's arguments as `install` takes them.
func (e Entry) Flags() []string {
	return slices.DeleteFunc(slices.Clone(e.Args), func(arg string) bool { return arg == "serve" })
}

// Operator returns the operator that the entry names, or "" for the default.
func (e Entry) Operator() string {
	for i, arg := range e.Args {
		if name, joined := strings.CutPrefix(arg, "--operator="); joined {
			return name
		} else if arg == "--operator" && i+1 < len(e.Args) {
			return e.Args[i+1]
		}
	}
	return ""
}
