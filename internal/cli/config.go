package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/state/settings"
	"tilopay-mcp/tools"
)

func (a *app) configCommand() *cobra.Command {
	var commerce string
	list := &cobra.Command{
		Use: "list", Short: "Show every setting", Example: "  tilopay-mcp config list", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			rules, err := a.settings(cmd.Context(), commerce)
			if err != nil {
				return err
			}
			return a.print(rules.Values)
		},
	}
	get := &cobra.Command{
		Use: "get KEY", Short: "Show one setting", Example: "  tilopay-mcp config get timezone", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			rules, err := a.settings(cmd.Context(), commerce)
			value, known := rules.Values[settings.CanonicalKey(args[0])]
			switch {
			case err != nil:
				return err
			case !known:
				return fmt.Errorf("there is no setting %s; `tilopay-mcp config list` shows them", lang.Quote(args[0]))
			case a.json:
				return a.print(value)
			}
			a.say("%s", value)
			return nil
		},
	}
	set := &cobra.Command{
		Use: "set KEY VALUE", Short: "Change a setting, for every commerce unless one is named", Args: cobra.ExactArgs(2),
		Example: "  tilopay-mcp config set high_risk.USD 200\n  tilopay-mcp config set --commerce panama timezone America/Panama",
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.setSetting(cmd.Context(), commerce, args[0], args[1])
		},
	}
	config := group("config", "Show and change settings", list, get, set)
	config.PersistentFlags().StringVar(&commerce, "commerce", "", "this commerce's own settings")
	return config
}

// settings reads a commerce's settings, or the default commerce's.
func (a *app) settings(ctx context.Context, commerce string) (settings.Settings, error) {
	db, err := a.database(ctx)
	if err == nil && db != nil && commerce != "" {
		_, err = operators.FirstOwner().Choose(ctx, db, commerce)
	}
	if err == nil {
		commerce, err = a.commerceOrDefault(ctx, commerce)
	}
	if err != nil {
		return settings.Settings{}, err
	}
	return settings.Load(ctx, db, commerce)
}

// setSetting changes a setting for one commerce or, if that is empty, for all.
func (a *app) setSetting(ctx context.Context, commerce, key, value string) error {
	key, value, err := settings.Normalise(key, value)
	if err != nil {
		return err
	}
	change := gate.Change{Action: "config set", Needs: operators.AsOwner, Commerce: commerce, Resource: tools.Resource{Kind: "setting", ID: key}}
	if !strings.HasPrefix(key, "business_") { // Those are free text.
		change.Summary = func() string { return value }
	}
	change.Apply = func(ctx context.Context, tx *database.Tx, actor operators.Operator) error {
		if commerce != "" {
			if _, err := actor.Choose(ctx, tx, commerce); err != nil {
				return err
			}
		}
		return settings.Set(ctx, tx, commerce, key, value)
	}
	return a.administer(ctx, change)
}
