package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/state/settings"
)

func (a *app) configCommand() *cobra.Command {
	var commerce string
	list := &cobra.Command{
		Use: "list", Short: "Show every setting", Example: "  tilopay-mcp config list", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			rules, err := a.Settings(cmd.Context(), commerce)
			if err != nil {
				return err
			}
			return a.print(rules.Values)
		},
	}
	get := &cobra.Command{
		Use: "get KEY", Short: "Show one setting", Example: "  tilopay-mcp config get timezone",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			rules, err := a.Settings(cmd.Context(), commerce)
			value, known := rules.Values[settings.CanonicalKey(args[0])]
			switch {
			case err != nil:
				return err
			case !known:
				return fmt.Errorf("there is no setting %s; `tilopay-mcp config list` shows them", lang.Quote(args[0]))
			case a.json:
				return a.print(value)
			}
			a.Say("%s", value)
			return nil
		},
	}
	set := &cobra.Command{
		Use: "set KEY VALUE", Short: "Change a setting, for every commerce unless one is named",
		Args: cobra.ExactArgs(2),
		Example: "  tilopay-mcp config set high_risk.USD 200\n" +
			"  tilopay-mcp config set --commerce panama timezone America/Panama",
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.SetSetting(cmd.Context(), commerce, args[0], args[1])
		},
	}
	reset := &cobra.Command{
		Use: "reset KEY", Short: "Take a setting's value back, for every commerce unless one is named",
		Args: cobra.ExactArgs(1), Example: "  tilopay-mcp config reset timezone",
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.ResetSetting(cmd.Context(), commerce, args[0])
		},
	}
	config := group("config", "Show and change settings", list, get, set, reset)
	config.PersistentFlags().StringVar(&commerce, "commerce", "", "this commerce's own settings")
	return config
}
