package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"unicode"

	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/secrets"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/all"
)

// app is one run of the program: its flags, and the gate that they configure.
type app struct {
	Host
	sandbox, json, verbose, readOnly bool
	operator                         string
	toolsets                         []string
	// dir overrides the user's home folder.
	dir home.Dir

	opened *gate.Gate
	// world is the pretend Tilopay, under --sandbox.
	world *sandbox.World
}

// gate builds the gate on first use. That reads the catalog and touches nothing else.
func (a *app) gate() (*gate.Gate, error) {
	if a.opened != nil {
		return a.opened, nil
	}
	registry, err := tools.Load(a.Catalog, all.Toolsets())
	if err != nil {
		return nil, err
	}
	if err := checkToolsets(registry, a.toolsets); err != nil {
		return nil, err
	}
	if a.dir == "" {
		if a.dir, err = home.Find(); err != nil {
			return nil, err
		}
	}
	in := &installation.Installation{Dir: a.dir, Keyring: a.Keyring, Now: a.Now, Transport: a.Transport}
	if a.sandbox {
		in.Dir = a.dir.Sandbox()
		a.world = &sandbox.World{Dir: string(in.Dir), Now: a.Now}
		in.Keyring, in.Transport = secrets.Folder(in.Dir.Path("keys")), a.world
		a.DNS = cmp.Or[tools.Resolver](a.DNS, sandbox.Resolver{})
		in.Sandbox = &installation.Sandbox{Outbox: a.world, Prepare: func(ctx context.Context, session *installation.Session) error {
			return prepareSandbox(ctx, session, registry)
		}}
	}
	level := slog.LevelError
	if a.verbose {
		level = slog.LevelInfo
	}
	a.opened = gate.New(gate.Config{
		Registry: registry, Installation: in, ReadOnly: a.readOnly, Toolsets: a.toolsets, Dialog: a.Dialog, DNS: a.DNS, Reach: a.Reach,
		Logger: slog.New(slog.NewTextHandler(a.Stderr, &slog.HandlerOptions{Level: level})),
	})
	return a.opened, nil
}

func checkToolsets(registry *tools.Registry, chosen []string) error {
	known := registry.ToolsetNames()
	for _, name := range chosen {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no toolset %s; choose among %s", lang.Quote(name), strings.Join(known, ", "))
		}
	}
	return nil
}

// session opens an installation that has been set up.
func (a *app) session(ctx context.Context) (*gate.Gate, *installation.Session, error) {
	g, err := a.gate()
	if err != nil {
		return nil, nil, err
	}
	session, err := g.Installation.Open(ctx)
	return g, session, err
}

// database opens the records without the keyring, for commands that only look. It returns nil if there are none yet.
func (a *app) database(ctx context.Context) (database.Reader, error) {
	g, err := a.gate()
	if err != nil {
		return nil, err
	}
	if a.sandbox {
		if _, err := g.Installation.Open(ctx); err != nil {
			return nil, err
		}
	}
	db, err := g.Installation.Database(ctx)
	if db == nil {
		return nil, err
	}
	return db, nil
}

// records is database for a command that has nothing to show without one.
func (a *app) records(ctx context.Context) (database.Reader, error) {
	db, err := a.database(ctx)
	if db == nil && err == nil {
		err = installation.ErrNotSetUp
	}
	return db, err
}

// administer makes a change as the operator named on the command line.
func (a *app) administer(ctx context.Context, change gate.Change) error {
	g, err := a.gate()
	if err != nil {
		return err
	}
	change.Operator = a.operator
	return g.Administer(ctx, change)
}

func (a *app) close(ctx context.Context) error {
	if a.opened == nil {
		return nil
	}
	return a.opened.Close(ctx)
}

// safe makes text fit for a terminal: no secrets, and no escape sequences.
func (a *app) safe(text string) string {
	if a.opened != nil {
		text = a.opened.Installation.Secrets.Scrub(text)
	}
	return strings.Map(func(r rune) rune {
		if r != '\n' && !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text)
}
