package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/cli/aiclient"
	"tilopay-mcp/internal/cli/doctor"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/state/operators"
)

func (a *app) doctorCommand() *cobra.Command {
	var (
		probe    bool
		commerce string
		samples  doctor.Samples
	)
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check everything, and name the remedy for each fault",
		Long: `Checks the keyring, records, audit log, credentials, time zone, codes, unknown
outcomes and AI clients. It exits 1 if something does not work.

--probe instead calls Tilopay's read endpoints and prints each reply's field
names and types, with no values: a report that is safe to send to the
maintainers.`,
		Example: "  tilopay-mcp doctor\n  tilopay-mcp doctor --probe > probe.txt\n  tilopay-mcp doctor --probe --plan 810 --link 5001",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			d := a.dialogue(cmd.Context())
			switch {
			case probe:
				return d.probe(cmd.Context(), commerce, samples)
			case commerce != "" || samples != doctor.Samples{}:
				return errors.New("--commerce, --plan and --link go with --probe; without it, doctor checks every commerce")
			}
			return d.examine(cmd.Context())
		},
	}
	cmd.Flags().BoolVar(&probe, "probe", false, "print the field names and types of Tilopay's replies")
	cmd.Flags().StringVar(&commerce, "commerce", "", "probe this commerce instead of the default")
	cmd.Flags().StringVar(&samples.Plan, "plan", "", "probe with this plan's id")
	cmd.Flags().StringVar(&samples.Link, "link", "", "probe with this payment link's id")
	return cmd
}

// finding is a doctor.Finding in one language.
type finding struct {
	Check  string        `json:"check"`
	Status doctor.Status `json:"status"`
	Detail string        `json:"detail"`
	Remedy string        `json:"remedy,omitempty"`
	Cause  string        `json:"cause,omitempty"`
}

func (d dialogue) examine(ctx context.Context) error {
	g, err := d.gate()
	if err != nil {
		return err
	}
	machine, err := aiclient.ThisMachine()
	if err != nil {
		return err
	}
	var all []finding
	problems := 0
	doctor.Doctor{Installation: g.Installation, Machine: machine, Version: d.Version}.Examine(ctx, func(found doctor.Finding) {
		shown := finding{Check: found.Check, Status: found.Status, Detail: d.safe(found.Detail.In(d.language)), Remedy: d.safe(found.Remedy.In(d.language))}
		if found.Cause != nil {
			shown.Cause = d.safe(cause(found.Cause))
		}
		if all = append(all, shown); found.Status == doctor.Problem {
			problems++
		}
		if !d.json {
			d.showFinding(shown)
		}
	})
	switch {
	case d.json:
		err = d.print(all)
	case problems > 0:
		d.tell("\nProblems to fix: %d.", "\nProblemas por resolver: %d.", problems)
	default:
		d.tell("\nNo problem was found.", "\nNo se encontró ningún problema.")
	}
	if err == nil && problems > 0 {
		err = exit(1)
	}
	return err
}

func (d dialogue) showFinding(f finding) {
	label := map[doctor.Status]lang.Text{
		doctor.OK: lang.T("ok", "bien"), doctor.Unchecked: lang.T("untested", "sin probar"), doctor.Warning: lang.T("warning", "aviso"), doctor.Problem: lang.T("PROBLEM", "PROBLEMA"),
	}[f.Status]
	text := f.Detail
	if f.Cause != "" {
		text += "\n" + d.text("Detail: %s", "Detalle técnico: %s", f.Cause)
	}
	if f.Remedy != "" {
		text += "\n→ " + f.Remedy
	}
	d.paragraph(fmt.Sprintf("%-11s", label.In(d.language)), text)
}

// cause is an error without its closing advice, for a command that gives its own.
func cause(err error) string {
	text := lang.OneLine(err.Error())
	if end := strings.LastIndex(text, "). "); end >= 0 {
		return text[:end+1]
	}
	return text
}

func (d dialogue) probe(ctx context.Context, name string, samples doctor.Samples) error {
	_, session, err := d.session(ctx)
	if err != nil {
		return err
	}
	commerce, err := operators.FirstOwner().Choose(ctx, session.DB, name)
	if err != nil {
		return err
	}
	if err := d.administer(ctx, gate.Change{Action: "doctor probe", Needs: operators.AsOwner, Commerce: commerce.Name}); err != nil {
		return err
	}
	answers, err := doctor.Probe(ctx, session, commerce, samples)
	if err != nil {
		return err
	}
	system := runtime.GOOS + "/" + runtime.GOARCH
	if d.json {
		return d.print(struct {
			Version string          `json:"version"`
			System  string          `json:"system"`
			Sandbox bool            `json:"sandbox"`
			Answers []doctor.Answer `json:"answers"`
		}{d.Version, system, d.sandbox, answers})
	}
	d.say("tilopay-mcp %s, %s, sandbox: %t", d.Version, system, d.sandbox)
	d.tell("Field names and types only, with no values. * stands for a word that could be data.", "Solo nombres y tipos de campos, sin valores. * reemplaza una palabra que podría ser un dato.")
	for _, answer := range answers {
		heading := answer.Endpoint + ": " + answer.Outcome
		if answer.Status != 0 {
			heading += fmt.Sprintf(", HTTP %d", answer.Status)
		}
		if answer.Unknown {
			heading += ", no shape expected"
		}
		d.say("\n%s", heading)
		for _, field := range answer.Fields {
			d.say("%s", strings.TrimRight(fmt.Sprintf("  %-42s %-16s %s", cmp.Or(field.Path, "(whole reply)"), strings.Join(field.Types, "|"), field.Match), " "))
		}
	}
	return nil
}
