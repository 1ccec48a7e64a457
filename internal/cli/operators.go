package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

func (a *app) operatorsCommand() *cobra.Command {
	list := &cobra.Command{
		Use: "list", Short: "List the operators", Example: "  tilopay-mcp operators list", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			viewer, db, err := a.viewer(cmd.Context())
			if err != nil {
				return err
			}
			if viewer.Role == operators.Employee {
				return a.print([]operators.Operator{viewer.Operator})
			}
			all, err := viewer.Colleagues(cmd.Context(), db)
			if err != nil {
				return err
			}
			return a.print(all)
		},
	}
	add := a.operatorCommand("add", "Add an operator, with a preset or scopes",
		`"Ana María" --preset reception`, nil)
	set := a.operatorCommand("set", "Change an operator's access; each flag replaces what was there",
		`ana --scopes read --cap-day ""`, nil)
	for _, cmd := range []*cobra.Command{add, set} {
		flags := cmd.Flags()
		flags.String("role", "", "owner, admin or employee")
		flags.String("preset", "", "reception (charges, contacts, who paid) or accountant (reads and exports)")
		flags.StringSlice("scopes", nil, "any of read, write, operate, destructive")
		flags.Int("rate", operators.DefaultRate, "tool calls allowed in any minute")
		flags.StringSlice("cap-call", nil, "most money in one call, as USD=100")
		flags.StringSlice("cap-day", nil, "most money in one local day, as USD=500")
		flags.StringSlice("commerce", nil, "the commerces they may use")
		flags.StringSlice("deny", nil, "tools they may not call")
	}
	return group("operators", "Manage who an agent may act for", list, add, set,
		a.operatorCommand("enable", "Switch an operator on, and unlock their codes", "ana", func(c *operators.Change) {
			c.After.Enabled = true
		}),
		a.operatorCommand("disable", "Switch an operator off at once", "ana", func(c *operators.Change) {
			c.After.Enabled = false
		}),
		a.operatorCommand("remove", "Remove an operator", "ana", func(c *operators.Change) { c.After = nil }),
	)
}

func (a *app) operatorCommand(verb, short, example string, edit func(*operators.Change)) *cobra.Command {
	return &cobra.Command{
		Use:     verb + " NAME",
		Short:   short,
		Example: "  tilopay-mcp operators " + verb + " " + example,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			g, _, err := a.Session(cmd.Context())
			if err != nil {
				return err
			}
			change := operators.Change{Name: operators.NameFrom(args[0])}
			logged := gate.Change{
				Action:   "operators " + verb,
				Needs:    operators.AsAdmin,
				Resource: tools.Resource{Kind: "operator", ID: change.Name},
			}
			logged.Summary = func() string { return change.Summary() }
			logged.Apply = func(ctx context.Context, tx *database.Tx, actor operators.Operator) (err error) {
				if change, err = operators.Begin(ctx, tx, change.Name, verb == "add"); err != nil {
					return err
				}
				if edit != nil {
					edit(&change)
				} else if err := applyFlags(cmd.Flags(), change.After, g.Registry.Catalog); err != nil {
					return err
				}
				if err := change.Apply(ctx, tx, actor); err != nil || verb != "enable" {
					return err
				}
				return operators.SetMisses(ctx, tx, change.Name, 0)
			}
			if err := a.Administer(cmd.Context(), logged); err != nil {
				return err
			}
			if change.After == nil {
				a.Say("Removed %s. A machine that holds the credentials is cut off only by changing them at Tilopay.",
					change.Name)
				return nil
			}
			return a.print(operators.Operator{Name: change.Name, Access: *change.After})
		},
	}
}

func applyFlags(flags *pflag.FlagSet, access *operators.Access, catalog *tools.Catalog) (err error) {
	if preset := flags.Lookup("preset"); preset.Changed { // First, so that --scopes can replace the preset's.
		if err := access.SetPreset(operators.Preset(strings.ToLower(preset.Value.String()))); err != nil {
			return err
		}
	}
	flags.Visit(func(flag *pflag.Flag) {
		values := []string{}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			for _, value := range list.GetSlice() {
				values = append(values, strings.TrimSpace(value))
			}
		}
		if err != nil {
			return
		}
		switch flag.Name {
		case "role":
			access.Role = operators.Role(flag.Value.String())
		case "rate":
			access.Rate, err = flags.GetInt("rate")
		case "scopes":
			access.Scopes = operators.Scopes(values)
		case "commerce":
			access.Commerces = values
		case "cap-call":
			access.CapCall, err = operators.ParseCaps(values)
		case "cap-day":
			access.CapDay, err = operators.ParseCaps(values)
		case "deny":
			access.Denied = values
			err = catalog.CheckNames(values)
		}
	})
	return err
}
