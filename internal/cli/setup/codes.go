package setup

import (
	"context"
	"crypto/rand"
	"fmt"
	"math/big"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/cli/console"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/operators"
)

// codes asks where codes go. The mail server for customers has a step of its own.
func (w *Wizard) codes(ctx context.Context) error {
	stored, err := w.destinations(ctx)
	if err != nil {
		return err
	}
	w.Tell("Before a refund or a card charge, you get a six-digit code that the assistant cannot see. "+
		"Nothing happens until you give it.",
		"Antes de un reembolso o un cobro a una tarjeta, usted recibe un código de seis dígitos que el "+
			"asistente no puede ver. No pasa nada hasta que usted se lo dé.")
	if stored.MailsEveryCode() {
		w.Tell("Codes go to %s.", "Los códigos llegan a %s.", stored.OwnerEmail)
		w.warnOfMailboxes()
		if change, err := w.Yes(ctx, "Change that?", "¿Cambiarlo?"); !change {
			return err
		}
	}
	hasScreen := w.gate.Dialog != nil
	screen := lang.T("On this computer's screen (suggested)", "En la pantalla de esta computadora (recomendado)")
	if !hasScreen {
		screen = lang.T("In a terminal of this computer, which has no screen to show them on",
			"En una terminal de esta computadora, que no tiene pantalla donde mostrarlos")
	}
	email := lang.T("By email (choose this if others use this computer)",
		"Por correo (elija esto si otras personas usan esta computadora)")
	chosen, err := w.Choose(ctx, secondIf(!hasScreen && stored.Codes != confirm.OnScreen), screen, email)
	if err != nil {
		return err
	}
	if chosen == 0 {
		return w.codesOnScreen(ctx, stored)
	}
	return w.codesByMail(ctx, stored)
}

func (w *Wizard) warnOfMailboxes() {
	w.Tell("The mailbox that sends a code keeps a copy too, in its Sent folder. "+
		"The assistant must be able to read neither that mailbox nor the one that receives.",
		"El buzón que envía un código también guarda una copia, en Enviados. "+
			"El asistente no debe poder leer ni ese buzón ni el que lo recibe.")
}

func (w *Wizard) codesOnScreen(ctx context.Context, stored confirm.Destinations) error {
	if stored.Codes != confirm.OnScreen {
		stored.Codes = confirm.OnScreen
		if err := w.storeDestinations(ctx, stored, "codes on screen"); err != nil {
			return err
		}
	}
	if w.gate.Dialog != nil {
		arrived, err := w.testCode(ctx, confirm.Courier{Dialog: w.gate.Dialog}, confirm.Desktop)
		if err != nil || arrived {
			return err
		}
	}
	w.Tell("When the assistant asks for a code and no window shows it, run `tilopay-mcp codes` in a terminal.",
		"Cuando el asistente pida un código y ninguna ventana lo muestre, "+
			"ejecute `tilopay-mcp codes` en una terminal.")
	return nil
}

func (w *Wizard) codesByMail(ctx context.Context, stored confirm.Destinations) error {
	if !stored.MailsEveryCode() { // An owner whose codes go by mail has just been warned.
		w.warnOfMailboxes()
	}
	stored.Codes = confirm.ByEmail
	return w.changeMail(ctx, stored, "codes by email")
}

func (w *Wizard) destinations(ctx context.Context) (confirm.Destinations, error) {
	_, session, err := w.Session(ctx)
	if err != nil {
		return confirm.Destinations{}, err
	}
	return session.Destinations(ctx)
}

// storeDestinations replaces them all. The summary goes in the audit log.
func (w *Wizard) storeDestinations(ctx context.Context, destinations confirm.Destinations, summary string) error {
	return w.Administer(ctx, gate.Change{
		Action:  "setup codes",
		Needs:   operators.AsOwner,
		Summary: func() string { return summary },
		Keyring: func(ctx context.Context, session *installation.Session) error {
			return session.StoreDestinations(ctx, destinations)
		},
	})
}

// testCode sends a code that approves nothing, the way that real ones go.
// It reports whether the merchant could type it back.
func (w *Wizard) testCode(ctx context.Context, courier confirm.Courier, channel confirm.Channel) (bool, error) {
	notice, err := w.testNotice()
	if err != nil {
		return false, err
	}
	took, err := courier.Deliver(ctx, channel, notice)
	switch {
	case err != nil:
		w.Tell("The test message could not be sent. Check the server and the password.",
			"No se pudo enviar el mensaje de prueba. Revise el servidor y la contraseña.")
		w.Detail(err)
		return false, nil
	case took == confirm.Terminal:
		w.Tell("No window could be opened here.", "Aquí no se pudo abrir una ventana.")
		return false, nil
	case took == confirm.Email:
		w.Tell("A test code was sent to %s. Look in the spam folder too.",
			"Se envió un código de prueba a %s. Revise también el correo no deseado.", courier.OwnerEmail)
	default:
		w.Tell("A window shows a test code.", "Una ventana muestra un código de prueba.")
	}
	answer, err := w.Input(ctx, console.Question{
		Label:  lang.T("Test code (Enter if none came)", "Código de prueba (Enter si no llegó)"),
		Valid:  func(answer string) bool { return answer == "" || answer == notice.Code },
		Advice: lang.T("That is not the code.", "Ese no es el código."),
	})
	if answer == "" {
		return false, err
	}
	w.Tell("That is right.", "Correcto.")
	return true, nil
}

func (w *Wizard) testNotice() (confirm.Notice, error) {
	n, err := rand.Int(rand.Reader, big.NewInt(1_000_000))
	if err != nil {
		return confirm.Notice{}, err
	}
	preview := confirm.Preview{
		Summary: lang.T("A test from tilopay-mcp setup", "Una prueba de tilopay-mcp setup"),
		Details: []confirm.Detail{confirm.Fact("Commerce", "Comercio", w.Commerce)},
		Consequence: lang.T("This code approves nothing. Type it where setup is waiting.",
			"Este código no aprueba nada. Escríbalo donde la configuración lo espera."),
	}
	return confirm.Notice{Code: fmt.Sprintf("%06d", n), Language: w.Language, Preview: preview}, nil
}
