package relay_test

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"tilopay-mcp/internal/test/harness"
)

func TestSignIn(t *testing.T) {
	t.Parallel()
	for name, sessions := range map[string][]bool{"stateless": nil, "with sessions": {true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRemote(t, sessions...)
			c := r.Connect()
			c.Call(balance, nil).Fails("not_configured", "tilopay-mcp connect")
			harness.Contains(t, r.connect(0, "--business", strings.ToLower(business)), business, "8 of 17", "matched  "+send, "missing  baas_list_accounts")
			r.with(func() { harness.Equal(t, "scope", r.scope, "merchant offline_access") })
			c.Call(balance, nil).Is("total", "12345678901234567.89", "iban", "CR****5601")
			c.Do(send, payment("19.99")).Done()
			r.Run("audit", "show", "--tool", "connect").Succeeds("allowed")
		})
	}
}

func TestConnectStoresNothingWithoutAYes(t *testing.T) {
	t.Parallel()
	r := newRemote(t)
	r.Run("operators", "add", "admin", "--role", "admin").Succeeds()
	harness.Contains(t, r.connect(1), "--business")
	harness.Contains(t, r.connect(1, "--yes", "--operator", "admin"), "owner")
	harness.Contains(t, r.connect(1, "--business", "Another Shop"), "nothing was stored", business)
	harness.Contains(t, r.connect(1, "--yes", "--map", "baas_list_accounts=nothing"), "has no tool")
	harness.Contains(t, r.connect(1, "--yes", "--map", "baas_list_accounts="+send), "own guards")
	harness.Contains(t, r.connect(1, "--yes", "--map", send+"=tilopay_delete_everything"), "whose name is assumed")
	harness.Contains(t, r.connect(1, "--yes", "--argument", send+".colour=note"), "one of its roles")
	r.with(func() { r.denies = true })
	harness.Contains(t, r.connect(1, "--yes"), "access_denied")
	harness.Equal(t, "tokens left valid", r.live(), 0)
	r.Connect().Call(balance, nil).Fails("not_configured")
}

func TestRefreshHappensOnceAcrossProcesses(t *testing.T) {
	t.Parallel()
	r := newRemote(t)
	r.secret, r.padding = "MARKED-client-secret", strings.Repeat("x", 3000)
	r.connect(0, "--yes")
	clients := []*harness.Client{r.Connect(), r.Connect(), r.Connect()}
	for round := 1; round <= 2; round++ {
		r.Advance(2 * time.Hour)
		results := make([]harness.Result, 2*len(clients))
		var calls sync.WaitGroup
		for i := range results {
			calls.Go(func() { results[i], _ = clients[i/2].Try(context.Background(), balance, nil) })
		}
		calls.Wait()
		for _, result := range results {
			result.Is("iban", "CR****5601")
		}
		r.with(func() { harness.Equal(t, "refreshes", r.refreshes, round) })
	}
	for name, size := range hostedEntries(r) {
		if size > 2560 {
			t.Errorf("%s holds %d bytes, which is too many for Windows", name, size)
		}
	}
	r.Run("disconnect").Succeeds("Disconnected")
	harness.Equal(t, "entries left", len(hostedEntries(r)), 0)
}

func hostedEntries(r *remote) map[string]int {
	files, err := os.ReadDir(r.Keyring())
	r.Check(err)
	sizes := map[string]int{}
	for _, file := range files {
		if name, _ := hex.DecodeString(file.Name()); strings.Contains(string(name), "/hosted/") {
			content, err := os.ReadFile(filepath.Join(r.Keyring(), file.Name()))
			r.Check(err)
			sizes[string(name)] = len(content)
		}
	}
	return sizes
}

func TestExpiryOutageAndRevocation(t *testing.T) {
	t.Parallel()
	r, c := connected(t)
	r.with(func() { clear(r.access) }) // Before its time.
	c.Call(balance, nil).OK()

	r.Advance(2 * time.Hour)
	r.with(func() { r.down = true })
	c.Call(balance, nil).Fails("provider_error", "could not be renewed").Lacks("tilopay-mcp connect")
	r.with(func() { r.down = false })
	approved := c.Approve(send, payment("5"))

	r.with(r.revokeAll)
	c.Call(send, approved).Fails("not_configured", "revoked", "tilopay-mcp connect")
	r.assertCalls(send, 0)
	r.connect(0, "--yes")
	c.Call(balance, nil).OK()
}

func TestEveryWayOutDropsTheSecrets(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*remote, *harness.Client){
		"disconnect": func(r *remote, _ *harness.Client) {
			r.Run("disconnect").Succeeds()
			harness.Equal(r.T, "tokens left valid", r.live(), 0)
			r.Run("disconnect").Succeeds("was not connected")
		},
		"logout": func(r *remote, _ *harness.Client) { r.Run("logout").Succeeds() },
		"unlink": func(_ *remote, c *harness.Client) { c.Do("tilopay_unlink_account", nil).Done() },
		"another API user": func(r *remote, c *harness.Client) {
			r.Login(r.Credentials()).Succeeds()
			c.Call(balance, nil).OK()
			r.Tilopay.User = "MARKED-other-user"
			r.Login(r.Credentials().With("api_user", r.Tilopay.User)).Succeeds()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, c := connected(t)
			leave(r, c)
			harness.Equal(t, "entries left", len(hostedEntries(r)), 0)
			c.Call(balance, nil).Fails("not_configured")
		})
	}
}

func TestAConnectionBelongsToOneBusiness(t *testing.T) {
	t.Parallel()
	r, c := connected(t)
	r.AddCommerce("panama")
	r.Run("call", "--commerce", "panama", balance).JSON().Fails("not_configured", "--commerce panama")

	r.answer("tilopay_get_business_profile", "", object{"profile": object{"id": 41, "name": "Renamed"}})
	approved := c.Approve(send, payment("5"))
	r.answer("tilopay_get_business_profile", "", object{"profile": object{"id": 42, "name": "Ferretería"}})
	c.Call(send, approved).Fails("not_configured", "Ferretería")
	r.connect(0, "--yes")
	c.Call(send, approved).Fails("stale")
	r.assertCalls(send, 0)
}

func TestPinnedSchemasReplaceOursButNotOurWords(t *testing.T) {
	t.Parallel()
	r, c := connected(t)
	r.Hook("keyring-locked", "yes")
	listed, err := r.Connect().ListTools(context.Background(), nil)
	r.Check(err)
	text, err := json.Marshal(listed)
	r.Check(err)
	harness.Contains(t, string(text), `"to_iban"`, "Starts a bank transfer")
	for _, word := range []string{"IGNORE", "tilopay_delete_everything", "destination_iban", `"otp"`} {
		harness.Equal(t, word+" is listed", strings.Contains(string(text), word), false)
	}
	r.Hook("keyring-locked", "")
	if _, err := c.Try(context.Background(), "tilopay_delete_everything", nil); err == nil {
		t.Error("a remote tool outside the catalog was served")
	}
	r.assertCalls("tilopay_delete_everything", 0)
}

func TestChangedOrMissingTool(t *testing.T) {
	t.Parallel()
	r, c := connected(t)
	c.Call("tilopay_billing_list", nil).Fails("not_configured", "had no tool")
	approved := c.Approve(send, payment("5"))
	r.tool(send, transferArguments+" urgent:boolean", r.order)
	c.Call(send, approved).Fails("not_configured", "changed the arguments")
	c.Call(balance, nil).OK()
	r.server.RemoveTools(balance)
	c.Call(balance, nil).Fails("not_configured", "no longer has")

	r.connect(0, "--yes")
	c.Call(send, approved).Fails("stale")
	r.assertCalls(send, 0)
	c.Do(send, payment("5").With("urgent", true)).Done()
}

func TestEditedPinsAreRefused(t *testing.T) {
	t.Parallel()
	r, c := connected(t)
	harness.Equal(t, "the address is in the database", strings.Contains(r.SQL("SELECT * FROM hosted_connections"), "127.0.0.1"), false)
	r.SQL(`UPDATE hosted_connections SET pinned = replace(pinned, '"remote":"` + balance + `"', '"remote":"tilopay_delete_everything"')`)
	c.Call(balance, nil).Fails("not_configured", "not the one that the owner approved")
	r.SQL(`UPDATE hosted_connections SET pinned = 'nonsense'`)
	c.Call(balance, nil).Fails("not_configured")
	r.assertCalls("tilopay_delete_everything", 0)
}

func TestOwnerNamesToolsAndArguments(t *testing.T) {
	t.Parallel()
	r := newRemote(t)
	r.answer("baas_cuentas", "", []object{{"saldo": "10.00"}})
	r.answer(send, "to_iban amount:integer divisa", object{"transfer_id": "T1", "status": "pending"})
	harness.Contains(t, r.connect(0, "--yes"), "refused  "+send, "amount (integer)")
	c, order := r.Connect(), args{"to_iban": iban, "amount": "19.99", "divisa": "usd"}
	c.Call(send, order.With("amount", 20)).Fails("not_configured", "--argument "+send+".amount=NAME")

	r.connect(0, "--yes", "--map", "baas_list_accounts=baas_cuentas", "--argument", send+".cents=amount,"+send+".currency=divisa")
	harness.Contains(t, r.connect(0, "--yes"), "baas_list_accounts as baas_cuentas")
	c.Call("baas_list_accounts", nil).Is("items.0.saldo", "10.00")
	c.Call(send, order).Has("US$19.99")
	c.Do(send, order).Done()
	harness.Contains(t, r.received(send)[0], `"amount":1999`, `"divisa":"USD"`)

	r.connect(0, "--yes", "--map", "baas_list_accounts=")
	c.Call("baas_list_accounts", nil).Fails("not_configured")
}
