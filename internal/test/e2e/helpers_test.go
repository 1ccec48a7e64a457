package e2e

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/creack/pty"

	"tilopay-mcp/internal/test/harness"
)

// keyValues writes arguments as `call` takes them.
func keyValues(t testing.TB, a args) (pairs []string) {
	t.Helper()
	for key, value := range a {
		text, isText := value.(string)
		if !isText {
			encoded, err := json.Marshal(value)
			if err != nil {
				t.Fatal(err)
			}
			text = string(encoded)
		}
		pairs = append(pairs, key+"="+text)
	}
	return pairs
}

// terminal is the program on a pseudo-terminal.
type terminal struct {
	t    testing.TB
	tty  *os.File
	seen []byte
}

func startOnTerminal(w *harness.World, arguments ...string) *terminal {
	w.T.Helper()
	command := w.Command(arguments...)
	tty, err := pty.StartWithSize(command, &pty.Winsize{Rows: 50, Cols: 160})
	if errors.Is(err, pty.ErrUnsupported) {
		w.T.Skip("needs a pseudo-terminal")
	}
	w.Check(err)
	// A program that waits at an unexpected prompt must fail its test, with the screen, and not hang the run.
	giveUp := time.AfterFunc(2*time.Minute, func() { _ = command.Process.Kill() })
	w.T.Cleanup(func() {
		giveUp.Stop()
		_ = command.Process.Kill() // It has normally ended.
		_ = command.Wait()
		tty.Close()
	})
	return &terminal{t: w.T, tty: tty}
}

// await reads until the screen matches, and returns the pattern's last group.
func (s *terminal) await(pattern string) string {
	s.t.Helper()
	wanted, chunk := regexp.MustCompile(pattern), make([]byte, 4096)
	for {
		if match := wanted.FindSubmatch(s.seen); match != nil {
			return string(match[len(match)-1])
		}
		n, err := s.tty.Read(chunk)
		if s.seen = append(s.seen, chunk[:n]...); err != nil {
			s.t.Fatalf("the terminal never showed %s: %s", pattern, s.seen)
		}
	}
}

func (s *terminal) enter(line string) {
	s.t.Helper()
	if _, err := s.tty.WriteString(line + "\r"); err != nil {
		s.t.Fatal(err)
	}
}

// rawServer is a server spoken to line by line, for what no SDK would send.
type rawServer struct {
	*harness.World
	process *exec.Cmd
	in      io.WriteCloser
	out     io.ReadCloser
	lines   *bufio.Reader
}

func startRaw(w *harness.World, flags ...string) *rawServer {
	w.T.Helper()
	return attach(w, w.Command(append([]string{"serve", "--verbose"}, flags...)...))
}

// attach starts any MCP server.
func attach(w *harness.World, process *exec.Cmd) *rawServer {
	w.T.Helper()
	in, inErr := process.StdinPipe()
	out, outErr := process.StdoutPipe()
	process.Stderr = w
	w.Check(errors.Join(inErr, outErr, process.Start()))
	w.T.Cleanup(func() {
		in.Close()
		_ = process.Wait() // Some tests have waited already.
	})
	return &rawServer{w, process, in, out, bufio.NewReader(out)}
}

func (s *rawServer) send(line string) {
	s.T.Helper()
	_, err := io.WriteString(s.in, line+"\n")
	s.Check(err)
}

// read returns the next line, which must be JSON-RPC.
func (s *rawServer) read() result {
	s.T.Helper()
	line, err := s.lines.ReadString('\n')
	s.Check(err)
	return harness.Parse(s.T, line).Is("jsonrpc", "2.0")
}

func callLine(tool, arguments, extra string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments + extra + `}}`
}

func (s *rawServer) call(tool, arguments, extra string) result {
	s.T.Helper()
	s.send(callLine(tool, arguments, extra))
	return s.read()
}
