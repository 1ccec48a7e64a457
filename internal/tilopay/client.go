// Package tilopay is the client of Tilopay's merchant REST API.
//
// A [Reader] can only reach read endpoints, and retries them. A [Writer] sends
// once, and its errors say through [fault.Fate] whether anything may have happened.
package tilopay

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/loopback"
	"tilopay-mcp/internal/base/redact"
)

// BaseURL serves test and production alike.
const BaseURL = "https://app.tilopay.com/api/v1"

// Credentials are a commerce's secrets, with the only address that they may be sent to.
type Credentials struct {
	User     string `json:"api_user"`
	Password string `json:"api_password"`
	Key      string `json:"api_key"`
	URL      string `json:"api_url,omitempty"`
}

// Check refuses credentials that are incomplete or would travel unencrypted.
func (c Credentials) Check() error {
	if c.User == "" || c.Password == "" || c.Key == "" {
		return errors.New("api_user, api_password and api_key are all required; Tilopay's panel shows them under Admin, Tilopay Checkout")
	}
	if _, err := loopback.SecureURL(cmp.Or(c.URL, BaseURL)); err != nil {
		return fmt.Errorf("api_url %w", err)
	}
	return nil
}

// Client holds one commerce's session.
type Client struct {
	credentials   Credentials
	reads, writes http.RoundTripper
	secrets       *redact.Secrets
	now           clock.Clock

	// loggingIn is a lock that a caller can stop waiting for.
	loggingIn *semaphore.Weighted
	session   atomic.Pointer[session]
}

// session stays in memory, since its token cannot be revoked.
type session struct {
	token   string
	expires time.Time
}

// New returns a client that adds its secrets to secrets. A nil transport means the network.
func New(credentials Credentials, transport http.RoundTripper, secrets *redact.Secrets, now clock.Clock) *Client {
	secrets.Add(credentials.User, credentials.Password, credentials.Key)
	client := &Client{credentials: credentials, reads: transport, writes: transport, secrets: secrets, now: now, loggingIn: semaphore.NewWeighted(1)}
	if transport == nil {
		reads := http.DefaultTransport.(*http.Transport).Clone()
		reads.MaxIdleConnsPerHost = 16
		// A write gets a connection of its own. One that the server had already
		// closed would leave its outcome in doubt for no reason.
		writes := reads.Clone()
		writes.DisableKeepAlives = true
		client.reads, client.writes = reads, writes
	}
	return client
}

// Try tests the credentials. Logging in does not check the key, so it also asks for an order that cannot exist.
func (c *Client) Try(ctx context.Context) error {
	reader := NewReader(func(context.Context) (*Client, error) { return c, nil }, time.UTC)
	_, err := reader.Consult(ctx, "tilopay-mcp-key-check")
	if err != nil && fault.From(err).Fate == fault.Refused {
		return fault.New(fault.NotConfigured, "Tilopay took the user and password but not the API key (%v). Copy the key again from its panel", err)
	}
	return err
}

// signIn returns the session, logging in if there is none.
func (c *Client) signIn(ctx context.Context) (*session, error) {
	if err := c.loggingIn.Acquire(ctx, 1); err != nil {
		return nil, c.failure(fault.ProviderError, "Tilopay did not answer (%v)", err)
	}
	defer c.loggingIn.Release(1)
	if open := c.session.Load(); open != nil && c.now().Before(open.expires) {
		return open, nil
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	body, _ := json.Marshal(map[string]string{"apiuser": c.credentials.User, "password": c.credentials.Password}) // Strings always encode.
	response, err := c.roundTrip(ctx, c.reads, "login", body, "")
	if err != nil {
		return nil, err
	}
	reply, err := c.decode("login", response)
	token := reply.Field("access_token")
	if token == "" {
		// Neither an outage nor too many requests says anything about the password.
		if err != nil && (fault.From(err).Fate == fault.InDoubt || reply.Status == http.StatusTooManyRequests) {
			return nil, err
		}
		return nil, fault.New(fault.NotConfigured, "Tilopay did not accept the API user and password (%s). Enter them again with `tilopay-mcp login`", reply.Message()).With(fault.Refused)
	}
	c.secrets.Add(token)
	seconds, err := strconv.Atoi(reply.Field("expires_in"))
	if err != nil {
		seconds = 3600
	}
	// Renewed early, since a write that meets an expired token is not sent again.
	opened := &session{token, c.now().Add(time.Duration(seconds) * time.Second * 9 / 10)}
	c.session.Store(opened)
	return opened, nil
}

// send makes one request with the session's token and the key added.
func (c *Client) send(ctx context.Context, endpoint Endpoint, request any) (*http.Response, error) {
	path, body, err := c.encode(endpoint, request)
	if err != nil {
		return nil, fault.From(err).With(fault.Unsent)
	}
	signedIn, err := c.signIn(ctx)
	if err != nil {
		return nil, fault.From(err).With(fault.Unsent)
	}
	transport := c.reads
	if endpoint.IsWrite() {
		transport = c.writes
	}
	response, err := c.roundTrip(ctx, transport, path, body, signedIn.token)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		c.session.CompareAndSwap(signedIn, nil)
	}
	return response, err
}

// encode puts a request's fields in the body or, for a GET, in the path.
func (c *Client) encode(endpoint Endpoint, request any) (path string, body []byte, err error) {
	given, err := jsontree.From(request)
	if err != nil {
		return "", nil, err
	}
	fields := &jsontree.Node{Kind: jsontree.Object}
	fields.Merge(given)
	fields.Set("key", jsontree.NewString(c.credentials.Key))
	if endpoint.Name() == endpoint.Path {
		return endpoint.Path, fields.Bytes(), nil
	}
	segments := strings.Split(endpoint.Path, "/")
	for i, segment := range segments[1:] {
		name := strings.Trim(segment, "{}")
		value := fields.Get(name).Scalar()
		if name != "key" && (value == "" || strings.Trim(value, "0123456789") != "") {
			return "", nil, fault.New(fault.InvalidArguments, "%s needs %s, a whole number", endpoint.Name(), name)
		}
		segments[i+1] = url.PathEscape(value)
	}
	return strings.Join(segments, "/"), nil, nil
}

// roundTrip uses the transport directly: it follows no redirects, and its errors do not quote the URL, which can hold the key.
func (c *Client) roundTrip(ctx context.Context, transport http.RoundTripper, path string, body []byte, token string) (*http.Response, error) {
	var dialing, connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { dialing.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	address := strings.TrimSuffix(cmp.Or(c.credentials.URL, BaseURL), "/") + "/" + path
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, fault.New(fault.NotConfigured, "api_url is not a web address; run `tilopay-mcp login`").With(fault.Unsent)
	}
	request.GetBody = nil // With no way to rewind the body, net/http cannot resend it.
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "bearer "+token)
	}
	response, err := transport.RoundTrip(request)
	switch {
	case err == nil:
		response.Body = http.MaxBytesReader(nil, response.Body, MaxResponse)
		return response, nil
	case dialing.Load() && !connected.Load():
		return nil, c.failure(fault.ProviderError, "Tilopay could not be reached (%v). Check the connection and try again", err).With(fault.Unsent)
	}
	return nil, c.failure(fault.ProviderError, "Tilopay did not answer (%v)", err)
}

// MaxResponse is the most that one response may hold.
const MaxResponse = 64 << 20

// decode reads a whole response. An HTTP error comes with whatever reply could be read.
func (c *Client) decode(name string, response *http.Response) (Reply, error) {
	defer response.Body.Close()
	reply := Reply{Status: response.StatusCode, name: name, secrets: c.secrets}
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return reply, c.unreadable(name, err)
	}
	reply.Body, err = jsontree.Parse(data)
	switch status := response.StatusCode; {
	case status/100 == 2 && err != nil:
		return reply, c.unreadable(name, errors.New("it is not JSON"))
	case status/100 == 2:
		return reply, nil
	case err == nil && isRefusal(status):
		return reply, reply.Refusal()
	}
	return reply, c.failure(fault.ProviderError, "Tilopay answered %s with HTTP %d (%s)", name, response.StatusCode, reply.Message())
}

func (c *Client) unreadable(name string, cause error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](cause); tooLarge {
		return c.failure(fault.UnexpectedResponse, "Tilopay's answer to %s is over the limit of 64 MiB; ask for less", name)
	}
	return c.failure(fault.ProviderError, "Tilopay's answer to %s could not be read (%v)", name, cause)
}

func (c *Client) failure(code fault.Code, format string, args ...any) *fault.Error {
	return &fault.Error{Code: code, Message: c.secrets.Scrub(fmt.Sprintf(format, args...))}
}
