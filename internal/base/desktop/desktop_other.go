//go:build !windows && !darwin

package desktop

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
)

// HasScreen reports whether a window would be seen.
func HasScreen() bool { return os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "" }

// OpenTerminal runs a command in a terminal window of its own. The desktop's own choice of terminal comes first.
func OpenTerminal(command ...string) error {
	terminals := [][]string{
		{"x-terminal-emulator", "-e"}, {"gnome-terminal", "--"}, {"ptyxis", "--"},
		{"konsole", "-e"}, {"xfce4-terminal", "-x"}, {"xterm", "-e"},
	}
	var failures error
	for _, terminal := range terminals {
		window := exec.Command(terminal[0], slices.Concat(terminal[1:], command)...)
		window.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // The window outlives a client that stops its servers.
		err := Start(window)
		if err == nil {
			return nil
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// Programs lists the files of this user's running programs, as far as they can be learned.
func Programs() []string {
	links, _ := filepath.Glob("/proc/[0-9]*/exe") // The pattern is well formed.
	var programs []string
	for _, link := range links {
		if program, err := os.Readlink(link); err == nil {
			programs = append(programs, program)
		}
	}
	return programs
}
