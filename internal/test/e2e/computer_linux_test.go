package e2e

import (
	"bufio"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"tilopay-mcp/internal/cli/aiclient"
	"tilopay-mcp/internal/test/harness"
)

// copyProgram copies a program to a path, where anyone can run it.
func copyProgram(w *harness.World, from, to string) string {
	w.T.Helper()
	// A file that this process had open for writing could be busy in a child that another test is starting.
	w.Check(exec.Command("install", "-m", "755", from, to).Run())
	return to
}

func TestInstallWaitsForClaudeDesktop(t *testing.T) {
	machine, _ := aiclient.ThisMachine() // The home folder plays no part.
	harness.Require(t, !machine.MustQuit(aiclient.Client{ID: aiclient.ClaudeDesktop}), "the real Claude Desktop closed")
	w := harness.New(t, harness.Options{NoLogin: true})
	config := filepath.Join(filepath.Dir(w.Home), ".config", "Claude", "claude_desktop_config.json")
	w.Check(os.MkdirAll(filepath.Dir(config), 0o700))
	claude := exec.Command(copyProgram(w, harness.Binary(t), filepath.Join(t.TempDir(), "claude-desktop")), "serve")
	claude.Env = w.Env
	keepsItOpen, err := claude.StdinPipe()
	w.Check(err)
	w.Check(claude.Start())
	defer keepsItOpen.Close()
	waiting := func() *exec.Cmd {
		install := w.Command("install", "claude-desktop")
		said, err := install.StderrPipe()
		w.Check(err)
		w.Check(install.Start())
		line, _ := bufio.NewReader(said).ReadString('\n')
		harness.Equal(t, line, strings.HasPrefix(line, "Claude Desktop is open"), true)
		return install
	}

	install := waiting()
	w.Advance(6 * time.Minute)
	harness.Equal(t, "it gave up", install.Wait() != nil, true)
	_, err = os.Stat(config)
	harness.Equal(t, "the file is absent", os.IsNotExist(err), true)

	// Claude Desktop writes its own file as it quits.
	install = waiting()
	w.Check(os.WriteFile(config, []byte(`{"preferences": {"theme": "dark"}}`), 0o600))
	w.Check(keepsItOpen.Close())
	w.Check(claude.Wait())
	w.Check(install.Wait())
	text, err := os.ReadFile(config)
	w.Check(err)
	harness.Parse(t, string(text)).Is("preferences.theme", "dark", "mcpServers.tilopay-mcp.args", `["serve"]`)
}

func TestDoctorOnAReadOnlyHome(t *testing.T) {
	t.Parallel()
	w := harness.Sandbox(t)
	w.Run("doctor").Succeeds()
	doctor := w.Command("doctor", "--json")
	user := os.Getuid()
	if user == 0 { // No permission stops root.
		user = 65534
		scratch := filepath.Dir(w.Home)
		w.Check(os.Chmod(filepath.Dir(scratch), 0o755))
		w.Check(os.Chmod(scratch, 0o755))
		doctor.Path = copyProgram(w, doctor.Path, filepath.Join(scratch, "tilopay-mcp"))
		doctor.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	w.Check(filepath.WalkDir(w.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			err = os.Chmod(path, 0o400)
		}
		w.Check(err)
		return os.Chown(path, user, -1)
	}))
	output, _ := doctor.Output()
	harness.Equal(t, "the status", doctor.ProcessState.ExitCode(), 1)
	harness.Parse(t, string(output)).Find("", "check", "database").Is("status", "problem").Has("cannot be written")
}

func TestCommandsThatNeedNoHome(t *testing.T) {
	t.Parallel()
	w := harness.Sandbox(t)
	w.Env = []string{"LANG=C"}
	w.Run("completion", "bash").Succeeds()
	w.Run("sandbox", "reset").Exits(1, "set TILOPAY_MCP_HOME")
}
