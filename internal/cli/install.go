package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tilopay-mcp/internal/cli/aiclient"
	"tilopay-mcp/internal/cli/setup"
	"tilopay-mcp/internal/state/operators"
)

func (a *app) installCommand() *cobra.Command {
	var onlyPrint bool
	cmd := &cobra.Command{
		Use:   "install [" + strings.Join(aiclient.IDs(), "|") + "]",
		Short: "Add this program to an AI client's configuration",
		Long: `Adds this program to an AI client's configuration, with the flags given here.
The rest of the file stays as it is, and a copy is kept beside it.
--sandbox is an entry of its own. If Claude Desktop is running, this waits
up to five minutes for it to quit, since it would undo the change.`,
		Example: `  tilopay-mcp install claude-desktop
  tilopay-mcp install claude-desktop --sandbox
  tilopay-mcp install cursor --operator ana --read-only --toolsets payments,reports
  tilopay-mcp install --print`,
		Args: cobra.MaximumNArgs(1), ValidArgs: aiclient.IDs(),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.install(cmd.Context(), strings.Join(args, ""), onlyPrint)
		},
	}
	cmd.Flags().BoolVar(&onlyPrint, "print", false, "show the entry and change nothing")
	a.addServeFlags(cmd)
	return cmd
}

func (a *app) install(ctx context.Context, clientID string, onlyPrint bool) error {
	if err := a.checkOperator(ctx); err != nil {
		return err
	}
	entry, err := a.entry()
	if err != nil {
		return err
	}
	client, err := entry.Machine.Client(cmp.Or(clientID, aiclient.ClaudeDesktop)) // Its format is the usual one.
	if err != nil {
		return err
	}
	if onlyPrint {
		return a.printEntry(entry, client)
	}
	if clientID == "" && !a.Attended() {
		ids := strings.Join(aiclient.IDs(), ", ")
		return fmt.Errorf("name the client, one of %s; or pass --print to see the entry", ids)
	}
	a.speak(ctx)
	installer := setup.Installer{Dialogue: a.Dialogue, Entry: entry}
	if clientID == "" {
		return installer.Connect(ctx)
	}
	done, err := installer.Install(ctx, client)
	if err != nil {
		return err
	}
	if a.json {
		return a.print(done)
	}
	installer.Report(done)
	return nil
}

// checkOperator refuses flags that would give an entry whose every call fails.
func (a *app) checkOperator(ctx context.Context) error {
	if _, err := a.gate(); err != nil || a.Operator == operators.DefaultName {
		return err
	}
	db, err := a.Records(ctx)
	if err == nil {
		_, err = operators.Get(ctx, db, a.Operator)
	}
	return err
}

// entry describes a server with the flags of this run.
func (a *app) entry() (setup.Entry, error) {
	machine, err := aiclient.ThisMachine()
	if err != nil {
		return setup.Entry{}, err
	}
	program, err := aiclient.Program()
	entry := setup.Entry{Machine: machine, Now: a.Now, Program: program, Dir: a.dir, Sandbox: a.sandbox}
	if a.Operator != operators.DefaultName {
		entry.Flags = append(entry.Flags, "--operator", a.Operator)
	}
	entry.Flags = append(entry.Flags, a.serveFlags()...)
	if a.verbose {
		entry.Flags = append(entry.Flags, "--verbose")
	}
	return entry, err
}

// serveFlags repeats the flags of addServeFlags.
func (a *app) serveFlags() (flags []string) {
	if a.readOnly {
		flags = append(flags, "--read-only")
	}
	if len(a.toolsets) > 0 {
		flags = append(flags, "--toolsets", strings.Join(a.toolsets, ","))
	}
	return flags
}

func (a *app) printEntry(entry setup.Entry, client aiclient.Client) error {
	snippet, err := client.Snippet(entry.Name(), entry.ForClient())
	if err != nil {
		return err
	}
	if aiclient.Fleeting(entry.Program) {
		fmt.Fprintln(a.Stderr, "The program is in a folder that may be emptied. "+
			"The entry stops working if it is moved.")
	}
	_, err = fmt.Fprintf(a.Stdout, "%s\n", snippet)
	return err
}
