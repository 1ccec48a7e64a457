package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"tilopay-mcp/internal/base/addr"
	"tilopay-mcp/internal/cli/setup"
	"tilopay-mcp/internal/gate/installation"
)

func (a *app) setupCommand() *cobra.Command {
	var wizard setup.Wizard
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Link your Tilopay account and your AI client, step by step",
		Long: `Asks, in Spanish or English, for your Tilopay credentials, your business, your
plans, where confirmation codes go, your mail, your caps, a folder for files and
your AI client. It is safe to run again: Enter keeps what is set. Scripts use
login --stdin, config, operators and install instead.`,
		Example: "  tilopay-mcp setup\n  tilopay-mcp setup --sandbox\n  tilopay-mcp setup --commerce panama",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.setUp(cmd.Context(), wizard) },
	}
	flags := cmd.Flags()
	flags.StringVar(&wizard.Commerce, "commerce", "", "name this account, to hold several")
	flags.StringVar(&wizard.APIURL, "api-url", "", "send the credentials to this address instead of Tilopay's")
	flags.BoolVar(&wizard.InWindow, "window", false, "the server opened this window for an assistant")
	flags.Lookup("window").Hidden = true
	a.addServeFlags(cmd)
	return cmd
}

func (a *app) setUp(ctx context.Context, wizard setup.Wizard) (err error) {
	if !a.Attended() {
		return errors.New("setup asks questions, so it needs a terminal. " +
			"A script can use `tilopay-mcp login --stdin` and `tilopay-mcp install claude-desktop`, " +
			"or another client's name")
	}
	if _, err := addr.SecureURL(wizard.APIURL); err != nil && wizard.APIURL != "" {
		return fmt.Errorf("--api-url %w", err)
	}
	if wizard.Entry, err = a.entry(); err != nil {
		return err
	}
	a.speak(ctx)
	wizard.Dialogue = a.Dialogue
	wizard.Program.Sandbox = false // The setup says which of its commands are for the sandbox.
	wizard.Admin = a.Admin
	wizard.Practice = a.Admin
	if !a.sandbox {
		practice := newApp(a.Host)
		practice.sandbox = true
		practice.dir = a.dir
		defer func() { err = errors.Join(err, practice.close(ctx)) }()
		wizard.Practice = practice.Admin
	}
	if !wizard.Run(ctx) {
		return exit(1)
	}
	return nil
}

// openSetup answers a call that finds nothing set up.
func (a *app) openSetup(ctx context.Context) error {
	if !a.serving || a.OpenTerminal == nil || a.Self == "" {
		return installation.ErrNotSetUp
	}
	return setup.OpenWindow(ctx, a.dir, a.Now(), func() error {
		return a.OpenTerminal(a.Self, "--home", string(a.dir), "setup", "--window")
	})
}
