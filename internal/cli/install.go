package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tilopay-mcp/internal/cli/aiclient"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
)

func (a *app) installCommand() *cobra.Command {
	var onlyPrint bool
	cmd := &cobra.Command{
		Use:   "install [" + strings.Join(aiclient.IDs(), "|") + "]",
		Short: "Add this program to an AI client's configuration",
		Long: `Adds this program to an AI client's configuration, with the flags given here.
The rest of the file stays as it is, and a copy is kept beside it.
--sandbox is an entry of its own.`,
		Example: `  tilopay-mcp install claude-desktop
  tilopay-mcp install claude-desktop --sandbox
  tilopay-mcp install cursor --operator ana --read-only --toolsets payments,reports
  tilopay-mcp install --print`,
		Args: cobra.MaximumNArgs(1), ValidArgs: aiclient.IDs(),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			machine, err := aiclient.ThisMachine()
			if err != nil {
				return err
			}
			if err := a.checkOperator(ctx); err != nil {
				return err
			}
			client := machine.Clients()[0] // Its format is the usual one.
			if len(args) > 0 {
				if client, err = machine.Client(args[0]); err != nil {
					return err
				}
			}
			switch {
			case onlyPrint:
				return a.printEntry(machine, client)
			case len(args) > 0:
				_, err = a.dialogue(ctx).install(machine, client)
			case a.attended():
				_, err = a.dialogue(ctx).connectClient(ctx)
			default:
				err = fmt.Errorf("name the client, one of %s; or pass --print to see the entry", strings.Join(aiclient.IDs(), ", "))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&onlyPrint, "print", false, "show the entry and change nothing")
	a.addServeFlags(cmd)
	return cmd
}

// checkOperator refuses flags that would give an entry whose every call fails.
func (a *app) checkOperator(ctx context.Context) error {
	if _, err := a.gate(); err != nil || a.operator == operators.DefaultName {
		return err
	}
	db, err := a.records(ctx)
	if err == nil {
		_, err = operators.Get(ctx, db, a.operator)
	}
	return err
}

func (a *app) entryName() string {
	if a.sandbox {
		return aiclient.SandboxName
	}
	return aiclient.Name
}

// serveArgs repeats the flags of this run that shape a server.
func (a *app) serveArgs() []string {
	args := []string{"serve"}
	add := func(given bool, flag ...string) {
		if given {
			args = append(args, flag...)
		}
	}
	add(a.sandbox, "--sandbox")
	add(a.operator != operators.DefaultName, "--operator", a.operator)
	add(a.readOnly, "--read-only")
	add(len(a.toolsets) > 0, "--toolsets", strings.Join(a.toolsets, ","))
	add(a.verbose, "--verbose")
	return args
}

func (a *app) printEntry(machine aiclient.Machine, client aiclient.Client) error {
	program, err := aiclient.Program()
	if err != nil {
		return err
	}
	snippet, err := client.Snippet(a.entryName(), machine.Entry(program, a.serveArgs(), a.dir))
	if err != nil {
		return err
	}
	if aiclient.Fleeting(program) {
		fmt.Fprintln(a.Stderr, "The program is in a folder that may be emptied. The entry stops working if it is moved.")
	}
	_, err = fmt.Fprintf(a.Stdout, "%s\n", snippet)
	return err
}

func (d dialogue) install(machine aiclient.Machine, client aiclient.Client) (program string, err error) {
	original, err := aiclient.Program()
	if err != nil {
		return "", err
	}
	if program, err = machine.Keep(original, d.dir); err != nil {
		return "", err
	}
	present := client.Present()
	old, _ := client.Entry(d.entryName()) // Installing reports a broken file.
	done, err := machine.Install(client, d.entryName(), machine.Entry(program, d.serveArgs(), d.dir), d.Now())
	if err != nil {
		return "", err
	}
	if d.json {
		return program, d.print(struct {
			Client  string `json:"client"`
			Entry   string `json:"entry"`
			Path    string `json:"path"`
			Command string `json:"command"`
			aiclient.Installed
		}{client.ID, d.entryName(), client.Path, program, done})
	}
	if program != original {
		d.tell("The program is kept in %s, so you may delete the download.", "El programa queda en %s, así que puede borrar la descarga.", program)
	}
	if done.Changed {
		d.tell("Added %s to %s, in %s.", "Se agregó %s a %s, en %s.", d.entryName(), client.Title, client.Path)
	} else {
		d.tell("%s already has the entry %s.", "%s ya tiene la entrada %s.", client.Title, d.entryName())
	}
	if old != nil && !slices.Equal(old.Args, d.serveArgs()) {
		d.tell("It replaces one that ran `%s`.", "Reemplaza a una que ejecutaba `%s`.", strings.Join(old.Args, " "))
	}
	if done.Backup != "" {
		d.tell("The file as it was: %s", "El archivo como estaba: %s", done.Backup)
	}
	if !present {
		d.tell("%s itself was not found on this computer.", "No se encontró %s en esta computadora.", client.Title)
	}
	d.tell("Quit %s completely and open it again.", "Cierre %s por completo y ábralo de nuevo.", client.Title)
	if !d.sandbox && !database.Exists(d.dir.Database()) {
		d.tell("No Tilopay account is linked yet: run `tilopay-mcp setup`.", "Aún no hay una cuenta de Tilopay vinculada: ejecute `tilopay-mcp setup`.")
	}
	return program, nil
}
