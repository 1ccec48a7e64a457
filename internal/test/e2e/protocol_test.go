package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

func TestStartingHasNoSideEffects(t *testing.T) {
	w := shop(t, harness.Options{NoLogin: true})
	w.Hook("keyring-locked", "on")
	for _, flags := range [][]string{nil, {"--sandbox"}} {
		harness.Equal(t, "tools", len(listed(w.Connect(flags...))), len(catalog(t).Tools()))
	}
	w.Connect().Call("tilopay_whoami", nil).Fails("not_configured", "tilopay-mcp setup")
	w.Run("config", "get", "currency").Succeeds("CRC")
	w.Run("--version").Succeeds("tilopay-mcp version")
	if _, err := os.Stat(w.Home); !os.IsNotExist(err) {
		t.Fatalf("the home folder was made: %v", err)
	}
}

func TestAbsentKeyringNamesTheRemedy(t *testing.T) {
	w := shop(t, harness.Options{RealKeyring: true})
	w.Env = append(w.Env, "DBUS_SESSION_BUS_ADDRESS=unix:path="+w.Home+"/no-bus")
	c := w.Connect()
	harness.Equal(t, "tools", len(listed(c)), len(catalog(t).Tools()))
	c.Call("tilopay_whoami", nil).Fails("not_configured", "gnome-keyring")
}

func TestBadAmountsAreRefusedBeforeAnyRequest(t *testing.T) {
	w := shop(t)
	c, consults := w.Connect(), w.Tilopay.Calls("consult")
	for _, amount := range []any{json.Number("10.005"), -1, 0, "NaN", "1e3", json.Number("1e3"), "1,000", "25.000", "", "１２", true, "10000000000"} {
		c.Call(modify, refund.With("amount", amount)).Fails("invalid_arguments", "amount")
	}
	harness.Equal(t, "requests", w.Tilopay.Calls("consult"), consults)
	for _, amount := range []json.Number{"19.99", "1.15"} {
		c.Do(modify, refund.With("amount", amount)).Done()
	}
	refunded(w, "19.99 1.15")
}

func TestArgumentsAreReadOnceAndAsMeant(t *testing.T) {
	w := shop(t)
	w.Sale("INV-78", "5", "USD")
	w.Sale("9007199254740993", "5", "USD")
	server := startRaw(w)
	call := func(tool, arguments string) result {
		return harness.Parse(t, server.call(tool, arguments, "").Get("result.structuredContent"))
	}
	call(modify, `{"orderNumber":"INV-77","action":"void","amount":5,"amount":40,"Amount":500}`).
		Fails("invalid_arguments", "amount is given twice", `"Amount" is not an argument`, "action must be one of")
	call("tilopay_list_transactions", `{"limit":"2","include_test":"false"}`).Is("transactions.#", "2", "total", "3", "truncated", "true")
	call("tilopay_get_transaction", `{"orderNumber":9007199254740993}`).Is("refundable", "5.00")
	call(modify, `{"items":"[{\"orderNumber\":\"INV-78\",\"action\":\"reverse\"}]"}`).Has("Reverse US$5.00")
}

func TestLimitsAreRefusedAndTheServerLivesOn(t *testing.T) {
	w := shop(t)
	server := startRaw(w)
	capMemory(server, 512<<20) // Reading two replies as far as their limit maps about 440 MiB.
	refusal := func(tool, arguments, want string) {
		t.Helper()
		server.call(tool, arguments, "").Is("result.isError", "true").Has(want)
	}
	huge := `{"query":"` + strings.Repeat("x", 1<<20) + `"}`
	server.call("tilopay_help_guides", huge, "").Is("id", "1", "error.code", "-32600").Has("1 MiB")
	server.send(`{"method":"tools/call","params":{"name":"tilopay_help_guides","arguments":` + huge + `},"jsonrpc":"2.0","id":"last"}`)
	server.read().Is("id", "last").Has("1 MiB")
	refusal("tilopay_api_request", `{"path":"consult","body":{"a":`+strings.Repeat("[", 40)+strings.Repeat("]", 40)+`}}`, "32 levels")
	refusal("tilopay_list_transactions", `{"startDate":"2020-01-01","endDate":"2023-01-02"}`, "3 years")
	refusal(modify, `{"items":[`+strings.Repeat(`{},`, 20)+`{}]}`, "limit is 20")
	refusal("tilopay_saved_cards_create_payments", `{"users":[`+strings.Repeat(`{},`, 500)+`{}]}`, "limit is 500")
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "consult", Times: 2, Body: `{"type":"200","response":[` + strings.Repeat(" ", 64<<20) + `]}`})
	refusal("tilopay_get_transaction", `{"orderNumber":"INV-77"}`, "64 MiB")
	refusal("tilopay_api_request", `{"path":"consult","body":{"orderNumber":"INV-77"}}`, "64 MiB")
	server.send("not JSON")
	server.read().Is("error.code", "-32700")
	server.call("tilopay_get_transaction", `{"orderNumber":"INV-77"}`, "").Is("result.structuredContent.refundable", "40.00")
}

func TestA200MBLineLeavesTheProcessSmall(t *testing.T) {
	w := shop(t)
	server := startRaw(w)
	megabyte := strings.Repeat("x", 1<<20)
	for range 200 {
		_, err := io.WriteString(server.in, megabyte)
		w.Check(err)
	}
	server.send("")
	server.read().Has("1 MiB")
	server.call("tilopay_whoami", "{}", "").Is("result.structuredContent.name", "owner")
	if peak := harness.PeakMemory(t, server.process); peak > 100<<20 {
		t.Fatalf("the process reached %d MiB", peak>>20)
	}
}

func TestTheKeyStaysOutOfEverything(t *testing.T) {
	w := shop(t) // When the test ends, the World looks for the marked credentials in all output and every file.
	c := w.Connect()
	echo := fmt.Sprintf(`{"type":"402","message":{"detail":"bad key %s of %s / %s"}}`, harness.APIKey, harness.APIUser, harness.APIPassword)
	setting := args{"path": "getIntegrationSetting"}
	for _, fault := range []sandbox.Fault{{Body: echo}, {Status: http.StatusInternalServerError, Body: echo}, {Drop: true}} {
		fault.Times = -1
		w.Tilopay.Inject(fault)
		c.Call("tilopay_get_transaction", args{"orderNumber": "INV-77"}).Fails("provider_error")
		c.Call("tilopay_api_request", setting).Fails("provider_error") // A GET, with the key in its path.
		w.Tilopay.Heal()
	}
	w.Tilopay.Inject(sandbox.Fault{Endpoint: modification, Skip: true, Body: `{"ReasonCode":"12","ReasonCodeDescription":"` + harness.APIKey + `"}`})
	c.Do(modify, refund).Fails("declined", "[redacted]")
	w.Tilopay.Inject(sandbox.Fault{Body: `{"type":"200","x":"` + harness.APIKey + `","url_renew":"https://tp.cr/r/1","card":"4111111111111111","account":"CR05015202001026284066"}`})
	c.Call("tilopay_api_request", args{"path": "recurrentUrl"}).
		Is("response.x", "[redacted]", "response.url_renew", "[redacted]", "response.card", "****1111", "response.account", "CR****4066")
}

func TestRawRequestsOnlyRead(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	const raw = "tilopay_api_request"
	c.Call(raw, args{"path": "consult", "body": args{"orderNumber": "INV-77", "key": "mine"}}).Is("response.response.0.amount", "40.00")
	c.Call(raw, args{"path": "/ProcessModification/"}).Fails("forbidden", modify)
	for _, path := range []string{"consult/../processModification", "login", "orders/liquidation/split", "https://example.com/consult"} {
		c.Call(raw, args{"path": path}).Fails("invalid_arguments", "not a known read endpoint")
	}
	c.Call(raw, args{"path": "getDetailLinkPayment", "body": args{"id": "../processModification"}}).Fails("invalid_arguments", "whole number")
}

func TestReadsAreRetriedAndAnExpiredSessionRenewed(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "consult", Drop: true})
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "consult", Status: http.StatusUnauthorized, Body: `{"code":401}`})
	logins := w.Tilopay.Calls("login")
	c.Call("tilopay_get_transaction", args{"orderNumber": "INV-77"}).Is("refundable", "40.00")
	harness.Equal(t, "logins", w.Tilopay.Calls("login")-logins, 2)

	// No list is not an empty list.
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "consult", Body: `{"type":"200","response":"none"}`})
	c.Call("tilopay_get_transaction", args{"orderNumber": "INV-77"}).Fails("unexpected_response")
}

func TestLoginTriesBeforeItStores(t *testing.T) {
	w := shop(t, harness.Options{NoLogin: true})
	for want, change := range map[string][]any{
		"did not accept the API user and password": {"api_password", "MARKED-wrong"},
		"but not the API key":                      {"api_key", "MARKED-wrong"},
		"must start with https://":                 {"api_url", "http://tilopay.invalid/api/v1"},
		"are all required":                         {"api_key", ""},
		"unknown field":                            {"password", "MARKED"},
		"owner_email must be":                      {"smtp_url", w.Mail.URL},
		"smtp_url must look like":                  {"smtp_url", "smtp://a:MARKED%zz@127.0.0.1", "owner_email", harness.OwnerEmail},
	} {
		w.Login(w.Credentials().With(change...)).Exits(1, want)
	}
	w.RunWith(`{"api_user":MARKED}`, "login", "--stdin").Exits(1, "one JSON object")
	w.Run("login").Exits(1, "--stdin")
	w.Run("call", "tilopay_whoami").Exits(1, "not_configured")
}

func TestDemo(t *testing.T) {
	t.Parallel()
	w := harness.Sandbox(t)
	before := w.Snapshot()
	w.Run("demo").Succeeds("Refused: confirmation_invalid", "5000.00 refunded, 20000.00 still refundable",
		"Status: duplicate. Refund requests that reached Tilopay: 1.", "The audit log is intact")
	harness.Equal(t, "the user's own sandbox is untouched", w.Snapshot() == before, true)
}

func TestACancelledCallIsNotAnswered(t *testing.T) {
	w := shop(t)
	server := startRaw(w)
	arrived, over := make(chan struct{}), make(chan struct{})
	defer close(over)
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "consult", Before: func() { close(arrived); <-over }})
	server.send(callLine("tilopay_get_transaction", `{"orderNumber":"INV-77"}`, ""))
	<-arrived
	server.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	// A call logs just before it would answer, and only pings are answered before or after that.
	for !w.Said("reason=cancelled") {
		server.send(`{"jsonrpc":"2.0","id":2,"method":"ping"}`)
		server.read().Is("id", "2")
	}
	for range 20 {
		server.send(`{"jsonrpc":"2.0","id":2,"method":"ping"}`)
		server.read().Is("id", "2")
	}
}

// TestEveryCommandShowsExamples walks the command tree as --help lists it.
func TestEveryCommandShowsExamples(t *testing.T) {
	w := shop(t, harness.Options{NoLogin: true})
	var visit func(path ...string)
	visit = func(path ...string) {
		help := w.Run(append(path, "--help")...).Succeeds("Examples:").Stdout
		_, listing, _ := strings.Cut(help, "Available Commands:\n")
		listing, _, _ = strings.Cut(listing, "\n\n")
		for line := range strings.Lines(listing) {
			if name := strings.Fields(line)[0]; name != "help" {
				visit(append(slices.Clone(path), name)...)
			}
		}
	}
	visit()
	w.Run("config", "get").Exits(1, "tilopay-mcp config get timezone")
}

func TestProgressComesBeforeItsResult(t *testing.T) {
	w := shop(t)
	server := startRaw(w)
	for n := range 30 {
		token := fmt.Sprint(n)
		server.send(callLine("tilopay_list_transactions", `{"period":"today"}`, `,"_meta":{"progressToken":`+token+`}`))
		line := server.read().Is("method", "notifications/progress")
		for ; line.Get("id") == ""; line = server.read() {
			line.Is("params.progressToken", token)
		}
	}
}
