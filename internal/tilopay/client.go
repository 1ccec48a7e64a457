// Package tilopay is the client of Tilopay's merchant REST API.
//
// A [Reader] can only reach read endpoints, and retries them. A [Writer] sends
// once, and its errors say through [fault.Fate] whether anything may have happened.
// Each request waits for its turn with the account's [pace.Pacer].
package tilopay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"tilopay-mcp/internal/base/addr"
	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/tilopay/pace"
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
		return errors.New("api_user, api_password and api_key are all required; " +
			"Tilopay's panel shows them under Admin, Tilopay Checkout")
	}
	if _, err := addr.SecureURL(cmp.Or(c.URL, BaseURL)); err != nil {
		return fmt.Errorf("api_url %w", err)
	}
	return nil
}

// Address is where the credentials are sent.
func (c Credentials) Address() string { return strings.TrimSuffix(cmp.Or(c.URL, BaseURL), "/") }

// Client holds one commerce's session.
type Client struct {
	credentials   Credentials
	reads, writes http.RoundTripper
	secrets       *redact.Secrets
	now           clock.Clock
	account       string
	pacer         *pace.Pacer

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
	client := &Client{
		credentials: credentials,
		reads:       transport,
		writes:      transport,
		secrets:     secrets,
		now:         now,
		pacer:       pace.New(now),
		loggingIn:   semaphore.NewWeighted(1),
	}
	if transport == nil {
		reads := http.DefaultTransport.(*http.Transport).Clone()
		reads.MaxIdleConnsPerHost = 16
		// A write gets a connection of its own. One that the server had already
		// closed would leave its outcome in doubt for no reason.
		writes := reads.Clone()
		writes.DisableKeepAlives = true
		client.reads = reads
		client.writes = writes
	}
	return client
}

// Join makes a new client one of an account's, which share a pacer.
func (c *Client) Join(account string, pacer *pace.Pacer) {
	c.account = account
	c.pacer = pacer
}

// Account returns the name that the client was given by Join.
func (c *Client) Account() string { return c.account }

// Try tests the credentials. Logging in does not check the key, so it also asks for an order that cannot exist.
func (c *Client) Try(ctx context.Context) error {
	ctx, cancel := clock.WithTimeout(ctx, 90*time.Second) // Someone is waiting at the terminal.
	defer cancel()
	reader := NewReader(func(context.Context) (*Client, error) { return c, nil }, time.UTC)
	_, err := reader.Consult(ctx, "tilopay-mcp-key-check")
	if err != nil && fault.From(err).Fate == fault.Refused {
		return fault.New(fault.NotConfigured, "Tilopay took the user and password but not the API key (%v). "+
			"Copy the key again from its panel", err)
	}
	return err
}

// signIn returns the session, logging in if there is none.
func (c *Client) signIn(ctx context.Context, patience time.Duration) (*session, error) {
	if open := c.openSession(); open != nil {
		return open, nil
	}
	if err := c.loggingIn.Acquire(ctx, 1); err != nil {
		return nil, c.failure(fault.ProviderError, "Tilopay did not answer (%v)", err)
	}
	defer c.loggingIn.Release(1)
	if open := c.openSession(); open != nil {
		return open, nil
	}
	// Everyone waits behind this login, whoever needed it first.
	opened, err := c.logIn(pace.With(ctx, pace.Person), patience)
	if err != nil {
		return nil, err
	}
	c.session.Store(opened)
	return opened, nil
}

func (c *Client) openSession() *session {
	if open := c.session.Load(); open != nil && c.now().Before(open.expires) {
		return open
	}
	return nil
}

func (c *Client) logIn(ctx context.Context, patience time.Duration) (*session, error) {
	fields := map[string]string{"apiuser": c.credentials.User, "password": c.credentials.Password}
	body, _ := json.Marshal(fields) // Strings always encode.
	var reply Reply
	login := call{path: "login", body: body, patience: patience}
	err := c.exchange(ctx, login, func(response *http.Response) (err error) {
		reply, err = c.decode("login", response)
		return err
	})
	token := reply.Field("access_token")
	if token == "" {
		// Neither an outage nor too many requests says anything about the password.
		if err != nil && fault.From(err).Fate != fault.Refused {
			return nil, err
		}
		return nil, fault.New(fault.NotConfigured, "Tilopay did not accept the API user and password (%s). "+
			"Enter them again with `tilopay-mcp login`", reply.Message()).With(fault.Refused)
	}
	c.secrets.Add(token)
	seconds, err := strconv.Atoi(reply.Field("expires_in"))
	if err != nil {
		seconds = 3600
	}
	// Renewed early, since a write that meets an expired token is not sent again.
	return &session{token, c.now().Add(time.Duration(seconds) * time.Second * 9 / 10)}, nil
}

// send makes one request with the session's token and the key added, and hands its response to consume.
func (c *Client) send(ctx context.Context, endpoint Endpoint, request any, consume func(*http.Response) error) error {
	path, body, err := c.encode(endpoint, request)
	if err != nil {
		return fault.From(err).With(fault.Unsent)
	}
	out := call{path: path, body: body, write: endpoint.IsWrite()}
	if out.write {
		out.patience = pace.Patience
	}
	signedIn, err := c.signIn(ctx, out.patience)
	if err != nil {
		return fault.From(err).With(fault.Unsent)
	}
	out.token = signedIn.token
	return c.exchange(ctx, out, func(response *http.Response) error {
		if response.StatusCode == http.StatusUnauthorized {
			c.session.CompareAndSwap(signedIn, nil)
		}
		return consume(response)
	})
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
