package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/cli/doctor"
	"tilopay-mcp/internal/cli/presets"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/state/settings"
	"tilopay-mcp/internal/tilopay"
)

func (w *wizard) credentials(ctx context.Context) error {
	// Better learned now than after typing three secrets.
	if finding := doctor.Keyring(ctx, w.Keyring); finding.Status != doctor.OK {
		return errors.New(finding.Detail.In(w.language) + " " + finding.Remedy.In(w.language))
	}
	ask, err := w.needsCredentials(ctx)
	if err == nil && !ask {
		w.tell("The account %s is linked.", "La cuenta %s está vinculada.", w.commerce)
		ask, err = w.yes(ctx, "Enter new credentials?", "¿Ingresar credenciales nuevas?")
	}
	if err == nil && ask {
		err = w.askCredentials(ctx)
	}
	if err != nil {
		return err
	}
	// Stored even when it is the system's, because a client starts the program with no locale.
	return w.setSetting(ctx, "", "language", string(w.language))
}

// needsCredentials also refuses anyone but an owner, once there is one.
func (w *wizard) needsCredentials(ctx context.Context) (bool, error) {
	db, err := w.database(ctx)
	if db == nil {
		return true, err
	}
	commerces, err := operators.Commerces(ctx, db)
	if err != nil || len(commerces) == 0 {
		return true, err
	}
	actor, err := operators.Get(ctx, db, w.operator)
	if err == nil {
		err = actor.Require(operators.AsOwner)
	}
	at := slices.IndexFunc(commerces, func(c operators.Commerce) bool { return c.Name == w.commerce })
	if err != nil || at < 0 {
		return true, err
	}
	_, session, err := w.session(ctx)
	if err != nil {
		return true, err
	}
	if _, err = session.Tilopay(commerces[at])(ctx); fault.Is(err, fault.NotConfigured) {
		return true, nil
	}
	return false, err
}

func (w *wizard) askCredentials(ctx context.Context) (err error) {
	w.tell("Open Tilopay's panel and go to Admin, Tilopay Checkout. Paste each of the three values here. Nothing shows as you paste. They are kept in this computer's keyring, and the assistant never sees them.",
		"Abra el panel de Tilopay y vaya a Admin, Tilopay Checkout. Pegue aquí cada uno de los tres valores. No se ve nada al pegar. Se guardan en el llavero de esta computadora, y el asistente nunca los ve.")
	if w.apiURL != "" {
		w.tell("They will be sent to %s.", "Se enviarán a %s.", w.apiURL)
	}
	for {
		given := tilopay.Credentials{URL: w.apiURL}
		for _, field := range []struct {
			label  lang.Text
			answer *string
		}{
			{lang.T("API user", "Usuario API (API user)"), &given.User},
			{lang.T("API password", "Contraseña API (API password)"), &given.Password},
			{lang.T("API key", "Llave API (API key)"), &given.Key},
		} {
			if *field.answer, err = w.secret(ctx, field.label); err != nil {
				return err
			}
			*field.answer = lang.OneLine(*field.answer) // A copy from a web page can bring invisible characters.
		}
		w.tell("Trying them…", "Probándolos…")
		refusal := w.tryCredentials(ctx, given)
		if refusal == nil {
			if err = w.login(ctx, w.commerce, login{Credentials: given}); err == nil {
				w.tell("Tilopay accepted them.", "Tilopay los aceptó.")
			}
			return err
		}
		if fault.Is(refusal, fault.NotConfigured) || given.Check() != nil {
			w.tell("Tilopay did not accept them, so nothing was stored. They are not the email and password that open the panel.",
				"Tilopay no los aceptó, así que no se guardó nada. No son el correo y la contraseña con que entra al panel.")
		} else {
			w.tell("Tilopay gave no usable answer, so nothing was stored. Check the internet connection.",
				"Tilopay no dio una respuesta útil, así que no se guardó nada. Revise la conexión a internet.")
		}
		w.detail(refusal)
		if again, err := w.again(ctx); err != nil || !again {
			return errNoAnswer
		}
	}
}

func (w *wizard) detail(err error) {
	w.paragraph("  ", w.text("Detail: %s", "Detalle técnico: %s", cause(err)))
}

func (w *wizard) again(ctx context.Context) (bool, error) {
	chosen, err := w.choose(ctx, 0, lang.T("Try again", "Intentar de nuevo"), lang.T("Leave it for later", "Dejarlo para después"))
	return chosen == 0, err
}

func (w *wizard) profile(ctx context.Context) error {
	rules, err := w.settings(ctx, w.commerce)
	if err != nil {
		return err
	}
	short := lang.T("Use 100 characters at most.", "Use 100 caracteres como máximo.")
	suggested := map[string]string{}
	for _, question := range []struct {
		key         string
		label, hint lang.Text
	}{
		{"business_name", lang.T("Name of the business", "Nombre del negocio"), short},
		{"business_line", lang.T("What it does", "A qué se dedica"), short},
		{"country", lang.T("Country (CR, PA, GT…)", "País (CR, PA, GT…)"), lang.T("Type two letters, such as CR for Costa Rica.", "Escriba dos letras, como CR para Costa Rica.")},
		{"timezone", lang.T("Time zone", "Zona horaria"), lang.T("Type a name such as America/Panama.", "Escriba un nombre como America/Panama.")},
		{"currency", lang.T("Usual currency", "Moneda habitual"), lang.T("Type three letters, such as CRC or USD.", "Escriba tres letras, como CRC o USD.")},
	} {
		usual, found := suggested[question.key]
		if !found {
			usual = rules.Values[question.key]
		}
		var value string
		_, err := w.input(ctx, question.label, usual, w.hint(question.hint, func(answer string) (err error) {
			_, value, err = settings.Normalise(question.key, answer)
			return err
		}))
		if err != nil {
			return err
		}
		if value == rules.Values[question.key] {
			continue
		}
		if err := w.setSetting(ctx, w.commerce, question.key, value); err != nil {
			return fmt.Errorf("%s: %w", question.key, err)
		}
		if country, known := presets.CountryOf(value); known && question.key == "country" {
			suggested = map[string]string{"timezone": country.Zone, "currency": country.Currency}
		}
	}
	return nil
}
