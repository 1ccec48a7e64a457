package desktop

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"tilopay-mcp/internal/base/shell"
)

// HasScreen reports whether a window would be seen.
func HasScreen() bool { return os.Getenv("SSH_CONNECTION") == "" }

// OpenTerminal runs a command in a terminal window of its own.
// It has Terminal open a script, which unlike an Apple event needs no permission.
func OpenTerminal(command ...string) error {
	folder, err := os.MkdirTemp("", "tilopay-mcp-")
	if err != nil {
		return err
	}
	script := "#!/bin/sh\nrm -r " + shell.Quote("darwin", folder) + "\nexec"
	for _, word := range command {
		script += " " + shell.Quote("darwin", word)
	}
	path := filepath.Join(folder, "tilopay-mcp.command")
	if err := os.WriteFile(path, []byte(script+"\n"), 0o700); err != nil {
		return err
	}
	return Start(exec.Command("/usr/bin/open", "-a", "Terminal", path))
}

// Programs lists the files of this user's running programs, as far as they can be learned.
func Programs() []string {
	listing, _ := exec.Command("/bin/ps", "-xww", "-U", strconv.Itoa(os.Getuid()), "-o", "comm=").Output()
	return strings.Split(strings.TrimSpace(string(listing)), "\n")
}
