package shell_test

import (
	"os/exec"
	"testing"

	"tilopay-mcp/internal/base/shell"
	"tilopay-mcp/internal/test/harness"
)

func TestPasteable(t *testing.T) {
	const message = "tilopay-mcp says: run `tilopay-mcp audit verify`."
	for want, program := range map[string]shell.Program{
		`tilopay-mcp`:                          {OS: "linux"},
		`tilopay-mcp --home /srv/a --sandbox`:  {OS: "linux", Home: "/srv/a", Sandbox: true},
		`'/Claude Extensions/t'`:               {OS: "darwin", Path: "/Claude Extensions/t"},
		`C:\Users\José\t.exe`:                  {OS: "windows", Path: `C:\Users\José\t.exe`},
		`& 'C:\Ana María\t.exe'`:               {OS: "windows", Path: `C:\Ana María\t.exe`},
		`& 'C:\O''Neil’’s $x\t.exe'`:           {OS: "windows", Path: `C:\O'Neil’s $x\t.exe`},
		`C:\t.exe --home 'D:\Mis datos (old)'`: {OS: "windows", Path: `C:\t.exe`, Home: `D:\Mis datos (old)`},
	} {
		got := program.Pasteable(message)
		harness.Equal(t, "the message", got, "tilopay-mcp says: run `"+want+" audit verify`.")
		harness.Equal(t, "a second pass", program.Pasteable(got), got)
	}
}

func TestQuotedWordsSurviveTheShell(t *testing.T) {
	_, err := exec.LookPath("sh")
	harness.Require(t, err == nil, "sh")
	for _, word := range []string{"", "a b", "O'Neil", `"$HOME"`, `a\b`, "*", "~", "año #1; (x) & y"} {
		echoed, err := exec.Command("sh", "-c", "printf '[%s]' "+shell.Quote("linux", word)).Output()
		harness.Equal(t, "error", err, nil)
		harness.Equal(t, "the word", string(echoed), "["+word+"]")
	}
}
