package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"tilopay-mcp/audit"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/cli/backup"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
)

func (a *app) restoreCommand() *cobra.Command {
	var fromStdin, replace bool
	cmd := &cobra.Command{
		Use:   "restore [FILE]",
		Short: "Bring a backup's records and keys to this machine",
		Long: `Brings a backup's records and keys to this machine, and says what must be
entered again. Records that are already here stay unless --replace is given.
If only their keys were lost, only the keys are restored.`,
		Example: "  tilopay-mcp restore tilopay-2027-03-17.age\n  tilopay-mcp restore --replace tilopay-2027-03-17.age",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			g, err := a.gate()
			if err != nil {
				return err
			}
			// The records must stay closed until they are in place, so their language is not known yet.
			a.Language = lang.System()
			path, err := a.fileArgument(cmd, args)
			if err != nil {
				return err
			}
			file, err := os.Open(path)
			if err != nil {
				return err
			}
			defer file.Close()
			request := backup.Request{Operator: a.Operator, Replace: replace}
			if request.Passphrase, err = a.passphrase(ctx, fromStdin); err != nil {
				return err
			}
			done, err := backup.Restore(ctx, g.Installation, file, request)
			switch {
			case err != nil && done.Aside != "":
				return fmt.Errorf("the restore stopped half way, and the earlier records are in %s: %w", done.Aside,
					err)
			case err != nil:
				refusal := lang.Text{EN: err.Error(), ES: refusalInSpanish(err)}
				return errors.New(a.Text("nothing was restored: %s", "no se restauró nada: %s", refusal))
			}
			a.speak(ctx)
			return a.finishRestore(ctx, done)
		},
	}
	cmd.Flags().BoolVar(&fromStdin, "stdin", false, "read the passphrase from standard input instead of asking")
	cmd.Flags().BoolVar(&replace, "replace", false, "move aside the records that are here")
	return cmd
}

// refusalInSpanish translates the refusals that a merchant is likely to meet.
func refusalInSpanish(err error) string {
	switch {
	case errors.Is(err, backup.ErrPassphrase):
		return "esa no es la frase secreta de este respaldo"
	case errors.Is(err, backup.ErrOccupied):
		return "aquí ya hay registros. `tilopay-mcp restore --replace` los aparta, " +
			"junto con todo lo hecho después del respaldo"
	case errors.Is(err, backup.ErrInUse):
		return "otro tilopay-mcp está usando los registros. " +
			"Cierre todos los asistentes que lo ejecutan e intente de nuevo"
	}
	return err.Error()
}

// finishRestore logs the restore, and says what is left to do.
func (a *app) finishRestore(ctx context.Context, done backup.Restored) error {
	_, session, err := a.Session(ctx)
	if err != nil {
		return err
	}
	missing, err := backup.FindMissing(ctx, session)
	if err != nil {
		return err
	}
	err = a.Administer(ctx, gate.Change{
		Action: "restore", Needs: operators.AsOwner,
		Summary: func() string {
			return fmt.Sprintf("backup=%s keys_only=%t replaced=%t", done.Made, done.KeysOnly, done.Aside != "")
		},
		Keyring: func(ctx context.Context, session *installation.Session) (err error) {
			if !a.sandbox {
				return nil
			}
			for _, commerce := range missing.Credentials {
				err = errors.Join(err, session.StoreCredentials(ctx, commerce, sandboxCredentials(commerce)))
			}
			missing.Credentials = []string{}
			return err
		},
		Apply: func(ctx context.Context, tx *database.Tx, _ operators.Operator) (err error) {
			for _, commerce := range missing.Credentials {
				err = errors.Join(err, operators.Unlink(ctx, tx, commerce))
			}
			return err
		},
	})
	if err != nil {
		return err
	}
	report, err := session.Log.Verify(ctx)
	if err != nil {
		return err
	}
	if a.json {
		return a.print(struct {
			backup.Restored
			Missing backup.Missing `json:"enter_again"`
			Audit   audit.Report   `json:"audit"`
		}{done, missing, report})
	}
	a.tellRestored(done, report)
	a.tellMissing(missing)
	return nil
}

func (a *app) tellRestored(done backup.Restored, report audit.Report) {
	if done.KeysOnly {
		a.Tell("The records here are as new as the backup or newer, so they were kept. Only their keys were restored.",
			"Los registros de aquí son tan recientes como el respaldo o más, así que se conservaron. "+
				"Solo se restauraron sus llaves.")
	} else {
		a.Tell("Restored the backup of %s. It knows of no later refund or charge, "+
			"so look in Tilopay's panel before repeating one. Stop using the old computer.",
			"Se restauró el respaldo del %s. "+
				"No conoce reembolsos ni cobros posteriores, "+
				"así que revise el panel de Tilopay antes de repetir uno. Deje de usar la computadora anterior.",
			done.Made.Time().Local().Format("2006-01-02 15:04 MST"))
	}
	if done.Aside != "" {
		a.Tell("The records that were here are in %s.", "Los registros que había aquí están en %s.", done.Aside)
	}
	switch _, broken := report.Open(); {
	case broken:
		a.Tell("The audit log lacks entries that it once had, or was altered, so writes are stopped. "+
			"Run `tilopay-mcp audit verify`, compare recent payments with Tilopay's panel, "+
			"then run `tilopay-mcp audit acknowledge`.",
			"A la bitácora de auditoría le faltan entradas que tuvo, o fue alterada, "+
				"así que los cambios están detenidos. "+
				"Ejecute `tilopay-mcp audit verify`, "+
				"compare los pagos recientes con el panel de Tilopay y luego ejecute `tilopay-mcp audit acknowledge`.")
	case report.Intact():
		a.Tell("The audit log is intact: %d entries.",
			"La bitácora de auditoría está intacta: %d entradas.", report.Entries)
	default:
		a.Tell("`tilopay-mcp audit verify` has something to report on the audit log.",
			"`tilopay-mcp audit verify` tiene algo que informar sobre la bitácora de auditoría.")
	}
}

func (a *app) tellMissing(missing backup.Missing) {
	for _, commerce := range missing.Credentials {
		a.Tell("Enter Tilopay's credentials again: `tilopay-mcp setup --commerce %s`.",
			"Ingrese de nuevo las credenciales de Tilopay: `tilopay-mcp setup --commerce %s`.", commerce)
	}
	if missing.Destinations {
		a.Tell("No mail server or phone is set here, so codes stay on this screen. "+
			"`tilopay-mcp setup` sets the mail, and connects your assistant.",
			"Aquí no hay servidor de correo ni teléfono, así que los códigos se quedan en esta pantalla. "+
				"`tilopay-mcp setup` configura el correo y conecta su asistente.")
	}
	for _, commerce := range missing.Hosted {
		a.Tell("Sign in to Tilopay's hosted server again: `tilopay-mcp connect --commerce %s`.",
			"Inicie sesión de nuevo en el servidor de Tilopay: `tilopay-mcp connect --commerce %s`.", commerce)
	}
}
