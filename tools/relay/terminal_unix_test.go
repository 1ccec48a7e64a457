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
	answers := map[string][]string{
		"holds? [y/N] ":                         {"sí"},
		"baas_list_accounts (Enter to skip): ":  {"no_such_tool", "baas_cuentas"},
		"Which is the amount (Enter to skip): ": {"valor"},
		"_coupons (Enter to skip): ":            {""},
		"_coupon (Enter to skip): ":             {""},
	}
	printed := r.connectOnTerminal(answers)
	harness.Contains(t, printed, business, `has no tool "no_such_tool"`, "baas_list_accounts as baas_cuentas", "matched  "+send, "9 of 17")
}

func TestAClientsSecretIsAskedForAndKept(t *testing.T) {
	t.Parallel()
	r := newRemote(t)
	r.with(func() { r.clients["given"], r.secret = anyPort, "MARKED-client-secret" })
	answers := map[string][]string{"secret: ": {"MARKED-client-secret"}}
	printed := r.connectOnTerminal(answers, "--yes", "--client-id", "given", "--client-secret")
	harness.Equal(t, "the secret was echoed", strings.Contains(printed, "MARKED"), false)
	r.connect(0, "--yes")
	r.with(func() { clear(r.access) })
	r.Run("call", balance).JSON().Is("iban", "CR****5601")
}

// connectOnTerminal gives each question its next answer, and returns what `connect` printed.
func (r *remote) connectOnTerminal(answers map[string][]string, flags ...string) string {
	command := r.Command(append([]string{"connect", "--no-browser", "--url", r.url + "/mcp"}, flags...)...)
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 50, Cols: 200})
	r.Check(err)
	defer terminal.Close()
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
	return printed
}
