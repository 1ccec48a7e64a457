package installation

import (
	"context"
	"strings"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/mail"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/internal/tilopay/hosted"
	"tilopay-mcp/internal/tilopay/ledger"
)

// CredentialsEntry names the vault entry that holds a commerce's credentials.
func CredentialsEntry(commerce string) string { return "commerce/" + commerce }

// NewClient returns a client for credentials that need not be stored.
func (in *Installation) NewClient(credentials tilopay.Credentials) *tilopay.Client {
	return tilopay.New(credentials, in.Transport, &in.Secrets, in.Now)
}

// Tilopay returns the source of a commerce's client. The keyring is read once for each revision of the credentials.
func (s *Session) Tilopay(commerce operators.Commerce) tilopay.Source {
	return func(ctx context.Context) (*tilopay.Client, error) {
		if client, ok := s.clients.Load(commerce); ok {
			return client.(*tilopay.Client), nil
		}
		var credentials tilopay.Credentials
		found, err := s.Vault.GetJSON(ctx, CredentialsEntry(commerce.Name), &credentials)
		if err != nil {
			return nil, err
		}
		if !found || !commerce.Linked() {
			return nil, fault.New(fault.NotConfigured, "the commerce %s has no credentials. "+
				"The owner can add them with `tilopay-mcp login --commerce %[1]s`", commerce.Name)
		}
		created := s.NewClient(credentials)
		// The key says whose money it is. Several users may log in to use it.
		account := s.Vault.Keys.Digest("account", strings.ToLower(credentials.Address()), credentials.Key)
		created.Join(account, s.pacers.Of(account, 0))
		client, _ := s.clients.LoadOrStore(commerce, created)
		return client.(*tilopay.Client), nil
	}
}

// Account names a commerce's Tilopay account. Commerces with the same credentials have the same one.
func (s *Session) Account(ctx context.Context, commerce operators.Commerce) (string, error) {
	client, err := s.Tilopay(commerce)(ctx)
	if err != nil {
		return "", err
	}
	return client.Account(), nil
}

// Hosted returns a commerce's link to the hosted server. A nil resolver means the system's.
func (s *Session) Hosted(commerce string, dns hosted.Resolver) *hosted.Link {
	return &hosted.Link{
		Commerce:  commerce,
		DB:        s.DB,
		Keyring:   s.Vault,
		Dir:       s.Dir,
		Secrets:   &s.Secrets,
		Now:       s.Now,
		Pacers:    s.pacers,
		Transport: s.Transport,
		DNS:       dns,
	}
}

// StoreCredentials puts a commerce's credentials in the keyring. operators.Link then makes them count.
func (s *Session) StoreCredentials(ctx context.Context, commerce string, credentials tilopay.Credentials) error {
	// Another API user may be another merchant, whose bank the hosted connection is not.
	var old tilopay.Credentials
	if found, _ := s.Vault.GetJSON(ctx, CredentialsEntry(commerce), &old); found && old.User != credentials.User {
		if _, err := s.Hosted(commerce, nil).Forget(ctx); err != nil {
			return err
		}
	}
	return s.Vault.SetJSON(ctx, CredentialsEntry(commerce), credentials)
}

// RemoveCredentials takes a commerce's credentials out of the keyring, the hosted server's included.
// Its kept ledger goes with them. The program's own keys stay.
func (s *Session) RemoveCredentials(ctx context.Context, commerce string) error {
	if _, err := s.Hosted(commerce, nil).Forget(ctx); err != nil {
		return err
	}
	if err := s.Vault.Delete(ctx, CredentialsEntry(commerce)); err != nil {
		return err
	}
	return s.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error { return ledger.Forget(ctx, tx, commerce) })
}

// Destinations reads where codes go. It is never cached, so that a change bites at once.
func (s *Session) Destinations(ctx context.Context) (confirm.Destinations, error) {
	var destinations confirm.Destinations
	_, err := s.Vault.GetJSON(ctx, confirm.DestinationsEntry, &destinations)
	s.Secrets.Add(destinations.Secrets()...)
	return destinations, err
}

// StoreDestinations replaces where codes go.
func (s *Session) StoreDestinations(ctx context.Context, destinations confirm.Destinations) error {
	return s.Vault.SetJSON(ctx, confirm.DestinationsEntry, destinations)
}

// Mailer sends through the merchant's mail server, which it looks up for each message.
type Mailer struct {
	Session *Session
	// ToOwner sends every message to the owner's address.
	ToOwner bool
}

// Send implements mail.Sender.
func (m Mailer) Send(ctx context.Context, message mail.Message) error {
	if m.Session.Sandbox != nil {
		if m.ToOwner {
			message.To = "owner@example.com"
		}
		return m.Session.Sandbox.Outbox.Send(ctx, message)
	}
	destinations, err := m.Session.Destinations(ctx)
	if err != nil {
		return fault.From(err).With(fault.Unsent)
	}
	server, _ := destinations.MailServer() // It was checked before it was stored.
	if server == nil {
		return ErrNoMail
	}
	if m.ToOwner {
		message.To = destinations.OwnerEmail
	}
	return server.Send(ctx, message)
}

// ErrNoMail is the error for a message with no server to take it.
var ErrNoMail = fault.New(fault.NotConfigured,
	"no mail server is set. The owner can add one with `tilopay-mcp setup`").With(fault.Unsent)
