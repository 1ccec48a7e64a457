package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/mail"
	"tilopay-mcp/internal/cli/presets"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/operators"
)

func (w *wizard) codes(ctx context.Context) error {
	_, session, err := w.session(ctx)
	if err != nil {
		return err
	}
	stored, err := session.Destinations(ctx)
	if err != nil {
		return err
	}
	w.tell("Before a refund or a card charge, you get a six-digit code that the assistant cannot see. Nothing happens until you give it.",
		"Antes de un reembolso o un cobro a una tarjeta, usted recibe un código de seis dígitos que el asistente no puede ver. No pasa nada hasta que usted se lo dé.")
	if stored.SMTPURL != "" {
		w.tell("Codes go to %s.", "Los códigos llegan a %s.", stored.OwnerEmail)
		if change, err := w.yes(ctx, "Change that?", "¿Cambiarlo?"); !change {
			return err
		}
	}
	chosen, err := w.choose(ctx, pick(stored.SMTPURL != ""),
		lang.T("On this computer's screen", "En la pantalla de esta computadora"),
		lang.T("By email (also needed for employees, receipts and reminders)", "Por correo (necesario para empleados, recibos y recordatorios)"))
	switch {
	case err != nil:
		return err
	case chosen == 0:
		return w.codesOnScreen(ctx, stored)
	}
	return w.codesByMail(ctx, stored)
}

func (w *wizard) codesOnScreen(ctx context.Context, stored confirm.Destinations) error {
	if stored.SMTPURL != "" {
		stored.SMTPURL = ""
		err := w.administer(ctx, gate.Change{
			Action: "setup codes", Needs: operators.AsOwner, Summary: func() string { return "mail server removed" },
			Keyring: func(ctx context.Context, session *installation.Session) error {
				return session.StoreDestinations(ctx, stored)
			},
		})
		if err != nil {
			return err
		}
	}
	arrived, err := w.testCode(ctx, confirm.Courier{Dialog: w.Dialog}, confirm.Desktop)
	if err == nil && !arrived {
		w.tell("When the assistant asks for a code and no window shows it, run `tilopay-mcp codes` in a terminal.",
			"Cuando el asistente pida un código y ninguna ventana lo muestre, ejecute `tilopay-mcp codes` en una terminal.")
	}
	return err
}

// codesByMail stores a mail server only once a code has come through it, since a wrong one would block every approval.
func (w *wizard) codesByMail(ctx context.Context, stored confirm.Destinations) (err error) {
	w.tell("Use a mailbox that the assistant cannot read.", "Use un buzón que el asistente no pueda leer.")
	given := confirm.Destinations{OwnerEmail: stored.OwnerEmail}
	for {
		if given.OwnerEmail, err = w.address(ctx, lang.T("Your email", "Su correo"), given.OwnerEmail); err != nil {
			return err
		}
		if given.SMTPURL, err = w.mailServer(ctx, given.OwnerEmail); err != nil {
			return err
		}
		w.opened.Installation.Secrets.Add(given.Secrets()...)
		arrived, err := w.testCode(ctx, confirm.Courier{Destinations: given}, confirm.Email)
		if err != nil {
			return err
		}
		if arrived {
			return w.login(ctx, w.commerce, login{Destinations: given})
		}
		w.tell("This mail server was not stored, so codes go where they did before.", "No se guardó este servidor de correo, así que los códigos llegan adonde llegaban antes.")
		if again, err := w.again(ctx); err != nil || !again {
			return err
		}
	}
}

func (w *wizard) address(ctx context.Context, label lang.Text, usual string) (address string, err error) {
	_, err = w.input(ctx, label, usual, w.hint(lang.T("Type one address, such as ana@example.com.", "Escriba una dirección, como ana@example.com."), func(answer string) (err error) {
		address, err = mail.Address(answer)
		return err
	}))
	return address, err
}

// mailServer asks for the account that sends, and returns its smtp_url.
func (w *wizard) mailServer(ctx context.Context, owner string) (string, error) {
	providers := presets.MailProviders()
	var options []lang.Text
	for _, provider := range providers {
		options = append(options, lang.Plain(provider.Name))
	}
	usual := slices.IndexFunc(providers, func(p presets.MailProvider) bool { return p.Serves(owner) })
	if usual < 0 {
		usual = len(providers)
	}
	w.tell("Which service sends the mail? Outlook and Hotmail can receive codes, but seldom let a program send with a password.",
		"¿Cuál servicio envía los correos? Outlook y Hotmail pueden recibir códigos, pero rara vez dejan que un programa envíe con contraseña.")
	chosen, err := w.choose(ctx, usual, append(options, lang.T("Another mail server (SMTP)", "Otro servidor de correo (SMTP)"))...)
	if err != nil {
		return "", err
	}
	if chosen == len(providers) {
		return w.customMailServer(ctx, owner)
	}
	provider := providers[chosen]
	user, err := w.address(ctx, lang.T("The %s address that sends", "La dirección de %s que envía", provider.Name), owner)
	if err != nil {
		return "", err
	}
	w.tell("It needs an app password, not your usual one. Make one at %s.", "Se necesita una contraseña de aplicación, no la de siempre. Cree una en %s.", provider.Password)
	password, err := w.secret(ctx, lang.T("App password", "Contraseña de aplicación"))
	return provider.URL(user, strings.ReplaceAll(lang.OneLine(password), " ", "")), err // Google shows it in groups of four.
}

func (w *wizard) customMailServer(ctx context.Context, owner string) (_ string, err error) {
	var server presets.MailProvider
	server.Host, err = w.input(ctx, lang.T("Server", "Servidor"), "", func(answer string) error {
		if answer == "" || strings.ContainsAny(answer, " /@:") {
			return errors.New(w.text("Type only its name, such as mail.example.com.", "Escriba solo su nombre, como mail.example.com."))
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	server.Port, err = w.input(ctx, lang.T("Port", "Puerto"), "587", w.hint(lang.T("Type a number, usually 587 or 465.", "Escriba un número, por lo general 587 o 465."), func(answer string) error {
		_, err := number(answer, 1, 65535)
		return err
	}))
	if err != nil {
		return "", err
	}
	user, err := w.input(ctx, lang.T("User", "Usuario"), owner, func(string) error { return nil })
	if err != nil {
		return "", err
	}
	password, err := w.secret(ctx, lang.T("Mail password", "Contraseña del correo"))
	return server.URL(user, password), err
}

// testCode sends a code that approves nothing, the way that real ones go, and reports whether the merchant could type it back.
func (w *wizard) testCode(ctx context.Context, courier confirm.Courier, channel confirm.Channel) (arrived bool, err error) {
	n, err := rand.Int(rand.Reader, big.NewInt(1_000_000))
	if err != nil {
		return false, err
	}
	notice := confirm.Notice{Code: fmt.Sprintf("%06d", n), Language: w.language, Preview: confirm.Preview{
		Summary:     lang.T("A test from tilopay-mcp setup", "Una prueba de tilopay-mcp setup"),
		Details:     []confirm.Detail{confirm.Fact("Commerce", "Comercio", w.commerce)},
		Consequence: lang.T("This code approves nothing. Type it where setup is waiting.", "Este código no aprueba nada. Escríbalo donde la configuración lo espera."),
	}}
	switch took, err := courier.Deliver(ctx, channel, notice); {
	case err != nil:
		w.tell("The test message could not be sent. Check the server and the password.", "No se pudo enviar el mensaje de prueba. Revise el servidor y la contraseña.")
		w.detail(err)
		return false, nil
	case took == confirm.Terminal:
		w.tell("No window could be opened here.", "Aquí no se pudo abrir una ventana.")
		return false, nil
	case took == confirm.Email:
		w.tell("A test code was sent to %s. Look in the spam folder too.", "Se envió un código de prueba a %s. Revise también el correo no deseado.", courier.OwnerEmail)
	default:
		w.tell("A window shows a test code.", "Una ventana muestra un código de prueba.")
	}
	answer, err := w.input(ctx, lang.T("Test code (Enter if none came)", "Código de prueba (Enter si no llegó)"), "", func(answer string) error {
		if answer != "" && answer != notice.Code {
			return errors.New(w.text("That is not the code.", "Ese no es el código."))
		}
		return nil
	})
	if answer != "" {
		w.tell("That is right.", "Correcto.")
	}
	return answer != "", err
}
