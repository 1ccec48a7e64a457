package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/loopback"
	"tilopay-mcp/internal/cli/aiclient"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
)

// wizard is one run of `setup`. Each step stores its own answers, and offers what is stored as the usual answer.
type wizard struct {
	dialogue
	commerce, apiURL string
	// program is what the client was told to run.
	program string
}

func (a *app) setupCommands() []*cobra.Command {
	cobra.MousetrapHelpText = "" // So that a double click on Windows reaches offerSetup.
	var w wizard
	setup := &cobra.Command{
		Use:   "setup",
		Short: "Link your Tilopay account and your AI client, step by step",
		Long: `Asks, in Spanish or English, for your Tilopay credentials, your business, your
plans, where confirmation codes go, your caps and your AI client. It is safe to
run again: Enter keeps what is set. Scripts use login --stdin, config, operators
and install instead.`,
		Example: "  tilopay-mcp setup\n  tilopay-mcp setup --sandbox\n  tilopay-mcp setup --commerce panama",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !a.attended() {
				return errors.New("setup asks questions, so it needs a terminal. A script can use `tilopay-mcp login --stdin` and `tilopay-mcp install CLIENT`")
			}
			if _, err := loopback.SecureURL(w.apiURL); err != nil && w.apiURL != "" {
				return fmt.Errorf("--api-url %w", err)
			}
			w.dialogue = a.dialogue(cmd.Context())
			return w.run(cmd.Context())
		},
	}
	setup.Flags().StringVar(&w.commerce, "commerce", "", "name this account, to hold several")
	setup.Flags().StringVar(&w.apiURL, "api-url", "", "send the credentials to this address instead of Tilopay's")
	a.addServeFlags(setup)
	return []*cobra.Command{setup, a.installCommand(), a.doctorCommand()}
}

// offerSetup proposes `setup` to a person who runs the bare program before anything is linked.
func (a *app) offerSetup(cmd *cobra.Command) (offered bool, err error) {
	if cmd.HasParent() || a.sandbox || !a.attended() || database.Exists(a.dir.Database()) {
		return false, nil
	}
	ctx := cmd.Context()
	w := wizard{dialogue: a.dialogue(ctx)}
	w.tell("tilopay-mcp lets an AI assistant work with your Tilopay account, within limits that you set. No account is linked yet.",
		"tilopay-mcp permite que un asistente de IA trabaje con su cuenta de Tilopay, con los límites que usted fije. Aún no hay una cuenta vinculada.")
	chosen, err := w.choose(ctx, 0, lang.T("Set it up now", "Configurarlo ahora"), lang.T("Not now", "Ahora no"))
	if err != nil || chosen == 1 {
		w.tell("`tilopay-mcp setup` starts it later, and `tilopay-mcp --help` lists the rest.", "`tilopay-mcp setup` lo inicia después, y `tilopay-mcp --help` muestra lo demás.")
		return true, nil
	}
	err = w.run(ctx)
	if runtime.GOOS == "windows" { // A window opened by a double click closes with the program.
		_, _ = a.ask(ctx, w.text("Press Enter to close. ", "Presione Enter para cerrar. "), false)
	}
	return true, err
}

// run holds the whole conversation, and says how it ended.
func (w *wizard) run(ctx context.Context) error {
	err := w.converse(ctx)
	if err == nil {
		return nil
	}
	w.say("")
	if !errors.Is(err, errNoAnswer) {
		w.paragraph("", err.Error())
	}
	w.tell("Setup stopped. The steps that you finished are saved; `tilopay-mcp setup` goes through them again.",
		"La configuración se detuvo. Los pasos que terminó quedaron guardados; `tilopay-mcp setup` los repasa de nuevo.")
	return exit(1)
}

func (w *wizard) converse(ctx context.Context) error {
	if _, err := w.gate(); err != nil {
		return err
	}
	w.say("Idioma / Language")
	languages := []lang.Language{lang.Spanish, lang.English}
	chosen, err := w.choose(ctx, pick(w.language == lang.English), lang.Plain("Español"), lang.Plain("English"))
	if err != nil {
		return err
	}
	w.language = languages[chosen]
	w.tell("\nEnter takes the answer in [brackets]. Ctrl-C stops at any point.", "\nEnter acepta la respuesta entre [corchetes]. Ctrl-C detiene todo en cualquier momento.")
	if w.sandbox {
		return w.trySandbox(ctx)
	}
	chosen, err = w.choose(ctx, pick(database.Exists(w.dir.Database()) || w.commerce != "" || w.apiURL != ""),
		lang.T("Try it on a pretend gym: no account, no real money", "Probar con un gimnasio de ejemplo: sin cuenta ni dinero real"),
		lang.T("Use my Tilopay account", "Usar mi cuenta de Tilopay"))
	switch {
	case err != nil:
		return err
	case chosen == 1:
		return w.linkAccount(ctx)
	}
	w.app = &app{Host: w.Host, sandbox: true, operator: operators.DefaultName, readOnly: w.readOnly, toolsets: w.toolsets}
	return errors.Join(w.trySandbox(ctx), w.close(ctx))
}

// pick is the index of the second of two options if the condition holds, and else of the first.
func pick(second bool) int {
	if second {
		return 1
	}
	return 0
}

func (w *wizard) trySandbox(ctx context.Context) error {
	if err := w.setSetting(ctx, "", "language", string(w.language)); err != nil {
		return err
	}
	w.say("")
	if err := w.client(ctx); err != nil {
		return err
	}
	w.finish()
	w.tell("A refund asks for a code, which appears in a window or with `tilopay-mcp --sandbox codes`. Run `tilopay-mcp setup` again to link your own account.",
		"Un reembolso pide un código, que aparece en una ventana o con `tilopay-mcp --sandbox codes`. Ejecute `tilopay-mcp setup` de nuevo para vincular su propia cuenta.")
	return nil
}

func (w *wizard) linkAccount(ctx context.Context) (err error) {
	if w.commerce, err = w.commerceOrDefault(ctx, w.commerce); err != nil {
		return err
	}
	steps := []struct {
		title lang.Text
		run   func(context.Context) error
	}{
		{lang.T("Your Tilopay account", "Su cuenta de Tilopay"), w.credentials},
		{lang.T("Your business", "Su negocio"), w.profile},
		{lang.T("Subscription plans", "Planes de suscripción"), w.plans},
		{lang.T("Confirmation codes", "Códigos de confirmación"), w.codes},
		{lang.T("Caps", "Topes"), w.caps},
		{lang.T("Your assistant", "Su asistente"), w.client},
	}
	for i, step := range steps {
		w.tell("\n── %d of %d: %s", "\n── %d de %d: %s", i+1, len(steps), step.title)
		if err := step.run(ctx); err != nil {
			return err
		}
	}
	w.finish()
	w.tell("`tilopay-mcp doctor` checks everything, and `tilopay-mcp backup FILE` saves your records.",
		"`tilopay-mcp doctor` revisa todo, y `tilopay-mcp backup ARCHIVO` respalda sus registros.")
	return nil
}

func (w *wizard) client(ctx context.Context) (err error) {
	w.program, err = w.connectClient(ctx)
	return err
}

func (w *wizard) finish() {
	w.tell("\nDone. Ask your assistant: \"How were sales this week?\"", "\nListo. Pregúntele a su asistente: \"¿Cómo van las ventas de esta semana?\"")
	if w.program == "" {
		w.program, _ = aiclient.Program() // Without it there is only no hint.
	}
	if w.program != "" && !aiclient.OnPath(w.program) {
		w.tell("Where a command says tilopay-mcp, type `%s`.", "Donde un comando diga tilopay-mcp, escriba `%s`.", shellWord(w.program))
	}
}
