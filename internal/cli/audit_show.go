package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tilopay-mcp/audit"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/cli/console"
	"tilopay-mcp/internal/gate/narrate"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/addressbook"
)

// auditQuery is what `audit show` was asked for.
type auditQuery struct {
	filter audit.Filter
	period tools.PeriodArgs
	limit  int
	asText bool
}

func (a *app) auditShowCommand() *cobra.Command {
	var query auditQuery
	cmd := &cobra.Command{
		Use:     "show",
		Short:   "Say who did what, to whom and with what approval, newest first",
		Example: "  tilopay-mcp audit show --changes --period last_week\n  tilopay-mcp audit show --decision refused",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.showAudit(cmd.Context(), query) },
	}
	flags := cmd.Flags()
	flags.IntVar(&query.limit, "limit", 50, "how many entries")
	flags.StringVar(&query.period.Name, "period", "", "one of "+strings.Join(tools.PeriodNames(), ", "))
	flags.StringVar(&query.period.StartDate, "from", "", "the first local day, as YYYY-MM-DD")
	flags.StringVar(&query.period.EndDate, "to", "", "the last local day (default today)")
	flags.BoolVar(&query.filter.OnlyChanges, "changes", false,
		"only how each write ended, and commands run in a terminal")
	flags.StringVar(&query.filter.Tool, "tool", "", "only this tool or command")
	flags.StringVar(&query.filter.Decision, "decision", "", "only this decision, such as allowed, refused or done")
	flags.StringVar(&query.filter.Operation, "operation", "", "only this operation")
	flags.StringVar(&query.filter.Operator, "by", "", "only this operator")
	flags.BoolVar(&query.asText, "text", false, "sentences, also when the output is not a terminal")
	return cmd
}

func (a *app) showAudit(ctx context.Context, query auditQuery) error {
	if name := query.period.Name; name != "" && !slices.Contains(tools.PeriodNames(), name) {
		return fault.New(fault.InvalidArguments, "--period must be one of %s", strings.Join(tools.PeriodNames(), ", "))
	}
	query.filter.Operator = operators.NameFrom(query.filter.Operator)
	viewer, _, err := a.viewer(ctx)
	if err != nil {
		return err
	}
	query.filter, err = viewer.NarrowAudit(query.filter)
	if err != nil {
		return err
	}
	teller, err := a.teller(ctx)
	if err != nil {
		return err
	}
	if query.period != (tools.PeriodArgs{}) {
		g, err := a.gate()
		if err != nil {
			return err
		}
		period, err := query.period.Resolve("", g.Installation.Now(), teller.Settings.Zone)
		if err != nil {
			return fault.New(fault.InvalidArguments, "give --period, or --from and perhaps --to: %v", err)
		}
		query.filter.Span = period.Span
	}
	entries, total, err := audit.Search(ctx, teller.DB, query.filter, 0, query.limit)
	if err != nil {
		return err
	}
	if a.json || !query.asText && !console.IsTerminal(a.Stdout) {
		return a.print(entries)
	}
	sentences, err := teller.Sentences(ctx, entries)
	if err != nil {
		return err
	}
	switch {
	case total == 0:
		sentences = append(sentences,
			lang.T("No entry matches.", "Ninguna entrada coincide.").In(teller.Settings.Language))
	case total > len(entries):
		more := lang.T("These are the newest %d of %d. For all, add --limit %d",
			"Estas son las %d más recientes de %d. Para verlas todas, agregue --limit %d", len(entries), total, total)
		sentences = append(sentences, more.In(teller.Settings.Language))
	}
	for _, sentence := range sentences {
		// Not Say, which would take others' text in backticks for a command.
		if _, err := fmt.Fprintln(a.Stdout, a.Inert(sentence)); err != nil {
			return err
		}
	}
	return nil
}

// teller works with a locked keyring too, though without names.
func (a *app) teller(ctx context.Context) (narrate.Teller, error) {
	db, err := a.Records(ctx)
	if err != nil {
		return narrate.Teller{}, err
	}
	rules, err := a.Settings(ctx, "")
	if err != nil {
		return narrate.Teller{}, err
	}
	commerces, err := operators.Commerces(ctx, db)
	if err != nil {
		return narrate.Teller{}, err
	}
	g, session, locked := a.Session(ctx)
	if g == nil {
		return narrate.Teller{}, locked
	}
	teller := narrate.Teller{DB: db, Catalog: g.Registry.Catalog, Settings: rules, ManyCommerces: len(commerces) > 1}
	if locked != nil {
		fmt.Fprintf(a.Stderr, "Names are left out: %s\n", a.Safe(locked.Error()))
		return teller, nil
	}
	teller.Keys = session.Vault.Keys
	teller.NameOf = func(ctx context.Context, commerce, email string) string {
		env := &tools.Env{Caller: tools.Caller{Commerce: commerce}, DB: session.DB.Of(commerce)}
		contacts, _ := addressbook.ByEmail(ctx, env, email) // Without a name, the email still says who.
		return contacts[email].Name
	}
	return teller, nil
}
