// Package hosted is the client of Tilopay's hosted MCP server, which has the
// settlements, coupons and bank that the REST API lacks.
//
// A connection has two halves. The [Grant], in the keyring, holds the tokens and
// every address that they may be sent to. The [Pinned] tools are in the database,
// and the grant holds their hash, so that editing a file changes nothing that is sent.
//
// A [Reader] reaches only tools that read. A [Writer] sends once, and its errors
// say through [fault.Fate] whether anything may have happened. Whatever the server says is untrusted.
package hosted

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/secrets"
	"tilopay-mcp/internal/tilopay/pace"
)

// DefaultURL is Tilopay's hosted server.
const DefaultURL = "https://mcp.tilopay.com/mcp"

// Link is one commerce's connection, whether or not it has been made.
type Link struct {
	Commerce string
	DB       *database.DB
	Keyring  secrets.Keyring
	Dir      home.Dir
	Secrets  *redact.Secrets
	Now      clock.Clock
	Pacers   *pace.Pacers
	// Transport and DNS are nil for the network's own.
	Transport http.RoundTripper
	DNS       Resolver
}

// Load returns a commerce's pinned tools, or nil if it is not connected. It does not
// use the keyring, so the result is unauthenticated: fit to show, not to act on.
func Load(ctx context.Context, db database.Reader, commerce string) (*Pinned, error) {
	var text string
	if found, err := db.Get(ctx, &text, "SELECT pinned FROM hosted_connections WHERE commerce = ?", commerce); !found {
		return nil, err
	}
	pinned := &Pinned{hash: hash([]byte(text))}
	if json.Unmarshal([]byte(text), pinned) != nil {
		return &Pinned{}, nil // With no hash, it fails authentication.
	}
	return pinned, nil
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func reconnect(commerce, format string, args ...any) *fault.Error {
	err := fault.New(fault.NotConfigured, format, args...)
	err.Message += ". The owner should run `tilopay-mcp connect --commerce " + commerce + "` in a terminal"
	return err.With(fault.Unsent)
}

func (l *Link) notConnected() error {
	return reconnect(l.Commerce, "the commerce %s is not connected to Tilopay's hosted server", l.Commerce)
}

// locked runs use while no other process reads or changes the connection.
func (l *Link) locked(ctx context.Context, use func() error) error {
	release, err := l.Dir.Lock(ctx, "hosted-"+l.Commerce)
	if err != nil {
		return err
	}
	defer release()
	return use()
}

// Stored returns both halves of the connection, having checked that they belong together.
func (l *Link) Stored(ctx context.Context) (grant Grant, pinned *Pinned, err error) {
	err = l.locked(ctx, func() (err error) {
		grant, pinned, err = l.stored(ctx)
		return err
	})
	return grant, pinned, err
}

func (l *Link) stored(ctx context.Context) (Grant, *Pinned, error) {
	pinned, err := Load(ctx, l.DB, l.Commerce)
	if err != nil {
		return Grant{}, nil, err
	}
	if pinned == nil {
		return Grant{}, nil, l.notConnected()
	}
	grant, err := l.readGrant(ctx)
	switch {
	case err != nil:
		return Grant{}, nil, err
	case grant.URL == "":
		return Grant{}, nil, l.notConnected()
	case grant.Pinned != pinned.hash:
		return Grant{}, nil, reconnect(l.Commerce,
			"the record of the hosted server's tools is not the one that the owner approved")
	}
	return grant, pinned, nil
}

// Save makes a connection this commerce's, and returns the grant that it replaces, if any.
func (l *Link) Save(ctx context.Context, grant Grant, pinned *Pinned) (old Grant, err error) {
	text, err := json.Marshal(pinned)
	if err != nil {
		return old, err
	}
	grant.Pinned = hash(text)
	err = l.locked(ctx, func() error {
		old, _ = l.readGrant(ctx) // A damaged grant must not keep a new one out.
		if err := l.writeGrant(ctx, grant); err != nil {
			return err
		}
		return l.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
			return tx.Exec(ctx, "INSERT OR REPLACE INTO hosted_connections VALUES (?, ?)", l.Commerce, string(text))
		})
	})
	return old, err
}

// Forget removes the connection from this machine, and returns its grant, if it had one.
func (l *Link) Forget(ctx context.Context) (old Grant, err error) {
	err = l.locked(ctx, func() error {
		old, _ = l.readGrant(ctx) // A damaged grant is removed all the same.
		if err := l.deleteGrant(ctx); err != nil {
			return err
		}
		return l.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
			return tx.Exec(ctx, "DELETE FROM hosted_connections WHERE commerce = ?", l.Commerce)
		})
	})
	return old, err
}
