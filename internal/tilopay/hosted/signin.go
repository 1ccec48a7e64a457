package hosted

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
)

const (
	clientName = "tilopay-mcp"
	// signInTime is how long the owner has in the browser.
	signInTime = 10 * time.Minute
)

// SignIn takes the owner through MCP's OAuth flow: discovery, dynamic registration, and a code
// with PKCE that comes back to a loopback port. visit gets the page to open. Nothing is stored.
func (l *Link) SignIn(ctx context.Context, server string, visit func(page string)) (Grant, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return Grant{}, fmt.Errorf("no port on this machine can take the browser's answer: %w", err)
	}
	defer listener.Close()
	guard, tokens := l.guard(server), transport.NewMemoryTokenStore()
	flow, metadata, err := discover(ctx, guard, server, transport.OAuthConfig{
		RedirectURI: "http://" + listener.Addr().String() + "/callback", PKCEEnabled: true, TokenStore: tokens, HTTPClient: guard.client(tokenTimeout),
	})
	if err != nil {
		return Grant{}, fmt.Errorf("the server's way to sign in could not be found: %w", err)
	}
	if err := flow.RegisterClient(ctx, clientName); err != nil {
		return Grant{}, fmt.Errorf("the server did not register this program: %w", err)
	}
	l.Secrets.Add(flow.GetClientSecret())
	state, verifier := rand.Text(), rand.Text()+rand.Text()
	page, err := flow.GetAuthorizationURL(ctx, state, transport.GenerateCodeChallenge(verifier))
	if err != nil {
		return Grant{}, err
	}
	answer, err := awaitBrowser(ctx, listener, state, func() { visit(page) })
	if err != nil {
		return Grant{}, err
	}
	if err := flow.ProcessAuthorizationCallback(ctx, answer, verifier); err != nil {
		return Grant{}, fmt.Errorf("the sign-in did not succeed: %w", err)
	}
	token, err := tokens.GetToken(ctx)
	if err != nil || token.AccessToken == "" {
		return Grant{}, errors.New("the sign-in gave no access token")
	}
	_, query, _ := strings.Cut(page, "?")
	asked, _ := url.ParseQuery(query) // The library has just encoded it.
	grant := Grant{
		URL: server, TokenURL: metadata.TokenEndpoint, RevocationURL: metadata.RevocationEndpoint, Resource: asked.Get("resource"),
		ClientID: flow.GetClientID(),
	}
	if method := authMethod(flow, metadata); method != "none" {
		grant.ClientSecret, grant.BasicAuth = flow.GetClientSecret(), method == "client_secret_basic"
	}
	return l.withTokens(grant, token.AccessToken, token.RefreshToken, token.ExpiresIn), nil
}

// authMethod is the way in which mcp-go has just authenticated the client.
func authMethod(flow *transport.OAuthHandler, metadata *transport.AuthServerMetadata) string {
	method, supported := "client_secret_post", metadata.TokenEndpointAuthMethodsSupported
	switch {
	case flow.GetClientSecret() == "":
		return "none"
	case slices.Contains(supported, "client_secret_basic") && !slices.Contains(supported, method):
		method = "client_secret_basic"
	}
	return cmp.Or(flow.GetTokenEndpointAuthMethod(), method)
}

// discover finds the authorization server, starting from the challenge that a request with no token gets.
func discover(ctx context.Context, guard *guard, server string, config transport.OAuthConfig) (*transport.OAuthHandler, *transport.AuthServerMetadata, error) {
	probe, err := http.NewRequestWithContext(ctx, http.MethodPost, server, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	if err != nil {
		return nil, nil, err
	}
	probe.Header.Set("Content-Type", "application/json")
	probe.Header.Set("Accept", "application/json, text/event-stream")
	challenge, err := config.HTTPClient.Do(probe)
	if err != nil {
		return nil, nil, err
	}
	challenge.Body.Close()
	start := func() (*transport.OAuthHandler, *transport.AuthServerMetadata, error) {
		flow := transport.NewOAuthHandler(config)
		base, _, _ := strings.Cut(server, "?")
		flow.SetBaseURL(base)
		flow.HandleUnauthorizedResponse(challenge)
		metadata, err := flow.GetServerMetadata(ctx)
		return flow, metadata, err
	}
	config.Scopes = scopes(ctx, config.HTTPClient, probe.URL, challenge)
	flow, metadata, err := start()
	// Some servers give a refresh token only for this scope. Alone, it would replace their default ones.
	const offline = "offline_access"
	if err == nil && len(config.Scopes) > 0 && !slices.Contains(config.Scopes, offline) && slices.Contains(metadata.ScopesSupported, offline) {
		config.Scopes = append(config.Scopes, offline)
		flow, metadata, err = start()
	}
	if err != nil {
		return nil, nil, err
	}
	if methods := metadata.CodeChallengeMethodsSupported; len(methods) > 0 && !slices.Contains(methods, "S256") {
		return nil, nil, errors.New("it does not support PKCE with S256")
	}
	// The browser does not pass through the guard.
	return flow, metadata, errors.Join(guard.check(ctx, metadata.AuthorizationEndpoint), guard.check(ctx, metadata.TokenEndpoint))
}

// scopes are those that the challenge asks for, or else all that the resource's metadata lists.
func scopes(ctx context.Context, client *http.Client, server *url.URL, challenge *http.Response) (all []string) {
	parameter := func(name string) string {
		match := regexp.MustCompile(`\b` + name + `="([^"]*)"`).FindStringSubmatch(strings.Join(challenge.Header.Values("WWW-Authenticate"), ","))
		return append(match, "", "")[1]
	}
	if asked := parameter("scope"); asked != "" {
		return strings.Fields(asked)
	}
	address := cmp.Or(parameter("resource_metadata"), server.Scheme+"://"+server.Host+"/.well-known/oauth-protected-resource"+server.Path)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil
	}
	_, metadata, _ := fetchJSON(client, request) // With no scopes, the server applies its defaults.
	if listed := metadata.Get("scopes_supported"); listed != nil {
		for _, scope := range listed.Children {
			all = append(all, scope.Text)
		}
	}
	return all
}

// awaitBrowser returns the query of the first callback that carries this sign-in's state.
func awaitBrowser(ctx context.Context, listener net.Listener, state string, begin func()) (url.Values, error) {
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: tokenTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/callback" || r.URL.Query().Get("state") != state {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprintln(w, "You can close this page and go back to the terminal.\nPuede cerrar esta página y volver a la terminal.")
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go server.Serve(listener) //nolint:errcheck // It ends when it is shut down.
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(ctx) // It only lets the page finish loading.
	}()
	begin()
	select {
	case answer := <-answers:
		return answer, nil
	case <-time.After(signInTime):
		return nil, errors.New("the browser did not come back in 10 minutes")
	case <-ctx.Done():
		return nil, errors.New("stopped before the browser came back")
	}
}
