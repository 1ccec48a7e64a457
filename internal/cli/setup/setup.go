// Package setup is the conversation that takes a merchant from nothing to a working assistant.
// Each step has a file, stores its own answers, and offers what is stored as the usual answer.
package setup

import (
	"context"
	"errors"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/cli/admin"
	"tilopay-mcp/internal/cli/aiclient"
	"tilopay-mcp/internal/cli/console"
	"tilopay-mcp/internal/gate"
)

// Wizard is one run of the setup.
type Wizard struct {
	console.Dialogue
	admin.Admin
	// Commerce names the account, and APIURL replaces Tilopay's address. Both may be empty.
	Commerce, APIURL string
	// Entry is what an assistant is told to run.
	Entry Entry
	// InWindow means that an assistant opened this setup, and so is connected already.
	InWindow bool
	// Practice leads to the sandbox, for a merchant who chooses it.
	Practice admin.Admin

	gate *gate.Gate
}

// Run holds the whole conversation. If it does not finish, the merchant has been told why.
func (w *Wizard) Run(ctx context.Context) (finished bool) {
	if w.InWindow {
		defer w.keepWindow(ctx)()
	}
	err := w.converse(ctx)
	if err == nil {
		return true
	}
	w.Say("")
	if !errors.Is(err, console.ErrNoAnswer) {
		w.Paragraph("", err.Error())
	}
	w.Tell("Setup stopped. The steps that you finished are saved; `tilopay-mcp setup` goes through them again.",
		"La configuración se detuvo. Los pasos que terminó quedaron guardados; "+
			"`tilopay-mcp setup` los repasa de nuevo.")
	return false
}

func (w *Wizard) converse(ctx context.Context) (err error) {
	if w.gate, err = w.Open(); err != nil {
		return err
	}
	if err := w.chooseLanguage(ctx); err != nil {
		return err
	}
	w.Tell("\nEnter takes the answer in [brackets]. Ctrl-C stops at any point.",
		"\nEnter acepta la respuesta entre [corchetes]. Ctrl-C detiene todo en cualquier momento.")
	practice, err := w.wantsPractice(ctx)
	if err != nil {
		return err
	}
	if practice {
		return w.trySandbox(ctx)
	}
	return w.linkAccount(ctx)
}

func (w *Wizard) chooseLanguage(ctx context.Context) error {
	w.Say("Idioma / Language")
	chosen, err := w.Choose(ctx, secondIf(w.Language == lang.English), lang.Plain("Español"), lang.Plain("English"))
	if err != nil {
		return err
	}
	w.Language = []lang.Language{lang.Spanish, lang.English}[chosen]
	return nil
}

func (w *Wizard) wantsPractice(ctx context.Context) (bool, error) {
	if w.Entry.Sandbox {
		return true, nil
	}
	if w.InWindow {
		w.Tell("Your assistant opened this window to link your Tilopay account.",
			"Su asistente abrió esta ventana para vincular su cuenta de Tilopay.")
		if aiclient.InBundle(w.Entry.Program) {
			w.Tell("To try a pretend gym instead, close it and turn on Sandbox in the extension's settings.",
				"Si prefiere probar con un gimnasio de ejemplo, ciérrela y "+
					"active el Modo de práctica en la configuración de la extensión.")
		}
		return false, nil
	}
	commerces, err := w.Commerces(ctx)
	if err != nil {
		return false, err
	}
	hasAccount := len(commerces) > 0 || w.Commerce != "" || w.APIURL != ""
	chosen, err := w.Choose(ctx, secondIf(hasAccount),
		lang.T("Try it on a pretend gym: no account, no real money",
			"Probar con un gimnasio de ejemplo: sin cuenta ni dinero real"),
		lang.T("Use my Tilopay account", "Usar mi cuenta de Tilopay"))
	return chosen == 0, err
}

// secondIf is the index of the second of two options if the condition holds, and else of the first.
func secondIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (w *Wizard) trySandbox(ctx context.Context) error {
	w.Admin = w.Practice
	w.Entry.Sandbox = true
	if err := w.SetSetting(ctx, "", "language", string(w.Language)); err != nil {
		return err
	}
	w.Say("")
	if err := w.practiceFiles(ctx); err != nil {
		return err
	}
	if err := w.assistant(ctx); err != nil {
		return err
	}
	w.finish()
	w.Tell("A refund asks for a code, which appears in a window or with `tilopay-mcp --sandbox codes`. "+
		"Run `tilopay-mcp setup` again to link your own account.",
		"Un reembolso pide un código, que aparece en una ventana o con `tilopay-mcp --sandbox codes`. "+
			"Ejecute `tilopay-mcp setup` de nuevo para vincular su propia cuenta.")
	return nil
}

type step struct {
	title lang.Text
	run   func(context.Context) error
}

func (w *Wizard) linkAccount(ctx context.Context) (err error) {
	if w.Commerce, err = w.CommerceOrDefault(ctx, w.Commerce); err != nil {
		return err
	}
	steps := []step{
		{lang.T("Your Tilopay account", "Su cuenta de Tilopay"), w.credentials},
		{lang.T("Your business", "Su negocio"), w.business},
		{lang.T("Subscription plans", "Planes de suscripción"), w.plans},
		{lang.T("Confirmation codes", "Códigos de confirmación"), w.codes},
		{lang.T("Mail to customers", "Correo para clientes"), w.customerMail},
		{lang.T("Caps", "Topes"), w.caps},
		{lang.T("Your files", "Sus archivos"), w.files},
	}
	if !w.InWindow {
		steps = append(steps, step{lang.T("Your assistant", "Su asistente"), w.assistant})
	}
	for i, step := range steps {
		w.Tell("\n── %d of %d: %s", "\n── %d de %d: %s", i+1, len(steps), step.title)
		if err := step.run(ctx); err != nil {
			return err
		}
	}
	w.finish()
	w.Tell("To make a backup, import a list or check that all is well, open the menu: `tilopay-mcp menu`",
		"Para hacer un respaldo, importar una lista o revisar que todo esté bien, abra el menú: `tilopay-mcp menu`")
	return nil
}

func (w *Wizard) assistant(ctx context.Context) error {
	installer := Installer{Dialogue: w.Dialogue, Entry: w.Entry}
	err := installer.Connect(ctx)
	w.Program = installer.Program // The download may be deleted once a copy is kept.
	return err
}

func (w *Wizard) finish() {
	w.Tell("\nDone. Ask your assistant: \"How were sales this week?\"",
		"\nListo. Pregúntele a su asistente: \"¿Cómo van las ventas de esta semana?\"")
}

func (w *Wizard) tryAgain(ctx context.Context) (bool, error) {
	chosen, err := w.Choose(ctx, 0,
		lang.T("Try again", "Intentar de nuevo"),
		lang.T("Leave it for later", "Dejarlo para después"))
	return chosen == 0 && err == nil, err
}
