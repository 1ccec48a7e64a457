package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay/hosted"
	"tilopay-mcp/tools"
)

func (a *app) hostedCommands() []*cobra.Command {
	return []*cobra.Command{a.connectCommand(), a.disconnectCommand()}
}

// changeConnection runs change on a commerce's link, as an administrative change.
func (a *app) changeConnection(
	ctx context.Context, action string, needs operators.Scope, name string,
	change func(*hosted.Link, operators.Commerce) error,
) error {
	_, session, err := a.Session(ctx)
	if err != nil {
		return err
	}
	commerce, err := operators.FirstOwner().Choose(ctx, session.DB, name)
	if err != nil {
		return err
	}
	return a.Administer(ctx, gate.Change{
		Action:   action,
		Needs:    needs,
		Commerce: commerce.Name,
		Resource: tools.Resource{Kind: "commerce", ID: commerce.Name},
		Keyring: func(context.Context, *installation.Session) error {
			return change(session.Hosted(commerce.Name, a.DNS), commerce)
		},
	})
}

func (a *app) disconnectCommand() *cobra.Command {
	var commerce string
	cmd := &cobra.Command{
		Use:     "disconnect",
		Short:   "Sign out of Tilopay's hosted server",
		Example: "  tilopay-mcp disconnect --commerce panama",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			return a.changeConnection(ctx, "disconnect", operators.AsAdmin, commerce,
				func(link *hosted.Link, _ operators.Commerce) error {
					grant, err := link.Forget(ctx)
					switch {
					case err != nil:
						return err
					case grant.URL == "":
						a.Say("The commerce %s was not connected.", link.Commerce)
						return nil
					}
					a.Say("Disconnected %s, and removed its sign-in from this machine.", link.Commerce)
					if err := link.Revoke(ctx, grant); err != nil && !a.sandbox {
						a.Say("The server did not revoke the sign-in (%v). "+
							"It stays valid until it expires or you end it at Tilopay.", err)
					}
					return nil
				})
		},
	}
	cmd.Flags().StringVar(&commerce, "commerce", "", "the commerce, if not the default")
	return cmd
}
