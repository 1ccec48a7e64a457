package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/mail"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/tools"
)

// tellTime bounds the wait for the mail server, since the write is done and its answer is due.
const tellTime = 10 * time.Second

// mustTellOwner reports whether a write is one that the owner hears of, and has not seen beside a code.
func (w *write) mustTellOwner(d *draft) bool {
	tells := slices.ContainsFunc(d.AllNeeds(), func(needs tools.Needs) bool { return needs.TellOwner })
	return tells && w.approval.Kind != confirm.Code
}

// tellOwner sends the owner a finished write's preview, by mail or else to this desktop.
// It returns what the agent is told of that. The write stands either way.
func (w *write) tellOwner(ctx context.Context, d *draft) string {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tellTime)
	defer cancel()
	shown := w.preview(d).ForOwner(w.settings.Language)
	subject := lang.T("Done by the assistant: %s", "Hecho por el asistente: %s", shown.Summary).In(w.settings.Language)
	opening := lang.T(
		"The assistant did this without your code. If you did not ask for it, look at `tilopay-mcp audit show`.",
		"El asistente hizo esto sin su código. Si usted no lo pidió, revise `tilopay-mcp audit show`.")
	body := opening.In(w.settings.Language) + "\n\n" + shown.String() + "\n"

	mailer := installation.Mailer{Session: w.session, ToOwner: true}
	err := mailer.Send(ctx, mail.Message{FromName: "tilopay-mcp", Subject: subject, Text: body})
	switch {
	case err == nil:
		return "The owner was told by email."
	case errors.Is(err, installation.ErrNoMail) && w.gate.Dialog != nil && w.gate.Dialog("tilopay-mcp", body) == nil:
		return "A notice for the owner opened on this desktop."
	}
	return "The owner could not be told, so ask the person to tell them: " + err.Error()
}
