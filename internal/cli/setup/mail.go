package setup

import (
	"context"
	"slices"
	"strings"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/mail"
	"tilopay-mcp/internal/cli/console"
)

// customerMail asks for the server that writes to customers. It never changes where the owner's codes go.
func (w *Wizard) customerMail(ctx context.Context) error {
	stored, err := w.destinations(ctx)
	if err != nil {
		return err
	}
	if stored.MailsEveryCode() {
		w.Tell("Links, receipts and reminders go through the same mail server as your codes.",
			"Los enlaces, recibos y recordatorios salen por el mismo servidor de correo que sus códigos.")
		return nil
	}
	w.Tell("To email links, receipts and reminders, the program needs a mail account. WhatsApp needs none. "+
		"Your own codes stay on this computer. Those that an employee asks for come to your email.",
		"Para enviar enlaces, recibos y recordatorios por correo, el programa necesita una cuenta de correo. "+
			"WhatsApp no la necesita. Sus propios códigos se quedan en esta computadora. "+
			"Los que pida un empleado le llegan a su correo.")
	const keep, change, remove = 0, 1, 2
	options := []lang.Text{lang.T("Not now", "Ahora no"), lang.T("Add a mail account", "Agregar una cuenta de correo")}
	if stored.SMTPURL != "" {
		options = []lang.Text{
			lang.T("Keep the mail account", "Conservar la cuenta de correo"),
			lang.T("Change it", "Cambiarla"),
			lang.T("Remove it", "Quitarla"),
		}
	}
	chosen, err := w.Choose(ctx, keep, options...)
	if err != nil {
		return err
	}
	stored.Codes = confirm.OnScreen
	switch chosen {
	case change:
		w.warnOfMailboxes()
		return w.changeMail(ctx, stored, "mail server changed")
	case remove:
		stored.SMTPURL = ""
		return w.storeDestinations(ctx, stored, "mail server removed")
	}
	return nil
}

// changeMail stores the destinations with a new mail server, but only once a code has come through it:
// a wrong one would block every approval that goes by mail.
func (w *Wizard) changeMail(ctx context.Context, given confirm.Destinations, summary string) (err error) {
	for {
		if given.OwnerEmail, err = w.askAddress(ctx, lang.T("Your email", "Su correo"), given.OwnerEmail); err != nil {
			return err
		}
		if given.SMTPURL, err = w.askMailServer(ctx, given.OwnerEmail); err != nil {
			return err
		}
		w.gate.Installation.Secrets.Add(given.Secrets()...)
		arrived, err := w.testCode(ctx, confirm.Courier{Destinations: given}, confirm.Email)
		if err != nil {
			return err
		}
		if arrived {
			return w.storeDestinations(ctx, given, summary)
		}
		w.Tell("This mail server was not stored, so codes go where they did before.",
			"No se guardó este servidor de correo, así que los códigos llegan adonde llegaban antes.")
		if again, err := w.tryAgain(ctx); !again {
			return err
		}
	}
}

func (w *Wizard) askAddress(ctx context.Context, label lang.Text, usual string) (string, error) {
	answer, err := w.Input(ctx, console.Question{
		Label: label,
		Usual: usual,
		Valid: func(answer string) bool {
			_, err := mail.Address(answer)
			return err == nil
		},
		Advice: lang.T("Type one address, such as ana@example.com.", "Escriba una dirección, como ana@example.com."),
	})
	if err != nil {
		return "", err
	}
	return mail.Address(answer)
}

// askMailServer asks for the account that sends, and returns its smtp_url.
func (w *Wizard) askMailServer(ctx context.Context, owner string) (string, error) {
	providers := mailProviders()
	var options []lang.Text
	for _, provider := range providers {
		options = append(options, lang.Plain(provider.name))
	}
	other := len(options)
	options = append(options, lang.T("Another mail server (SMTP)", "Otro servidor de correo (SMTP)"))
	usual := slices.IndexFunc(providers, func(p mailProvider) bool { return p.serves(owner) })
	if usual < 0 {
		usual = other
	}
	w.Tell("Which service sends the mail? "+
		"Outlook and Hotmail can receive codes, but seldom let a program send with a password.",
		"¿Cuál servicio envía los correos? "+
			"Outlook y Hotmail pueden recibir códigos, pero rara vez dejan que un programa envíe con contraseña.")
	chosen, err := w.Choose(ctx, usual, options...)
	if err != nil {
		return "", err
	}
	if chosen == other {
		return w.askOtherServer(ctx, owner)
	}
	return w.askProviderAccount(ctx, providers[chosen], owner)
}

func (w *Wizard) askProviderAccount(ctx context.Context, provider mailProvider, owner string) (string, error) {
	label := lang.T("The %s address that sends", "La dirección de %s que envía", provider.name)
	user, err := w.askAddress(ctx, label, owner)
	if err != nil {
		return "", err
	}
	w.Tell("It needs an app password, not your usual one. Make one at %s.",
		"Se necesita una contraseña de aplicación, no la de siempre. Cree una en %s.", provider.passwordPage)
	password, err := w.Secret(ctx, lang.T("App password", "Contraseña de aplicación"))
	password = strings.ReplaceAll(lang.OneLine(password), " ", "") // Google shows it in groups of four.
	return provider.url(user, password), err
}

func (w *Wizard) askOtherServer(ctx context.Context, owner string) (string, error) {
	host, err := w.Input(ctx, console.Question{
		Label: lang.T("Server", "Servidor"),
		Valid: func(answer string) bool { return answer != "" && !strings.ContainsAny(answer, " /@:") },
		Advice: lang.T("Type only its name, such as mail.example.com.",
			"Escriba solo su nombre, como mail.example.com."),
	})
	if err != nil {
		return "", err
	}
	port, err := w.Input(ctx, console.Question{
		Label:  lang.T("Port", "Puerto"),
		Usual:  "587",
		Valid:  console.Between(1, 65535),
		Advice: lang.T("Type a number, usually 587 or 465.", "Escriba un número, por lo general 587 o 465."),
	})
	if err != nil {
		return "", err
	}
	user, err := w.Input(ctx, console.Question{Label: lang.T("User", "Usuario"), Usual: owner})
	if err != nil {
		return "", err
	}
	password, err := w.Secret(ctx, lang.T("Mail password", "Contraseña del correo"))
	return mailProvider{host: host, port: port}.url(user, password), err
}
