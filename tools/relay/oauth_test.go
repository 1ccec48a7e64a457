package relay_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

type object = map[string]any

// authority is a strict OAuth server. It rotates refresh tokens, and ends the whole sign-in if one is used twice.
type authority struct {
	url string
	now func() time.Time

	mu sync.Mutex
	// secret, if set, makes clients confidential. padding lengthens tokens.
	secret, padding string
	down, denies    bool
	clients         map[string]string // redirect URI by id
	codes           map[string]url.Values
	access          map[string]time.Time
	refresh         map[string]bool // false once used
	issued          int
	refreshes       int
	scope           string

	// pages holds the metadata by path, and challenge is the header of a 401.
	pages               map[string]object
	challenge, resource string
	// iss, if set, goes with the browser's answer. needs is a scope that a transfer needs.
	iss, needs string
}

const (
	authorityPage = "/.well-known/oauth-authorization-server/auth"
	// anyPort registers a client for a loopback callback, whatever its port.
	anyPort = "http://127.0.0.1/callback"
)

func (a *authority) with(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
}

func (a *authority) revokeAll() {
	clear(a.access)
	clear(a.refresh)
}

func (a *authority) live() (tokens int) {
	a.with(func() {
		tokens = len(a.access)
		for _, unused := range a.refresh {
			if unused {
				tokens++
			}
		}
	})
	return tokens
}

// protect puts the authority's endpoints on mux, and server behind them at /mcp.
func (a *authority) protect(mux *http.ServeMux, server http.Handler) {
	a.clients, a.codes, a.access, a.refresh = map[string]string{}, map[string]url.Values{}, map[string]time.Time{}, map[string]bool{}
	a.challenge = `Bearer resource_metadata="` + a.url + `/metadata"`
	a.resource = a.url + "/mcp"
	a.pages = map[string]object{
		authorityPage: a.metadata(),
		"/metadata": {
			"resource": a.resource, "authorization_servers": []string{a.url + "/auth"}, "scopes_supported": []string{"merchant"},
		},
	}
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if a.admit(w, r) {
			server.ServeHTTP(w, r)
		}
	})
	for pattern, serve := range map[string]func(*http.Request) (int, object){
		"/": a.page, "POST /auth/register": a.register, "POST /auth/token": a.token, "POST /auth/revoke": a.revoke,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			a.with(func() {
				status, body := serve(r)
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(status)
				_ = json.NewEncoder(w).Encode(body)
			})
		})
	}
	mux.HandleFunc("GET /auth/authorize", a.authorize)
}

func (a *authority) admit(w http.ResponseWriter, r *http.Request) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch {
	case !a.now().Before(a.access[token]):
		w.Header().Set("WWW-Authenticate", a.challenge)
		w.WriteHeader(http.StatusUnauthorized)
	case r.Header.Get("Mcp-Name") == send && !strings.Contains(a.scope, a.needs):
		w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="`+a.needs+`"`)
		w.WriteHeader(http.StatusForbidden)
	default:
		return true
	}
	return false
}

func (a *authority) page(r *http.Request) (int, object) {
	if page, found := a.pages[r.URL.Path]; found {
		return http.StatusOK, page
	}
	return http.StatusNotFound, nil
}

func (a *authority) metadata() object {
	base := a.url + "/auth"
	return object{
		"issuer": base, "authorization_endpoint": base + "/authorize", "token_endpoint": base + "/token", "registration_endpoint": base + "/register",
		"revocation_endpoint": base + "/revoke", "response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"S256"},
		"scopes_supported": []string{"merchant", "offline_access"},
	}
}

func (a *authority) register(r *http.Request) (int, object) {
	var client oauthex.ClientRegistrationMetadata
	if json.NewDecoder(r.Body).Decode(&client) != nil || client.ApplicationType != "native" ||
		len(client.RedirectURIs) != 1 || !strings.HasPrefix(client.RedirectURIs[0], "http://127.0.0.1:") {
		return http.StatusBadRequest, object{"error": "invalid_redirect_uri"}
	}
	id := fmt.Sprint("client-", len(a.clients))
	a.clients[id] = client.RedirectURIs[0]
	if a.secret != "" {
		return http.StatusCreated, object{"client_id": id, "client_secret": a.secret, "token_endpoint_auth_method": "client_secret_basic"}
	}
	return http.StatusCreated, object{"client_id": id}
}

func (a *authority) authorize(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	asked := r.URL.Query()
	registered := a.clients[asked.Get("client_id")]
	returns := registered == asked.Get("redirect_uri") || registered == anyPort
	if !returns || asked.Get("code_challenge_method") != "S256" || asked.Get("resource") != a.resource {
		http.Error(w, "bad request", http.StatusBadRequest)
		return
	}
	answer := url.Values{"state": {asked.Get("state")}, "error": {"access_denied"}}
	if !a.denies {
		code := "MARKED-code-" + asked.Get("client_id")
		a.codes[code], a.scope, answer = asked, asked.Get("scope"), url.Values{"state": {asked.Get("state")}, "code": {code}}
	}
	if a.iss != "" {
		answer.Set("iss", a.iss)
	}
	http.Redirect(w, r, asked.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

func (a *authority) token(r *http.Request) (int, object) {
	client, secret, basic := r.BasicAuth()
	if !basic {
		client = r.FormValue("client_id")
	}
	verifier := sha256.Sum256([]byte(r.FormValue("code_verifier")))
	asked, old := a.codes[r.FormValue("code")], r.FormValue("refresh_token")
	delete(a.codes, r.FormValue("code"))
	switch {
	case a.down:
		return http.StatusServiceUnavailable, nil
	case a.clients[client] == "" || secret != a.secret:
		return http.StatusUnauthorized, object{"error": "invalid_client"}
	case r.FormValue("resource") != a.resource:
		return http.StatusBadRequest, object{"error": "invalid_target"}
	case a.refresh[old]:
		a.refresh[old] = false
		a.refreshes++
	case asked.Get("code_challenge") != base64.RawURLEncoding.EncodeToString(verifier[:]):
		a.revokeAll()
		return http.StatusBadRequest, object{"error": "invalid_grant"}
	}
	a.issued++
	access, refresh := fmt.Sprint("MARKED-access-", a.issued, a.padding), fmt.Sprint("MARKED-refresh-", a.issued, a.padding)
	a.access[access], a.refresh[refresh] = a.now().Add(time.Hour), true
	return http.StatusOK, object{"access_token": access, "refresh_token": refresh, "token_type": "Bearer", "expires_in": 3600}
}

func (a *authority) revoke(r *http.Request) (int, object) {
	delete(a.access, r.FormValue("token"))
	delete(a.refresh, r.FormValue("token"))
	return http.StatusOK, nil
}
