package hosted

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Discovery follows MCP's authorization specification of 2026-07-28. It is written out here because
// the SDKs refuse a resource that is the bare origin, and guess endpoints that no metadata names.

// protectedResource is the server's metadata (RFC 9728).
type protectedResource struct {
	Resource string   `json:"resource"`
	Issuers  []string `json:"authorization_servers"`
	Scopes   []string `json:"scopes_supported"`
}

// authority is an authorization server's metadata (RFC 8414, or OpenID Connect Discovery).
type authority struct {
	Issuer          string   `json:"issuer"`
	AuthorizeURL    string   `json:"authorization_endpoint"`
	TokenURL        string   `json:"token_endpoint"`
	RegistrationURL string   `json:"registration_endpoint"`
	RevocationURL   string   `json:"revocation_endpoint"`
	Scopes          []string `json:"scopes_supported"`
	AuthMethods     []string `json:"token_endpoint_auth_methods_supported"`
	PKCEMethods     []string `json:"code_challenge_methods_supported"`
	// NamesItself promises an iss parameter in each answer (RFC 9207).
	NamesItself bool `json:"authorization_response_iss_parameter_supported"`
}

// discover finds out what to ask for and whom, starting from the challenge that a request with no token gets.
func discover(ctx context.Context, guard *guard, server *url.URL) (protectedResource, authority, error) {
	client := guard.client(tokenTimeout)
	challenge, err := probe(ctx, client, server)
	if err != nil {
		return protectedResource{}, authority{}, err
	}
	resource, err := findResource(ctx, client, server, challenge["resource_metadata"])
	if err != nil {
		return resource, authority{}, err
	}
	if asked := strings.Fields(challenge["scope"]); len(asked) > 0 {
		resource.Scopes = asked
	}
	issuer, err := findAuthority(ctx, client, resource.Issuers[0])
	if err != nil {
		return resource, issuer, err
	}
	if !slices.Contains(issuer.PKCEMethods, "S256") {
		return resource, issuer, errors.New("it does not list PKCE with S256, without which a sign-in can be stolen")
	}
	// The browser does not pass through the guard, and the owner should not sign in for nothing.
	err = errors.Join(guard.check(ctx, issuer.AuthorizeURL), guard.check(ctx, issuer.TokenURL))
	return resource, issuer, err
}

func probe(ctx context.Context, client *http.Client, server *url.URL) (challenge map[string]string, err error) {
	ping := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, server.String(), ping)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	response.Body.Close()
	return bearerChallenge(response.Header), nil
}

// bearerChallenge returns the parameters of WWW-Authenticate's Bearer scheme (RFC 9110, section 11.6.1).
func bearerChallenge(header http.Header) map[string]string {
	// Each match is a parameter or, with no equals sign, the name of a scheme.
	part := regexp.MustCompile(`([\w-]+)(\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?`)
	escape := regexp.MustCompile(`\\(.)`)
	parameters := map[string]string{}
	scheme := ""
	for _, match := range part.FindAllStringSubmatch(strings.Join(header.Values("WWW-Authenticate"), ","), -1) {
		name := strings.ToLower(match[1])
		assignment := match[2]
		quoted := match[3]
		bare := match[4]
		switch {
		case assignment == "":
			scheme = name
		case scheme == "bearer":
			parameters[name] = cmp.Or(escape.ReplaceAllString(quoted, "$1"), bare)
		}
	}
	return parameters
}

// findResource reads the metadata that the challenge names, or else that at the server's path or at its root.
func findResource(ctx context.Context, client *http.Client, server *url.URL, named string) (protectedResource, error) {
	const wellKnown = "/.well-known/oauth-protected-resource"
	origin, path := splitURL(server)
	places := []string{origin + wellKnown + path, origin + wellKnown}
	if named != "" {
		places = slices.Insert(places, 0, named)
	}
	var resource protectedResource
	found, err := firstDocument(ctx, client, places, &resource)
	switch {
	case err != nil:
		return resource, err
	case !found: // A server of the 2025-03-26 revision is its own authorization server.
		return protectedResource{Resource: origin + path, Issuers: []string{origin}}, nil
	case !covers(resource.Resource, server):
		return resource, fmt.Errorf("its metadata is that of another resource, %q", resource.Resource)
	case len(resource.Issuers) == 0:
		return resource, errors.New("its metadata names no authorization server")
	}
	return resource, nil
}

// covers reports whether a resource is the server, its origin or a path between them.
// A token for any other resource could be used there by the server that we hand it to.
func covers(resource string, server *url.URL) bool {
	parsed, err := url.Parse(resource)
	if err != nil || parsed.Fragment != "" {
		return false
	}
	origin, path := splitURL(parsed)
	serverOrigin, serverPath := splitURL(server)
	return origin == serverOrigin && strings.HasPrefix(serverPath+"/", path+"/")
}

func findAuthority(ctx context.Context, client *http.Client, issuer string) (authority, error) {
	var metadata authority
	parsed, err := url.Parse(issuer)
	if err != nil {
		return metadata, err
	}
	origin, path := splitURL(parsed)
	found, err := firstDocument(ctx, client, []string{
		origin + "/.well-known/oauth-authorization-server" + path,
		origin + "/.well-known/openid-configuration" + path,
		origin + path + "/.well-known/openid-configuration",
	}, &metadata)
	switch {
	case err != nil:
		return metadata, err
	case !found:
		return metadata, fmt.Errorf("the authorization server %q publishes no metadata", issuer)
	// With a final slash or without, an issuer has the same well-known address.
	case strings.TrimSuffix(metadata.Issuer, "/") != strings.TrimSuffix(issuer, "/"):
		return metadata, fmt.Errorf("the metadata of %q is that of another issuer, %q", issuer, metadata.Issuer)
	}
	return metadata, nil
}

// splitURL returns an address's origin in lower case, and its path with no final slash.
func splitURL(address *url.URL) (origin, path string) {
	origin = strings.ToLower(address.Scheme + "://" + address.Host)
	if address.Scheme == "https" {
		origin = strings.TrimSuffix(origin, ":443")
	}
	return origin, strings.TrimSuffix(address.EscapedPath(), "/")
}

// firstDocument decodes the first of the places that holds JSON. Many sites answer any path with a page.
func firstDocument(ctx context.Context, client *http.Client, places []string, document any) (found bool, err error) {
	for _, place := range slices.Compact(places) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, place, nil)
		if err != nil {
			return false, err
		}
		status, body, err := fetchJSON(client, request)
		switch {
		case err != nil:
			return false, err
		case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests:
			return false, fmt.Errorf("%s answered HTTP %d; try again in a moment", place, status)
		case status == http.StatusOK && body != nil:
			return true, json.Unmarshal(body.Bytes(), document)
		}
	}
	return false, nil
}
