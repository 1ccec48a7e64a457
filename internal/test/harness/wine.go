package harness

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/base/shell"
	"tilopay-mcp/internal/sandbox"
)

var forWindows = sync.OnceValues(func() (string, error) {
	return build(".", "tilopay-mcp.exe", "GOOS=windows", "GOARCH=amd64")
})

// UnderWine returns an installation that is not logged in yet, and whose program is the released
// windows/amd64 binary on the real clock. Its paths have a space, an accent and a #.
func UnderWine(t testing.TB) *World {
	t.Helper()
	Require(t, os.Getenv("TILOPAY_MCP_TEST_WINE") != "", "a throwaway Wine prefix; .ci/with-wine makes one")
	w := New(t, Options{NoLogin: true, Tilopay: sandbox.Options{Empty: true}})
	w.clock.Store(0)
	folder := filepath.Join(filepath.Dir(w.Home), "Ana María #1")
	w.Check(os.Mkdir(folder, 0o700))
	program := filepath.Join(folder, "tilopay-mcp.exe")
	w.Check(os.Link(must(t, forWindows), program))
	w.Home = filepath.Join(folder, "datos")
	w.binary = filepath.Join(w.hooks, "wine")
	script := "#!/bin/sh\nexec wine " + shell.Quote("linux", program) + ` "$@"` + "\n"
	w.Check(os.WriteFile(w.binary, []byte(script), 0o700))
	w.Env = []string{home.Variable + "=" + WindowsPath(w.Home), "LANG=C.UTF-8", "HOME=" + folder}
	for _, name := range []string{"PATH", "TMPDIR", "WINEPREFIX", "WINEDEBUG", "WINEDLLOVERRIDES"} {
		if value := os.Getenv(name); value != "" {
			w.Env = append(w.Env, name+"="+value)
		}
	}
	return w
}

// WindowsPath is a path as a program under Wine writes it.
func WindowsPath(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

// UnixPath is the file that a program under Wine means by a path.
func UnixPath(path string) string {
	drive, rest, _ := strings.Cut(strings.ReplaceAll(path, `\`, "/"), ":")
	return filepath.Join(os.Getenv("WINEPREFIX"), "dosdevices", strings.ToLower(drive)+":", rest)
}
