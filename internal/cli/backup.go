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
	"tilopay-mcp/internal/cli/console"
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
		Example: "  tilopay-mcp backup tilopay-2027-03-17.age\n" +
			"  tilopay-mcp backup --stdin tilopay-2027-03-17.age < passphrase.txt",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			a.speak(cmd.Context())
			return a.backUp(cmd.Context(), args[0], fromStdin)
		},
	}
	cmd.Flags().BoolVar(&fromStdin, "stdin", false, "read the passphrase from standard input instead of asking")
	return []*cobra.Command{cmd, a.restoreCommand()}
}

func (a *app) backUp(ctx context.Context, path string, fromStdin bool) error {
	_, session, err := a.Session(ctx)
	if err != nil {
		return err
	}
	if path, err = filepath.Abs(path); err != nil {
		return err
	}
	if err := backup.CheckTarget(path); err != nil {
		return err
	}
	passphrase, err := a.newPassphrase(ctx, fromStdin)
	if err != nil {
		return err
	}
	// Logged first: the keys do not leave unrecorded, and the backup holds its own entry.
	if err := a.Administer(ctx, gate.Change{Action: gate.BackupAction, Needs: operators.AsOwner}); err != nil {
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
	if a.json {
		return a.print(struct {
			Path        string `json:"path"`
			AuditBroken bool   `json:"audit_broken"`
		}{path, broken})
	}
	a.Tell("Saved in %s. Keep a copy away from this computer. Without the passphrase no one can open it.",
		"Guardado en %s. Conserve una copia fuera de esta computadora. Sin la frase secreta nadie puede abrirlo.", path)
	if broken {
		a.Tell("The audit log has a break, and so has the backup: run `tilopay-mcp audit verify`.",
			"La bitácora de auditoría tiene una ruptura, y el respaldo también: ejecute `tilopay-mcp audit verify`.")
	}
	return nil
}

// passphrase reads one from the person or, under --stdin, from the first line of input.
func (a *app) passphrase(ctx context.Context, fromStdin bool) (string, error) {
	switch {
	case console.IsTerminal(a.Stdin):
		return a.Secret(ctx, lang.T("Passphrase", "Frase secreta"))
	case !fromStdin:
		return "", errors.New("there is no terminal to ask for the passphrase at; pass --stdin and give it as one line")
	}
	line, err := bufio.NewReader(io.LimitReader(a.Stdin, 4096)).ReadString('\n')
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return strings.TrimSpace(line), err
}

func (a *app) newPassphrase(ctx context.Context, fromStdin bool) (string, error) {
	for {
		passphrase, err := a.passphrase(ctx, fromStdin)
		if err != nil {
			return "", err
		}
		err = backup.CheckPassphrase(passphrase)
		if !console.IsTerminal(a.Stdin) {
			return passphrase, err
		}
		if err != nil {
			a.Tell("Use at least %d characters: four or five unrelated words.",
				"Use al menos %d caracteres: cuatro o cinco palabras sin relación.", backup.ShortestPassphrase)
			continue
		}
		if again, err := a.Secret(ctx, lang.T("Once more", "Otra vez")); err != nil || again == passphrase {
			return passphrase, err
		}
		a.Tell("The two differ.", "No coinciden.")
	}
}
