// Package admin reads and changes an installation for the person at the terminal.
// It holds what the commands and the setup share.
package admin

import (
	"context"

	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
)

// Admin acts on one installation, as one operator.
type Admin struct {
	Operator string
	// Open returns the installation's gate, the same one each time.
	Open func() (*gate.Gate, error)
}

// Session opens an installation that has been set up.
func (a Admin) Session(ctx context.Context) (*gate.Gate, *installation.Session, error) {
	g, err := a.Open()
	if err != nil {
		return nil, nil, err
	}
	session, err := g.Installation.Open(ctx)
	return g, session, err
}

// ready returns the installation. A sandbox is created first, since it needs no setup.
func (a Admin) ready(ctx context.Context) (*installation.Installation, error) {
	g, err := a.Open()
	if err != nil {
		return nil, err
	}
	if g.Installation.Sandbox != nil {
		_, err = g.Installation.Open(ctx)
	}
	return g.Installation, err
}

// Database opens the records without the keyring, for commands that only look. It returns nil if there are none yet.
func (a Admin) Database(ctx context.Context) (database.Reader, error) {
	in, err := a.ready(ctx)
	if err != nil {
		return nil, err
	}
	db, err := in.Database(ctx)
	if db == nil {
		return nil, err
	}
	return db, nil
}

// Records is Database for a command that has nothing to show without one.
func (a Admin) Records(ctx context.Context) (database.Reader, error) {
	db, err := a.Database(ctx)
	if db == nil && err == nil {
		err = installation.ErrNotSetUp
	}
	return db, err
}

// Administer makes a change, through the gate.
func (a Admin) Administer(ctx context.Context, change gate.Change) error {
	g, err := a.Open()
	if err != nil {
		return err
	}
	change.Operator = a.Operator
	return g.Administer(ctx, change)
}

// Commerces lists the commerces, the default one first. Before the first login there are none.
func (a Admin) Commerces(ctx context.Context) ([]operators.Commerce, error) {
	db, err := a.Database(ctx)
	if db == nil {
		return nil, err
	}
	return operators.Commerces(ctx, db)
}

// CommerceOrDefault returns name or, if that is empty, the installation's default commerce.
func (a Admin) CommerceOrDefault(ctx context.Context, name string) (string, error) {
	if name != "" {
		return name, operators.CheckName(name)
	}
	commerces, err := a.Commerces(ctx)
	if len(commerces) == 0 {
		return operators.DefaultCommerce, err
	}
	return commerces[0].Name, nil
}
