package setup

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/cli/aiclient"
	"tilopay-mcp/internal/cli/console"
	"tilopay-mcp/internal/state/database"
)

// Entry describes the server that an assistant is to start.
type Entry struct {
	Machine aiclient.Machine
	Now     clock.Clock
	// Program is this program's file, and Dir the installation's folder.
	Program string
	Dir     home.Dir
	Sandbox bool
	// Flags are the others that `serve` gets.
	Flags []string
}

// Name is the entry's name in a client's configuration.
func (e Entry) Name() string {
	if e.Sandbox {
		return aiclient.SandboxName
	}
	return aiclient.Name
}

func (e Entry) flags() []string {
	if e.Sandbox {
		return append([]string{"--sandbox"}, e.Flags...)
	}
	return e.Flags
}

// ForClient is the entry as a client's configuration has it.
func (e Entry) ForClient() aiclient.Entry {
	return e.Machine.Entry(e.Program, append([]string{"serve"}, e.flags()...), e.Dir)
}

// Installer puts an entry in an assistant's configuration.
type Installer struct {
	console.Dialogue
	Entry Entry
}

// Installed says what Install did.
type Installed struct {
	Client  string `json:"client"`
	Entry   string `json:"entry"`
	Path    string `json:"path"`
	Command string `json:"command"`
	aiclient.Installed

	title         string
	copied, found bool
	// replaced holds the arguments of the entry that was there, if they were others.
	replaced []string
}

// Install writes the entry, once the client has quit if it would undo that.
func (in *Installer) Install(ctx context.Context, client aiclient.Client) (Installed, error) {
	machine := in.Entry.Machine
	done := Installed{Client: client.ID, Entry: in.Entry.Name(), Path: client.Path, title: client.Title}
	done.found = client.Present()
	kept, err := machine.Keep(in.Entry.Program, in.Entry.Dir)
	if err != nil {
		return done, err
	}
	done.Command = kept
	done.copied = kept != in.Entry.Program
	in.Entry.Program = kept
	if done.copied && in.Program.Path != "" {
		in.Program.Path = kept
	}
	entry := in.Entry.ForClient()
	old, _ := client.Entry(done.Entry) // Has reports a broken file.
	if old != nil && !slices.Equal(old.Args, entry.Args) {
		done.replaced = old.Args
	}
	if has, err := machine.Has(client, done.Entry, entry); has || err != nil {
		return done, err
	}
	if err := in.awaitQuit(ctx, client); err != nil {
		return done, err
	}
	done.Installed, err = machine.Install(client, done.Entry, entry, in.Entry.Now())
	return done, err
}

const (
	quitPatience = 5 * time.Minute
	quitPoll     = 250 * time.Millisecond
)

// awaitQuit waits for a client that would write its own copy of the configuration over ours.
func (in *Installer) awaitQuit(ctx context.Context, client aiclient.Client) error {
	machine := in.Entry.Machine
	if !machine.MustQuit(client) {
		return nil
	}
	deadline := in.Entry.Now().Add(quitPatience)
	aside := in.Dialogue
	aside.Out = in.Err // Standard output may be JSON.
	aside.Tell("%s is open, and would undo the change. Quit it completely, from its icon beside the clock or in "+
		"the menu bar: closing its window is not enough. Waiting…",
		"%s está abierto, y desharía el cambio. Ciérrelo por completo, desde su ícono junto al reloj o en "+
			"la barra de menús: no basta con cerrar la ventana. Esperando…", client.Title)
	for ctx.Err() == nil && in.Entry.Now().Before(deadline) {
		time.Sleep(quitPoll)
		if !machine.MustQuit(client) {
			return nil
		}
	}
	return errors.New(in.Text("%s is still open, so its configuration was not changed. Quit it, and try again",
		"%s sigue abierto, así que su configuración no cambió. Ciérrelo e intente de nuevo", client.Title))
}

// Report tells the merchant what Install did, and what to do next.
func (in *Installer) Report(done Installed) {
	if done.copied {
		in.Tell("The program is kept in %s, so you may delete the download.",
			"El programa queda en %s, así que puede borrar la descarga.", done.Command)
	}
	if done.Changed {
		in.Tell("Added %s to %s, in %s.", "Se agregó %s a %s, en %s.", done.Entry, done.title, done.Path)
	} else {
		in.Tell("%s already has the entry %s.", "%s ya tiene la entrada %s.", done.title, done.Entry)
	}
	if done.replaced != nil {
		in.Tell("It replaces one that ran `%s`.", "Reemplaza a una que ejecutaba `%s`.",
			strings.Join(done.replaced, " "))
	}
	if done.Backup != "" {
		in.Tell("The file as it was: %s", "El archivo como estaba: %s", done.Backup)
	}
	if !done.found {
		in.Tell("%s itself was not found on this computer.", "No se encontró %s en esta computadora.", done.title)
	}
	in.Tell("Open %s. If it is open, quit it completely first.",
		"Abra %s. Si está abierto, ciérrelo antes por completo.", done.title)
	if !in.Entry.Sandbox && !database.Exists(in.Entry.Dir.Database()) {
		in.Tell("No Tilopay account is linked yet: run `tilopay-mcp setup`.",
			"Aún no hay una cuenta de Tilopay vinculada: ejecute `tilopay-mcp setup`.")
	}
}
