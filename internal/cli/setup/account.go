package setup

import (
	"context"
	"errors"
	"slices"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/cli/admin"
	"tilopay-mcp/internal/cli/console"
	"tilopay-mcp/internal/cli/doctor"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay"
)

func (w *Wizard) credentials(ctx context.Context) error {
	// A locked keyring is better learned of before three secrets are typed.
	if finding := doctor.Keyring(ctx, w.gate.Installation.Keyring); finding.Status != doctor.OK {
		return errors.New(finding.Detail.In(w.Language) + " " + finding.Remedy.In(w.Language))
	}
	linked, err := w.isLinked(ctx)
	if err != nil {
		return err
	}
	ask := true
	if linked {
		w.Tell("The account %s is linked.", "La cuenta %s está vinculada.", w.Commerce)
		if ask, err = w.Yes(ctx, "Enter new credentials?", "¿Ingresar credenciales nuevas?"); err != nil {
			return err
		}
	}
	if ask {
		if err := w.link(ctx); err != nil {
			return err
		}
	}
	// The language is stored even when it is the system's, because a client starts the program with no locale.
	return w.SetSetting(ctx, "", "language", string(w.Language))
}

// isLinked also refuses anyone but an owner, once there is one.
func (w *Wizard) isLinked(ctx context.Context) (bool, error) {
	commerces, err := w.Commerces(ctx)
	if err != nil || len(commerces) == 0 {
		return false, err
	}
	actor, err := w.actor(ctx)
	if err != nil {
		return false, err
	}
	if err := actor.Require(operators.AsOwner); err != nil {
		return false, err
	}
	at := slices.IndexFunc(commerces, func(c operators.Commerce) bool { return c.Name == w.Commerce })
	if at < 0 {
		return false, nil
	}
	_, session, err := w.Session(ctx)
	if err != nil {
		return false, err
	}
	_, err = session.Tilopay(commerces[at])(ctx)
	if fault.Is(err, fault.NotConfigured) {
		return false, nil
	}
	return true, err
}

// actor is the operator who is running the setup.
func (w *Wizard) actor(ctx context.Context) (operators.Operator, error) {
	db, err := w.Records(ctx)
	if err != nil {
		return operators.Operator{}, err
	}
	return operators.Get(ctx, db, w.Operator)
}

// link asks for credentials until Tilopay accepts some, and stores those.
func (w *Wizard) link(ctx context.Context) error {
	w.Tell("Open Tilopay's panel and go to Admin, Tilopay Checkout. Paste each of the three values here. "+
		"Nothing shows as you paste. They are kept in this computer's keyring, and the assistant never sees them.",
		"Abra el panel de Tilopay y vaya a Admin, Tilopay Checkout. Pegue aquí cada uno de los tres valores. "+
			"No se ve nada al pegar. Se guardan en el llavero de esta computadora, y el asistente nunca los ve.")
	if w.APIURL != "" {
		w.Tell("They will be sent to %s.", "Se enviarán a %s.", w.APIURL)
	}
	for {
		given, err := w.askCredentials(ctx)
		if err != nil {
			return err
		}
		w.Tell("Trying them…", "Probándolos…")
		refusal := w.TryCredentials(ctx, given)
		if refusal == nil {
			w.Tell("Tilopay accepted them.", "Tilopay los aceptó.")
			return w.Login(ctx, w.Commerce, admin.Secrets{Credentials: given})
		}
		if fault.Is(refusal, fault.NotConfigured) || given.Check() != nil {
			w.Tell("Tilopay did not accept them, so nothing was stored. "+
				"They are not the email and password that open the panel.",
				"Tilopay no los aceptó, así que no se guardó nada. "+
					"No son el correo y la contraseña con que entra al panel.")
		} else {
			w.Tell("Tilopay gave no usable answer, so nothing was stored. Check the internet connection.",
				"Tilopay no dio una respuesta útil, así que no se guardó nada. Revise la conexión a internet.")
		}
		w.Detail(refusal)
		if again, err := w.tryAgain(ctx); err != nil || !again {
			return console.ErrNoAnswer
		}
	}
}

func (w *Wizard) askCredentials(ctx context.Context) (tilopay.Credentials, error) {
	given := tilopay.Credentials{URL: w.APIURL}
	fields := []struct {
		label lang.Text
		value *string
	}{
		{lang.T("API user", "Usuario API (API user)"), &given.User},
		{lang.T("API password", "Contraseña API (API password)"), &given.Password},
		{lang.T("API key", "Llave API (API key)"), &given.Key},
	}
	for _, field := range fields {
		answer, err := w.Secret(ctx, field.label)
		if err != nil {
			return given, err
		}
		*field.value = lang.OneLine(answer) // A copy from a web page can bring invisible characters.
	}
	return given, nil
}
