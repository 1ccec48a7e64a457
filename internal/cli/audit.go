package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"tilopay-mcp/audit"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
)

func (a *app) auditCommand() *cobra.Command {
	export := &cobra.Command{
		Use:     "export",
		Short:   "Print the log as JSON Lines, with a signed checkpoint",
		Example: "  tilopay-mcp audit export > audit.jsonl",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, session, err := a.Session(cmd.Context())
			if err != nil {
				return err
			}
			viewer, _, err := a.viewer(cmd.Context())
			if err != nil {
				return err
			}
			if err := viewer.Require(operators.AsOwner); err != nil { // A chain can be checked only whole.
				return err
			}
			report, err := session.Log.Export(cmd.Context(), a.Stdout)
			if err == nil && !report.Intact() {
				fmt.Fprintf(a.Stderr, "The log is not intact, and the export says so: %s.\n", report.Breaks[0])
			}
			return err
		},
	}
	publicKey := &cobra.Command{
		Use:     "public-key",
		Short:   "Print the key that checks this installation's exports",
		Example: "  tilopay-mcp audit public-key",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, session, err := a.Session(cmd.Context())
			if err == nil {
				a.Say("%s", session.Log.PublicKey())
			}
			return err
		},
	}
	acknowledge := &cobra.Command{
		Use:     "acknowledge",
		Short:   "Let writes resume after a break; verification keeps reporting it",
		Example: "  tilopay-mcp audit acknowledge",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			g, err := a.gate()
			if err != nil {
				return err
			}
			found, err := g.Acknowledge(cmd.Context(), a.Operator)
			if err == nil {
				a.Say("Acknowledged: %s.\nA new epoch has begun, open approvals are void, and writes can resume.",
					found)
			}
			return err
		},
	}
	return group("audit", "Check, read and export the audit log",
		a.verifyCommand(), a.auditShowCommand(), export, publicKey, acknowledge)
}

// The exit statuses of `audit verify`, besides 0.
const (
	tampered  exit = 1
	unchecked exit = 2
)

func (a *app) verifyCommand() *cobra.Command {
	var file, publicKey string
	cmd := &cobra.Command{
		Use:     "verify",
		Short:   "Check the log: exit 0 if intact, 1 if tampered with, 2 if it could not all be checked",
		Example: "  tilopay-mcp audit verify\n  tilopay-mcp audit verify --file audit.jsonl --public-key KEY",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			verify := a.verifyLog
			if file != "" || publicKey != "" {
				verify = func(context.Context) (audit.Report, error) { return verifyExport(file, publicKey) }
			}
			report, err := verify(cmd.Context())
			if err != nil {
				report = audit.Report{Breaks: []audit.Break{}, Unchecked: a.Safe(err.Error())}
			}
			return a.showReport(report)
		},
	}
	cmd.Flags().StringVar(&file, "file", "", "check this export instead")
	cmd.Flags().StringVar(&publicKey, "public-key", "",
		"the key that audit public-key printed where the export was made")
	return cmd
}

// verifyLog creates nothing, not even a sandbox.
func (a *app) verifyLog(ctx context.Context) (audit.Report, error) {
	g, err := a.gate()
	if err != nil {
		return audit.Report{}, err
	}
	db, err := g.Installation.Database(ctx)
	if err != nil {
		return audit.Report{}, err
	}
	var records database.Reader
	if db != nil {
		records = db
	}
	return audit.Verify(ctx, g.Installation.Keyring, g.Installation.Dir, records)
}

func verifyExport(path, publicKey string) (audit.Report, error) {
	if path == "" || publicKey == "" {
		return audit.Report{}, errors.New("checking an export needs both --file and --public-key")
	}
	file, err := os.Open(path)
	if err != nil {
		return audit.Report{}, err
	}
	defer file.Close()
	return audit.VerifyExport(file, publicKey)
}

func (a *app) showReport(report audit.Report) (status error) {
	switch {
	case len(report.Breaks) > 0:
		status = tampered
	case report.Unchecked != "":
		status = unchecked
	}
	if a.json {
		return errors.Join(a.print(report), status)
	}
	if report.Intact() {
		a.Say("The audit log is intact: %d entries.", report.Entries)
	}
	for _, found := range report.Breaks {
		a.Say("Broken at %s.", found)
	}
	if _, open := report.Open(); open {
		a.Say("Writes are stopped on that installation. Compare recent payments with Tilopay's panel, " +
			"then run `tilopay-mcp audit acknowledge` there.")
	} else if len(report.Breaks) > 0 {
		a.Say("The owner has acknowledged this. The rest of the %d entries, in %d epochs, are intact.",
			report.Entries, report.Epochs)
	}
	if report.Unchecked != "" {
		a.Say("Not everything could be checked: %s", report.Unchecked)
	}
	return status
}
