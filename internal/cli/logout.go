package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

func (a *app) logoutCommand() *cobra.Command {
	var commerce string
	cmd := &cobra.Command{
		Use:     "logout",
		Short:   "Remove a commerce's credentials from the keyring, keeping its records",
		Example: "  tilopay-mcp logout --commerce panama",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			_, session, err := a.Session(ctx)
			if err != nil {
				return err
			}
			chosen, err := operators.FirstOwner().Choose(ctx, session.DB, commerce)
			if err != nil {
				return err
			}
			err = a.Administer(ctx, gate.Change{
				Action: "logout", Needs: operators.AsAdmin, Commerce: chosen.Name,
				Resource: tools.Resource{Kind: "commerce", ID: chosen.Name},
				Keyring: func(ctx context.Context, session *installation.Session) error {
					return session.RemoveCredentials(ctx, chosen.Name)
				},
				Apply: func(ctx context.Context, tx *database.Tx, _ operators.Operator) error {
					return operators.Unlink(ctx, tx, chosen.Name)
				},
			})
			if err == nil {
				a.Say("Removed the credentials of %s from this machine. "+
					"Another machine that holds them is cut off only by changing them at Tilopay.", chosen.Name)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&commerce, "commerce", "", "the commerce, if not the default")
	return cmd
}
