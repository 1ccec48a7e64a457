package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/cli/backup"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/state/operators"
)

func (a *app) backupCommands() []*cobra.Command {
	var fromStdin bool
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Save the records and the program's keys, under a passphrase",
		Long: `Saves the records, the program's keys and the audit checkpoint in a new file,
encrypted with a passphrase. Tilopay's credentials, the mail password and
exported files are not in it.`,
		Example: "  tilopay-mcp backup tilopay-2027-03-17.age\n  tilopay-mcp backup --stdin tilopay-2027-03-17.age < passphrase.txt",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.dialogue(cmd.Context()).backUp(cmd.Context(), args[0], fromStdin)
		},
	}
	cmd.Flags().BoolVar(&fromStdin, "stdin", false, "read the passphrase from standard input instead of asking")
	return []*cobra.Command{cmd, a.restoreCommand()}
}

func (d dialogue) backUp(ctx context.Context, path string, fromStdin bool) error {
	_, session, err := d.session(ctx)
	if err != nil {
		return err
	}
	if path, err = filepath.Abs(path); err != nil {
		return err
	}
	if err := backup.CheckTarget(path); err != nil {
		return err
	}
	passphrase, err := d.newPassphrase(ctx, fromStdin)
	if err != nil {
		return err
	}
	// Logged first: the keys do not leave unrecorded, and the backup holds its own entry.
	if err := d.administer(ctx, gate.Change{Action: "backup", Needs: operators.AsOwner}); err != nil {
		return err
	}
	if err := backup.Save(ctx, session, path, passphrase); err != nil {
		return err
	}
	report, err := session.Log.Verify(ctx)
	if err != nil {
		return err
	}
	_, broken := report.Open()
	if d.json {
		return d.print(struct {
			Path        string `json:"path"`
			AuditBroken bool   `json:"audit_broken"`
		}{path, broken})
	}
	d.tell("Saved in %s. Keep a copy away from this computer. Without the passphrase no one can open it.",
		"Guardado en %s. Conserve una copia fuera de esta computadora. Sin la frase secreta nadie puede abrirlo.", path)
	if broken {
		d.tell("The audit log has a break, and so has the backup: run `tilopay-mcp audit verify`.",
			"La bitácora de auditoría tiene una ruptura, y el respaldo también: ejecute `tilopay-mcp audit verify`.")
	}
	return nil
}

// passphrase reads one from the person or, under --stdin, from the first line of input.
func (d dialogue) passphrase(ctx context.Context, fromStdin bool) (string, error) {
	switch {
	case isTerminal(d.Stdin):
		return d.secret(ctx, lang.T("Passphrase", "Frase secreta"))
	case !fromStdin:
		return "", errors.New("there is no terminal to ask for the passphrase at; pass --stdin and give it as one line")
	}
	line, err := bufio.NewReader(io.LimitReader(d.Stdin, 4096)).ReadString('\n')
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return strings.TrimSpace(line), err
}

func (d dialogue) newPassphrase(ctx context.Context, fromStdin bool) (string, error) {
	for {
		passphrase, err := d.passphrase(ctx, fromStdin)
		if err != nil {
			return "", err
		}
		if err := backup.CheckPassphrase(passphrase); !isTerminal(d.Stdin) {
			return passphrase, err
		} else if err != nil {
			d.tell("Use at least %d characters: four or five unrelated words.", "Use al menos %d caracteres: cuatro o cinco palabras sin relación.", backup.ShortestPassphrase)
			continue
		}
		if again, err := d.secret(ctx, lang.T("Once more", "Otra vez")); err != nil || again == passphrase {
			return passphrase, err
		}
		d.tell("The two differ.", "No coinciden.")
	}
}
