package recurring

import (
	"slices"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools/merchant/subscription"
)

func unknown() lang.Text { return lang.T("(could not be read)", "(no se pudo leer)") }

func termLabel(term tilopay.Term) lang.Text {
	label, named := map[tilopay.Term]lang.Text{
		tilopay.TermTitle:       lang.T("Title", "Título"),
		tilopay.TermDescription: lang.T("Description", "Descripción"),
		tilopay.TermCurrency:    lang.T("Currency", "Moneda"),
		tilopay.TermFrequency:   lang.T("Charged", "Se cobra"),
		tilopay.TermFirstAmount: lang.T("Sign-up fee", "Pago inicial"),
		tilopay.TermTrial:       lang.T("Free trial", "Prueba gratis"),
		tilopay.TermTrialDays:   lang.T("Trial days", "Días de prueba"),
		tilopay.TermAttempts:    lang.T("Retries of a failed charge", "Reintentos de un cobro fallido"),
		tilopay.TermEndDate:     lang.T("Ends on", "Termina el"),
		tilopay.TermStatus:      lang.T("Status", "Estado"),
		tilopay.TermThanksURL:   lang.T("Thank-you page", "Página de agradecimiento"),
	}[term]
	if !named {
		return lang.Plain(term)
	}
	return label
}

// termValue words one of a plan's terms.
func termValue(terms tilopay.Terms, term tilopay.Term) lang.Text {
	switch value, known := terms[term]; {
	case !known:
		return unknown()
	case value == "":
		return lang.T("(none)", "(sin definir)")
	case term == tilopay.TermFrequency:
		return subscription.FrequencyOf(value).Every
	case term == tilopay.TermFirstAmount:
		fee, readable := money.Read(value)
		if !readable {
			return unknown()
		}
		return lang.Plain(money.Money{Amount: fee, Currency: terms[tilopay.TermCurrency]})
	case term == tilopay.TermTrial && value == "yes":
		return lang.T("yes", "sí")
	case term == tilopay.TermStatus:
		return statusWord(value)
	default:
		return lang.Plain(value)
	}
}

// termDetail is a preview's line about a term. It sets the terms that someone typed apart from the server's facts.
func termDetail(term tilopay.Term, value lang.Text) confirm.Detail {
	return confirm.Detail{Label: termLabel(term), Value: value, Foreign: isTyped(term)}
}

// isTyped reports whether a term is a text that someone typed.
func isTyped(term tilopay.Term) bool {
	return term == tilopay.TermTitle || term == tilopay.TermDescription || slices.Contains(callbacks, term)
}

// statusWord words the status of a plan or of a subscriber.
func statusWord[S ~string](status S) lang.Text {
	switch string(status) {
	case tilopay.PlanActive:
		return lang.T("active", "activo")
	case tilopay.PlanInactive:
		return lang.T("inactive", "inactivo")
	case tilopay.PlanClosed:
		return lang.T("closed to new subscribers", "cerrado a nuevos suscriptores")
	case string(tilopay.SubscriberPaused):
		return lang.T("paused", "en pausa")
	case string(tilopay.SubscriberDeleted):
		return lang.T("deleted", "eliminado")
	}
	return unknown()
}

func transition(before, after any) lang.Text { return lang.T("%s → %s", "%s → %s", before, after) }

func priceOf(s subscription.Subscriber) lang.Text {
	price, known := s.Price()
	if !known {
		return unknown()
	}
	return lang.T("%s %s", "%s %s", price, s.Plan.Frequency().Every)
}

func planTitle(plan *subscription.Plan) confirm.Detail {
	return confirm.Quoted("Plan", "Plan", lang.Clip(plan.Term(tilopay.TermTitle), 200))
}

func (h headcount) detail() confirm.Detail {
	return confirm.Fact("Subscribers", "Suscriptores",
		lang.T("%d (active: %d, paused: %d)", "%d (activos: %d, en pausa: %d)", h.live(), h.Active, h.Paused))
}
