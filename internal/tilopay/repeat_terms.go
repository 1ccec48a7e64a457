package tilopay

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
)

// Term is one setting of a subscription plan, under the name that tools use for it.
type Term string

// The terms of a plan.
const (
	TermTitle       Term = "title"
	TermDescription Term = "description"
	TermCurrency    Term = "currency"
	TermFrequency   Term = "frequency"
	TermFirstAmount Term = "first_amount"
	TermTrial       Term = "trial"
	TermTrialDays   Term = "trial_days"
	TermAttempts    Term = "attempts"
	TermEndDate     Term = "end_date"
	TermStatus      Term = "status"
	TermURL         Term = "url"
	TermThanksURL   Term = "thanks_url"
	TermOnSubscribe Term = "webhook_subscribe"
	TermOnPayment   Term = "webhook_payment"
	TermOnRejected  Term = "webhook_rejected"
	TermOnCancel    Term = "webhook_unsubscribe"
	TermOnReactive  Term = "webhook_reactive"
)

// Terms holds a plan's settings in one spelling each: names for frequencies and
// statuses, YYYY-MM-DD for the end. A term that is absent is unknown, which is not the same as empty.
type Terms map[Term]string

// The statuses of a plan. A closed plan bills its subscribers and takes no new ones.
const (
	PlanInactive = "inactive"
	PlanActive   = "active"
	PlanClosed   = "closed"
)

// A codec converts one kind of term from and to the wire.
type codec struct {
	read  func(text string) (value string, ok bool)
	write func(value string) any
}

type termField struct {
	term Term
	// wire has the documented name, then others that an answer might use.
	wire     string
	required bool
	codec
}

// dayFirst is how Tilopay takes a plan's end, unlike every other date.
const dayFirst = "02-01-2006"

func termFields() []termField {
	asText := func(value string) any { return value }
	asNumber := func(value string) any { return json.Number(value) }
	text := codec{func(text string) (string, bool) { return text, true }, asText}
	count := codec{func(text string) (string, bool) {
		n, err := strconv.Atoi(text)
		return strconv.Itoa(n), err == nil && n >= 0
	}, asNumber}
	amount := codec{func(text string) (string, bool) {
		amount, ok := money.Read(text)
		return amount.String(), ok && amount >= 0
	}, asNumber}
	currency := codec{func(text string) (string, bool) {
		code, err := money.ParseCurrency(text)
		return code, err == nil
	}, asText}
	date := codec{func(text string) (string, bool) {
		return readDate(text), text == "" || readDate(text) != ""
	}, func(value string) any {
		if day, err := time.Parse(time.DateOnly, value); err == nil {
			return day.Format(dayFirst)
		}
		return ""
	}}
	// "Bimonthly" and "biweekly" are left out as labels, since each has two meanings.
	frequency := numbered(1, "daily,diario,diaria", "weekly,semanal", "monthly,mensual", "yearly,annual,anual",
		"fortnightly,quincenal",
		"every_2_months,bimestral", "quarterly,trimestral", "every_4_months,cuatrimestral",
		"half_yearly,semiannual,semestral")
	return []termField{
		{TermTitle, "title name", true, text},
		{TermDescription, "description", false, text},
		{TermCurrency, "currency", true, currency},
		{TermFrequency, "frecuency frequency", true, frequency},
		{TermFirstAmount, "first_amount", true, amount},
		{TermTrial, "trial", true, numbered(0, "no,false", "yes,true,si,sí")},
		{TermTrialDays, "trial_days", true, count},
		{TermAttempts, "attempts", true, count},
		{TermEndDate, "end_at", false, date},
		{TermStatus, "status", true, numbered(0, PlanInactive+",inactivo", PlanActive+",activo", PlanClosed)},
		{TermThanksURL, "thanks_url", false, text},
		{TermOnSubscribe, "webhook_subscribe", false, text},
		{TermOnPayment, "webhook_payment", false, text},
		{TermOnRejected, "webhook_rejected", false, text},
		{TermOnCancel, "webhook_unsubscribe", false, text},
		{TermOnReactive, "webhook_reactive", false, text},
	}
}

// numbered is the codec of a choice that is written as a number and may come
// back as a label. Each choice lists its name and then its other labels.
func numbered(first int, choices ...string) codec {
	find := func(text string) int {
		if n, err := strconv.Atoi(text); err == nil {
			return n - first
		}
		return slices.IndexFunc(choices, func(labels string) bool {
			return slices.Contains(strings.Split(labels, ","), strings.ToLower(text))
		})
	}
	return codec{
		read: func(text string) (string, bool) {
			at := find(text)
			if at < 0 || at >= len(choices) {
				return "", false
			}
			name, _, _ := strings.Cut(choices[at], ",")
			return name, true
		},
		write: func(name string) any { return find(name) + first },
	}
}

// readDate returns the day of a date in any of Tilopay's forms, or "".
func readDate(text string) string {
	day := text[:min(len(text), len(time.DateOnly))]
	for _, layout := range []string{time.DateOnly, dayFirst} {
		if t, err := time.Parse(layout, day); err == nil {
			return t.Format(time.DateOnly)
		}
	}
	return ""
}

func readTerms(object *jsontree.Node) Terms {
	terms := Terms{}
	for _, field := range termFields() {
		for name := range strings.FieldsSeq(field.wire) {
			member := object.Get(name)
			if member == nil || member.Kind.IsContainer() || field.required && member.Text == "" {
				continue
			}
			if value, ok := field.read(member.Text); ok {
				terms[field.term] = value
				break
			}
		}
	}
	if terms[TermTrial] == "no" && terms[TermTrialDays] == "" {
		terms[TermTrialDays] = "0"
	}
	if url := object.Field("url", "url_register", "link"); url != "" {
		terms[TermURL] = url
	}
	return terms
}

// EditableTerms lists what an edit of a plan sends, in the order for showing it.
func EditableTerms() (terms []Term) {
	for _, field := range termFields() {
		terms = append(terms, field.term)
	}
	return terms
}

// Unknown lists the editable terms that t lacks: those that Tilopay requires, and the rest.
func (t Terms) Unknown() (required, optional []Term) {
	for _, field := range termFields() {
		switch _, known := t[field.term]; {
		case known:
		case field.required:
			required = append(required, field.term)
		default:
			optional = append(optional, field.term)
		}
	}
	return required, optional
}

// request has the terms that are known, as Tilopay spells them.
func (t Terms) request() map[string]any {
	fields := map[string]any{}
	for _, field := range termFields() {
		if value, known := t[field.term]; known {
			fields[strings.Fields(field.wire)[0]] = field.write(value)
		}
	}
	return fields
}
