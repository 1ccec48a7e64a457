package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/cli/importer"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/state/operations"
)

func (a *app) importCommands() []*cobra.Command {
	var commands []*cobra.Command
	for _, kind := range importer.Kinds() {
		commands = append(commands, a.importCommand(kind))
	}
	return []*cobra.Command{group("import", "Load contacts, products or saved cards from a CSV or XLSX file", commands...)}
}

func (a *app) importCommand(kind importer.Kind) *cobra.Command {
	var (
		im      = &importer.Import{Kind: kind}
		task    = gate.Task{Request: gate.Request{Client: gate.CommandLine, Tool: kind.Tool}}
		decimal string
	)
	cmd := &cobra.Command{
		Use:     kind.Name + " FILE",
		Short:   "Load " + kind.Name + " from a CSV or XLSX file",
		Long:    "Loads " + kind.Name + " from a CSV or XLSX file with Spanish or English headers.\nOne bad row stops all of it, and importing a file again adds only what is new.",
		Example: fmt.Sprintf("  tilopay-mcp import %s %[1]s.xlsx --dry-run", kind.Name),
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			im.Path, im.Decimal = args[0], map[string]rune{"comma": ',', ",": ',', "point": '.', ".": '.'}[decimal]
			if im.Decimal == 0 && decimal != "" {
				return errors.New("--decimal must be comma or point")
			}
			if im.Currency != "" {
				if im.Currency, err = money.ParseCurrency(im.Currency); err != nil {
					return fmt.Errorf("--currency %w", err)
				}
			}
			return a.runImport(cmd.Context(), im, task)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&task.DryRun, "dry-run", false, "show what would happen, and change nothing")
	flags.StringVar(&task.Commerce, "commerce", "", "import into this commerce instead of the operator's active one")
	flags.StringVar(&im.Sheet, "sheet", "", "the workbook's sheet, if several have such a table")
	flags.StringVar(&im.Encoding, "encoding", "utf-8", "a CSV file's encoding, such as windows-1252")
	if kind.Name == "products" {
		flags.StringVar(&decimal, "decimal", "", "comma or point: the decimal mark, for prices such as 1.234")
		flags.StringVar(&im.Currency, "currency", "", "the currency of prices that name none (default: the setting currency)")
	}
	return cmd
}

type importResult struct {
	Status string `json:"status"`
	importer.Report
	// Left counts the rows that are still to be imported, and Failures says why.
	Left     int      `json:"not_imported,omitempty"`
	Failures []string `json:"failures,omitempty"`
	Message  string   `json:"message,omitempty"`
	Commerce string   `json:"commerce"`
	Sandbox  bool     `json:"sandbox,omitempty"`
}

func (a *app) runImport(ctx context.Context, im *importer.Import, task gate.Task) error {
	g, err := a.gate()
	if err != nil {
		return err
	}
	task.Operator = a.Operator
	checked := g.Perform(ctx, gate.Task{Request: task.Request, Plan: im.Check, DryRun: true})
	if checked.IsError {
		return a.show(checked)
	}
	result := importResult{Status: string(operations.AllDone), Report: im.Report}
	if err := json.Unmarshal(checked.JSON, &result); err != nil {
		return err
	}
	if task.DryRun {
		result.Status, result.Message = "dry_run", "Nothing was changed. Run it without --dry-run to import."
		return a.print(result)
	}
	// Every part goes to the commerce that was checked, even if the operator switches meanwhile.
	task.Commerce, result.Sample = result.Commerce, nil
	created := 0
	for _, part := range im.Parts {
		a.Progress(created, im.Report.Added)
		task.Plan = part
		done, failures := partOutcome(g.Perform(ctx, task))
		created, result.Failures = created+done, append(result.Failures, failures...)
		if done == 0 && failures != nil { // It was interrupted, or the rest would fail alike.
			break
		}
	}
	a.Progress(0, 0)
	if result.Failures == nil {
		return a.print(result)
	}
	result.Status, result.Left = string(operations.Partial), result.Added+result.Updated-created
	if result.Added, result.Updated = created, 0; created == 0 {
		result.Status = string(operations.NoneDone)
	}
	result.Message = "Run the same command again: it imports only what is left."
	return cmp.Or[error](a.print(result), exit(1))
}

// partOutcome counts the items that one write created, and says why any other was not.
func partOutcome(response gate.Response) (done int, failures []string) {
	var body struct {
		Status string
		Error  *fault.Error
		Items  []struct {
			Line   string
			Status operations.State
			Error  *fault.Error
		}
	}
	if err := json.Unmarshal(response.JSON, &body); err != nil {
		return 0, []string{err.Error()}
	}
	if body.Status == "duplicate" {
		return 0, []string{"another import or call is creating the same products"}
	}
	for _, item := range body.Items {
		switch {
		case item.Status == operations.Done:
			done++
		case item.Error != nil:
			failures = append(failures, item.Line+": "+item.Error.Message)
		default:
			failures = append(failures, item.Line+": "+string(item.Status))
		}
	}
	if body.Error != nil && failures == nil {
		failures = []string{strings.TrimPrefix(body.Error.Message, gate.Unchanged)} // Earlier parts may have.
	}
	return done, failures
}
