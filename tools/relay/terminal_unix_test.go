//go:build unix

package relay_test

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"tilopay-mcp/internal/test/harness"

	"github.com/creack/pty"
)

func TestConnectAsksOnATerminal(t *testing.T) {
	t.Parallel()
	r := newRemote(t)
	r.answer("baas_cuentas", "", []object{{"saldo": "10.00"}})
	r.tool(send, "to_iban recipient_name valor:number moneda", r.order)
	command := r.Command("connect", "--no-browser", "--url", r.url+"/mcp")
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 50, Cols: 200})
	r.Check(err)
	defer terminal.Close()
	answers := map[string][]string{
		"holds? [y/N] ":                         {"sí"},
		"baas_list_accounts (Enter to skip): ":  {"no_such_tool", "baas_cuentas"},
		"Which is the amount (Enter to skip): ": {"valor"},
		"_coupons (Enter to skip): ":            {""},
		"_coupon (Enter to skip): ":             {""},
	}
	var printed, line string
	for screen := bufio.NewReader(terminal); ; {
		c, _, err := screen.ReadRune()
		if err != nil {
			break
		}
		if printed, line = printed+string(c), line+string(c); c == '\n' {
			r.browse(line)
			line = ""
		}
		for question, left := range answers {
			if strings.HasSuffix(line, question) && len(left) > 0 {
				_, err = io.WriteString(terminal, left[0]+"\r")
				r.Check(err)
				answers[question] = left[1:]
			}
		}
	}
	r.Check(command.Wait())
	harness.Contains(t, printed, business, `has no tool "no_such_tool"`, "baas_list_accounts as baas_cuentas", "matched  "+send, "9 of 17")
}
