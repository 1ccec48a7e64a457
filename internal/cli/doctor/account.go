package doctor

import (
	"context"
	"slices"
	"strings"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay/hosted"
)

func auditLog(ctx context.Context, session *installation.Session) Finding {
	const check = "audit"
	report, err := session.Log.Verify(ctx)
	first, broken := report.Open()
	switch {
	case err != nil:
		return unreadable(check, err)
	case broken:
		return found(check, Problem, "The audit log is broken at entry %d, so writes are stopped.",
			"La bitácora de auditoría está rota en la entrada %d, así que los cambios están detenidos.", first.Seq).
			fix("Run `tilopay-mcp audit verify`, compare recent payments with Tilopay's panel, "+
				"then run `tilopay-mcp audit acknowledge`.",
				"Ejecute `tilopay-mcp audit verify`, "+
					"compare los pagos recientes con el panel de Tilopay y luego ejecute "+
					"`tilopay-mcp audit acknowledge`.")
	case report.Unchecked != "":
		return unreadable(check, fault.New(fault.NotConfigured, "%s", report.Unchecked))
	case len(report.Breaks) > 0:
		return found(check, Warning, "The audit log has an old break, which the owner acknowledged.",
			"La bitácora de auditoría tiene una ruptura antigua, que el dueño reconoció.").
			fix("`tilopay-mcp audit verify` shows it.", "`tilopay-mcp audit verify` la muestra.")
	}
	return found(check, OK, "The audit log is intact: %d entries.",
		"La bitácora de auditoría está intacta: %d entradas.", report.Entries)
}

func commerces(ctx context.Context, session *installation.Session) (findings []Finding) {
	all, err := operators.Commerces(ctx, session.DB)
	if err != nil {
		return []Finding{unreadable("credentials", err)}
	}
	if len(all) == 0 {
		all = []operators.Commerce{{Name: operators.DefaultCommerce}}
	}
	for _, commerce := range all {
		finding := credentials(ctx, session, commerce)
		if !commerce.Linked() && slices.ContainsFunc(all, operators.Commerce.Linked) {
			finding.Status = Warning // It may have been closed on purpose.
		}
		findings = append(findings, finding)
		if finding.Status == OK {
			findings = append(findings, timeZone(ctx, session, commerce))
		}
		// The database has just been checked.
		if pinned, _ := hosted.Load(ctx, session.DB, commerce.Name); pinned != nil {
			findings = append(findings, hostedServer(ctx, session, commerce.Name))
		}
	}
	return findings
}

func credentials(ctx context.Context, session *installation.Session, commerce operators.Commerce) Finding {
	const check = "credentials"
	enter := func(f Finding) Finding {
		return f.fix("Copy them from Tilopay's panel (Admin, Tilopay Checkout) into `tilopay-mcp setup --commerce %s`.",
			"Cópielas del panel de Tilopay (Admin, Tilopay Checkout) en `tilopay-mcp setup --commerce %s`.",
			commerce.Name)
	}
	client, err := session.Tilopay(commerce)(ctx)
	if err != nil {
		return enter(found(check, Problem, "The account %s has no credentials.",
			"La cuenta %s no tiene credenciales.", commerce.Name))
	}
	switch err := client.Try(ctx); {
	case fault.Is(err, fault.NotConfigured):
		return enter(found(check, Problem, "Tilopay refuses the credentials of %s.",
			"Tilopay rechaza las credenciales de %s.", commerce.Name).because(err))
	case err != nil:
		return found(check, Problem, "Tilopay gave no usable answer for %s.",
			"Tilopay no dio una respuesta útil para %s.", commerce.Name).because(err).
			fix("Check the internet connection, and try again in a few minutes.",
				"Revise la conexión a internet e intente de nuevo en unos minutos.")
	}
	return found(check, OK, "Tilopay accepts the credentials of %s.",
		"Tilopay acepta las credenciales de %s.", commerce.Name)
}

func hostedServer(ctx context.Context, session *installation.Session, commerce string) Finding {
	if _, _, err := session.Hosted(commerce, nil).Stored(ctx); err != nil {
		return found("hosted", Problem, "The sign-in of %s to Tilopay's hosted server is missing or damaged.",
			"Falta o está dañada la sesión de %s en el servidor de Tilopay.", commerce).
			fix("Run `tilopay-mcp connect --commerce %s`.",
				"Ejecute `tilopay-mcp connect --commerce %s`.", commerce).because(err)
	}
	return found("hosted", OK, "A sign-in of %s to Tilopay's hosted server is stored. It was not tried.",
		"Hay una sesión guardada de %s en el servidor de Tilopay. No se probó.", commerce)
}

// channels checks that codes can reach the owner, whoever asks for them.
func (d Doctor) channels(ctx context.Context, session *installation.Session) []Finding {
	const check = "codes"
	destinations, err := session.Destinations(ctx)
	if err != nil {
		return []Finding{unreadable(check, err)}
	}
	all, err := operators.List(ctx, session.DB)
	if err != nil {
		return []Finding{unreadable(check, err)}
	}
	findings := []Finding{d.route(ctx, destinations)}
	findings = append(findings, customerMail(ctx, destinations)...)
	if destinations.OwnerPhone != "" {
		findings = append(findings, found("sms", Unchecked, "High-risk codes also go by SMS. No test was sent.",
			"Los códigos de alto riesgo también van por SMS. No se envió una prueba."))
	}
	var stranded []string
	for _, operator := range all {
		switch {
		case operator.Misses >= confirm.MaxMisses:
			findings = append(findings,
				found("operators", Problem, "Codes are locked for %s after too many wrong ones.",
					"Los códigos de %s están bloqueados por demasiados intentos fallidos.", operator.Name).
					fix("If you know why, run `tilopay-mcp operators enable %s`.",
						"Si sabe por qué, ejecute `tilopay-mcp operators enable %s`.", operator.Name))
		case operator.Role == operators.Owner && !operator.Enabled:
			findings = append(findings, found("operators", Warning, "The owner %s is switched off.",
				"El dueño %s está desactivado.", operator.Name).
				fix("Run `tilopay-mcp operators enable %s`.",
					"Ejecute `tilopay-mcp operators enable %s`.", operator.Name))
		case operator.Role != operators.Owner && operator.Enabled && destinations.SMTPURL == "" &&
			session.Sandbox == nil &&
			(operator.Holds(operators.Operate) || operator.Holds(operators.Destructive) ||
				operator.Holds(operators.AsAdmin)):
			stranded = append(stranded, operator.Name)
		}
	}
	if len(stranded) > 0 {
		findings = append(findings,
			found("operators", Warning, "Without mail, nothing that needs a code works for: %s.",
				"Sin correo, nada que requiera un código funciona para: %s.", strings.Join(stranded, ", ")).
				fix("Add a mail server with `tilopay-mcp setup`.",
					"Agregue un servidor de correo con `tilopay-mcp setup`."))
	}
	return findings
}

func (d Doctor) route(ctx context.Context, destinations confirm.Destinations) Finding {
	const check = "codes"
	switch {
	case destinations.MailsEveryCode():
		if err := checkMail(ctx, destinations); err != nil {
			return found(check, Problem,
				"The mail server cannot be reached or refuses the password, so no code arrives.",
				"El servidor de correo no responde o rechaza la contraseña, así que no llega ningún código.").
				fix("Run `tilopay-mcp setup` and change where codes go.",
					"Ejecute `tilopay-mcp setup` y cambie adónde llegan los códigos.").because(err)
		}
		return found(check, OK, "Codes go to %s, and the mail server accepts the password.",
			"Los códigos llegan a %s, y el servidor de correo acepta la contraseña.", destinations.OwnerEmail)
	case d.HasDialog:
		return found(check, OK, "Codes appear in a window on this computer.",
			"Los códigos aparecen en una ventana de esta computadora.")
	}
	return found(check, Warning, "Codes do not go by mail, and there is no window to show them in.",
		"Los códigos no van por correo, y no hay una ventana donde mostrarlos.").
		fix("Read them with `tilopay-mcp codes`, or choose mail in `tilopay-mcp setup`. "+
			"On a Linux desktop, install zenity.",
			"Léalos con `tilopay-mcp codes`, o elija el correo en `tilopay-mcp setup`. "+
				"En un escritorio Linux, instale zenity.")
}

// customerMail checks a mail server that the owner's own codes do not go through.
func customerMail(ctx context.Context, destinations confirm.Destinations) []Finding {
	const check = "mail"
	if destinations.SMTPURL == "" || destinations.MailsEveryCode() {
		return nil
	}
	if err := checkMail(ctx, destinations); err != nil {
		return []Finding{found(check, Problem,
			"The mail server cannot be reached or refuses the password, so no email goes out.",
			"El servidor de correo no responde o rechaza la contraseña, así que no sale ningún correo.").
			fix("Change the mail account in `tilopay-mcp setup`.",
				"Cambie la cuenta de correo en `tilopay-mcp setup`.").because(err)}
	}
	return []Finding{found(check, OK, "The mail server accepts the password.",
		"El servidor de correo acepta la contraseña.")}
}

func checkMail(ctx context.Context, destinations confirm.Destinations) error {
	server, err := destinations.MailServer()
	if err != nil {
		return err
	}
	return server.Check(ctx)
}

func openOperations(ctx context.Context, session *installation.Session) Finding {
	const check = "operations"
	steps, err := operations.OpenSteps(ctx, session.DB)
	if err != nil {
		return unreadable(check, err)
	}
	open := map[string]bool{}
	for _, step := range steps {
		open[step.Operation] = true
	}
	if len(open) == 0 {
		return found(check, OK, "Every write has a known outcome.", "Se conoce el resultado de todas las operaciones.")
	}
	return found(check, Warning, "Writes whose outcome is not known yet: %d. Do not repeat them.",
		"Operaciones cuyo resultado aún no se conoce: %d. No las repita.", len(open)).
		fix("Run `tilopay-mcp operations resolve`, which says what to look up in Tilopay's panel.",
			"Ejecute `tilopay-mcp operations resolve`, que le dice qué buscar en el panel de Tilopay.")
}
