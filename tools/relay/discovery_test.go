package relay_test

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"tilopay-mcp/internal/test/harness"
)

const resourcePage = "/.well-known/oauth-protected-resource"

func (a *authority) move(from, to string) {
	a.pages[to] = a.pages[from]
	delete(a.pages, from)
}

func TestEveryLayoutOfMetadataConnects(t *testing.T) {
	t.Parallel()
	for name, arrange := range map[string]func(*remote){
		"at the server's path": func(r *remote) {
			r.challenge = "Bearer"
			r.move("/metadata", resourcePage+"/mcp")
		},
		"only at the root": func(r *remote) {
			r.challenge = ""
			r.move("/metadata", resourcePage)
		},
		"the resource is the bare origin": func(r *remote) {
			r.resource = r.url
			r.pages["/metadata"]["resource"] = r.url
		},
		"after another scheme, and unquoted": func(r *remote) {
			r.challenge = `Basic realm="a, \"b\"", resource_metadata="no", bearer Resource_Metadata=` + r.url + `/metadata`
		},
		"OpenID, inserted": func(r *remote) { r.move(authorityPage, "/.well-known/openid-configuration/auth") },
		"OpenID, appended": func(r *remote) { r.move(authorityPage, "/auth/.well-known/openid-configuration") },
		"the server is its own issuer": func(r *remote) {
			r.challenge = "Bearer"
			r.pages[authorityPage]["issuer"] = r.url
			r.move(authorityPage, "/.well-known/oauth-authorization-server")
		},
		"the answer names its issuer": func(r *remote) { r.iss = r.url + "/auth" },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRemote(t)
			r.with(func() { arrange(r) })
			r.connect(0, "--yes")
			r.with(func() { clear(r.access) }) // The refresh must name the same resource.
			r.Run("call", balance).JSON().Is("iban", "CR****5601")
		})
	}
}

func TestAnUnsafeSignInIsRefused(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name, says string
		arrange    func(*remote)
	}{
		{"no PKCE", "PKCE", func(r *remote) { delete(r.pages[authorityPage], "code_challenge_methods_supported") }},
		{"no metadata", "publishes no metadata", func(r *remote) { delete(r.pages, authorityPage) }},
		{"another issuer", "another issuer", func(r *remote) { r.pages[authorityPage]["issuer"] = r.url + "/other" }},
		{"another resource", "another resource", func(r *remote) { r.pages["/metadata"]["resource"] = r.url + "/m" }},
		{"an answer from elsewhere", "does not come from", func(r *remote) { r.iss = r.url + "/auth/" }},
		{"an error from elsewhere", "does not come from", func(r *remote) { r.iss, r.denies = r.url, true }},
		{"a promised issuer is missing", "does not come from", func(r *remote) {
			r.pages[authorityPage]["authorization_response_iss_parameter_supported"] = true
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			r := newRemote(t)
			r.with(func() { test.arrange(r) })
			printed := r.connect(1, "--yes")
			harness.Contains(t, printed, "nothing was stored", test.says)
			harness.Equal(t, "the stranger's error is shown", strings.Contains(printed, "access_denied"), false)
			r.with(func() { harness.Equal(t, "tokens issued", r.issued, 0) })
		})
	}
}

func TestAClientRegisteredBeforehand(t *testing.T) {
	t.Parallel()
	r := newRemote(t)
	r.with(func() {
		delete(r.pages[authorityPage], "registration_endpoint")
		r.clients["given"] = anyPort
	})
	harness.Contains(t, r.connect(1, "--yes"), "--client-id")
	harness.Contains(t, r.connect(1, "--yes", "--client-secret"), "needs --client-id")
	r.connect(0, "--yes", "--client-id", "given")
	harness.Contains(t, r.connect(0, "--yes"), "client_id=given")
	r.Run("call", balance).JSON().Is("iban", "CR****5601")

	taken, err := net.Listen("tcp", "127.0.0.1:0")
	r.Check(err)
	defer taken.Close()
	port := fmt.Sprint(taken.Addr().(*net.TCPAddr).Port)
	harness.Contains(t, r.connect(1, "--yes", "--callback-port", port), "127.0.0.1:"+port)

	r.with(func() {
		moved := r.metadata()
		moved["issuer"] = r.url + "/new"
		r.pages["/.well-known/oauth-authorization-server/new"] = moved
		r.pages["/metadata"]["authorization_servers"] = []string{r.url + "/new"}
	})
	harness.Contains(t, r.connect(1, "--yes"), "has moved its sign-in")
	harness.Contains(t, r.connect(0, "--yes", "--client-id="), "client_id=client-")
}

func TestAScopeFoundLackingIsAskedForNextTime(t *testing.T) {
	t.Parallel()
	r := newRemote(t)
	r.with(func() { r.challenge, r.needs = r.challenge+`, scope="reports"`, "bank" })
	r.connect(0, "--yes")
	r.with(func() { harness.Equal(t, "scope", r.scope, "reports offline_access") })
	c := r.Connect()
	c.Do(send, payment("5")).Fails("not_configured", "permission", "bank", "connect")
	r.assertCalls(send, 0)

	r.connect(0, "--yes")
	r.with(func() { harness.Equal(t, "scope", r.scope, "reports bank offline_access") })
	c.Do(send, payment("5")).Done()
}
