package admin

import (
	"cmp"
	"context"
	"fmt"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
)

// Secrets are what a login stores. Either half may be left out.
type Secrets struct {
	tilopay.Credentials
	confirm.Destinations
}

// Login stores credentials once Tilopay has accepted them, and any destinations given with them.
func (a Admin) Login(ctx context.Context, commerce string, given Secrets) error {
	hasDestinations := given.Destinations != confirm.Destinations{}
	hasCredentials := given.Credentials != tilopay.Credentials{} || !hasDestinations
	change := gate.Change{
		Action:   "login",
		Needs:    operators.AsAdmin,
		Commerce: commerce,
		Resource: tools.Resource{Kind: "commerce", ID: commerce},
	}
	if hasDestinations {
		change.Needs = operators.AsOwner // Whoever sets them gets the codes.
		change.Summary = func() string { return "destinations changed" }
	}
	if hasCredentials {
		if err := a.TryCredentials(ctx, given.Credentials); err != nil {
			return fmt.Errorf("nothing was stored: %w", err)
		}
		change.Apply = func(ctx context.Context, tx *database.Tx, _ operators.Operator) error {
			return operators.Link(ctx, tx, commerce)
		}
	}
	change.Keyring = func(ctx context.Context, session *installation.Session) (err error) {
		if hasDestinations {
			err = mergeDestinations(ctx, session, given.Destinations)
		}
		if err == nil && hasCredentials {
			err = session.StoreCredentials(ctx, commerce, given.Credentials)
		}
		return err
	}
	return a.Administer(ctx, change)
}

// TryCredentials asks Tilopay whether it accepts them, and stores nothing.
func (a Admin) TryCredentials(ctx context.Context, credentials tilopay.Credentials) error {
	if err := credentials.Check(); err != nil {
		return err
	}
	in, err := a.ready(ctx)
	if err != nil {
		return err
	}
	return in.NewClient(credentials).Try(ctx)
}

// mergeDestinations changes the fields that were given, and keeps the rest.
func mergeDestinations(ctx context.Context, session *installation.Session, given confirm.Destinations) error {
	session.Secrets.Add(given.Secrets()...)
	old, err := session.Destinations(ctx)
	if err != nil {
		return err
	}
	merged := confirm.Destinations{
		OwnerEmail: cmp.Or(given.OwnerEmail, old.OwnerEmail),
		SMTPURL:    cmp.Or(given.SMTPURL, old.SMTPURL),
		Codes:      cmp.Or(given.Codes, old.Codes),
		OwnerPhone: cmp.Or(given.OwnerPhone, old.OwnerPhone),
		Twilio:     cmp.Or(given.Twilio, old.Twilio), // Whole, so that a token never goes to another address.
	}
	if err := merged.Check(); err != nil {
		return fmt.Errorf("nothing was stored: %w", err)
	}
	return session.StoreDestinations(ctx, merged)
}
