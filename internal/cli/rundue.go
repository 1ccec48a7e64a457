package cli

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

func (a *app) runDueCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "run-due",
		Short: "Send the reminders and cash closes that are due, once each",
		Long: "Sends the reminders and cash closes that are due, once each, and settles unknown outcomes.\n" +
			"It then reads, for up to three minutes, the days and deductions that reports still lack.\n" +
			"Run it from a scheduler every few minutes. A server that is in use does the same.",
		Example: "  tilopay-mcp run-due",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			g, err := a.gate()
			if err != nil {
				return err
			}
			runs, err := g.RunDue(cmd.Context())
			type row struct {
				Job    string          `json:"job"`
				Result json.RawMessage `json:"result"`
			}
			rows := []row{}
			for _, run := range runs {
				rows = append(rows, row{run.Key, run.Response.JSON})
				if run.Response.IsError && err == nil {
					err = exit(1)
				}
			}
			err = errors.Join(a.print(rows), err)
			// No job depends on the ledger's being full, and the next run goes on with it.
			if fillErr := g.Fill(cmd.Context()); fillErr != nil {
				fmt.Fprintln(a.Stderr, a.Safe("The ledger could not be filled: "+fillErr.Error()))
			}
			return err
		},
	}
}
