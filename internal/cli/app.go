package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"strings"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/shell"
	"tilopay-mcp/internal/cli/admin"
	"tilopay-mcp/internal/cli/aiclient"
	"tilopay-mcp/internal/cli/console"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/state/secrets"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/all"
)

// app is one run of the program: its flags, and the gate that they configure.
type app struct {
	Host
	console.Dialogue
	admin.Admin
	sandbox, json, verbose, readOnly bool
	toolsets                         []string
	// dir is the folder of the real installation, which holds the sandbox's.
	dir home.Dir
	// serving is set where an AI client makes the calls.
	serving bool

	opened *gate.Gate
	// world is the pretend Tilopay, under --sandbox.
	world *sandbox.World
}

func newApp(host Host) *app {
	a := &app{Host: host}
	a.Console = console.Console{In: host.Stdin, Out: host.Stdout, Err: host.Stderr, Scrub: a.scrub}
	a.Admin = admin.Admin{Operator: operators.DefaultName, Open: a.gate}
	return a
}

// applyFlags settles what follows from the flags that every command has.
func (a *app) applyFlags() error {
	a.Operator = operators.FromFlag(a.Operator)
	dir, err := home.Find(string(a.dir))
	if err != nil && a.dir != "" { // With no --home, gate says that there is no folder: some commands need none.
		return fmt.Errorf("--home: %w", err)
	}
	a.dir = dir
	if a.Self == "" {
		return nil
	}
	a.Program = shell.Program{OS: runtime.GOOS, Sandbox: a.sandbox}
	if !aiclient.OnPath(a.Self) {
		a.Program.Path = a.Self
	}
	if !a.dir.IsUsual() {
		a.Program.Home = string(a.dir)
	}
	return nil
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
	if a.dir, err = home.Find(string(a.dir)); err != nil {
		return nil, err
	}
	in := &installation.Installation{Dir: a.dir, Keyring: a.Keyring, Now: a.Now, Transport: a.Transport}
	if a.sandbox {
		in.Dir = a.dir.Sandbox()
		a.world = &sandbox.World{Dir: string(in.Dir), Now: a.Now}
		in.Keyring = secrets.Folder(in.Dir.Path("keys"))
		in.Transport = a.world
		a.DNS = cmp.Or[tools.Resolver](a.DNS, sandbox.Resolver{})
		in.Sandbox = &installation.Sandbox{
			Outbox: a.world,
			Prepare: func(ctx context.Context, session *installation.Session) error {
				return prepareSandbox(ctx, session, registry)
			},
		}
	}
	level := slog.LevelError
	if a.verbose {
		level = slog.LevelInfo
	}
	a.opened = gate.New(gate.Config{
		Registry:     registry,
		Installation: in,
		ReadOnly:     a.readOnly,
		Toolsets:     a.toolsets,
		Dialog:       a.dialog(),
		DNS:          a.DNS,
		Reach:        a.Reach,
		Program:      a.Program,
		NotSetUp:     a.openSetup,
		Logger:       slog.New(slog.NewTextHandler(a.Stderr, &slog.HandlerOptions{Level: level})),
	})
	return a.opened, nil
}

// viewer is the operator of a command that only reads, and the records to read.
func (a *app) viewer(ctx context.Context) (gate.Viewer, database.Reader, error) {
	db, err := a.Records(ctx)
	if err != nil {
		return gate.Viewer{}, nil, err
	}
	g, err := a.gate()
	if err != nil {
		return gate.Viewer{}, nil, err
	}
	viewer, err := g.Viewer(ctx, db, a.Operator)
	return viewer, db, err
}

// dialog is the host's, with commands that can be pasted.
func (a *app) dialog() confirm.Dialog {
	if a.Dialog == nil {
		return nil
	}
	return func(title, body string) error { return a.Dialog(title, a.Program.Pasteable(body)) }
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

func (a *app) close(ctx context.Context) error {
	if a.opened == nil {
		return nil
	}
	return a.opened.Close(ctx)
}

// scrub takes out the secrets that this run has read.
func (a *app) scrub(text string) string {
	if a.opened == nil {
		return text
	}
	return a.opened.Installation.Secrets.Scrub(text)
}

// speak turns to the language that was set or, failing that, the system's.
func (a *app) speak(ctx context.Context) {
	rules, _ := a.Settings(ctx, "") // The command itself reports records that cannot be read.
	a.Language = cmp.Or(rules.Language, lang.System())
}
