package recurring

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/subscription"
)

// givenTerms has only the terms that the arguments name.
func givenTerms(env *tools.Env, args recurringEditPlanArgs) (tilopay.Terms, error) {
	terms := tilopay.Terms{
		tilopay.TermTitle:     args.Title,
		tilopay.TermCurrency:  args.Currency,
		tilopay.TermFrequency: args.Frequency,
		tilopay.TermStatus:    args.Status,
	}
	maps.DeleteFunc(terms, func(_ tilopay.Term, value string) bool { return value == "" })
	clearable := map[tilopay.Term]*string{
		tilopay.TermDescription: args.Description,
		tilopay.TermEndDate:     args.EndDate,
		tilopay.TermThanksURL:   args.ThanksURL,
		tilopay.TermOnSubscribe: args.WebhookSubscribe,
		tilopay.TermOnPayment:   args.WebhookPayment,
		tilopay.TermOnRejected:  args.WebhookRejected,
		tilopay.TermOnCancel:    args.WebhookUnsubscribe,
		tilopay.TermOnReactive:  args.WebhookReactive,
	}
	for term, value := range clearable {
		if value != nil {
			terms[term] = *value
		}
	}
	if args.Attempts != nil {
		terms[tilopay.TermAttempts] = strconv.Itoa(*args.Attempts)
	}
	if args.TrialDays != nil {
		terms[tilopay.TermTrialDays] = strconv.Itoa(*args.TrialDays)
		terms[tilopay.TermTrial] = "no"
		if *args.TrialDays > 0 {
			terms[tilopay.TermTrial] = "yes"
		}
	}
	if args.FirstAmount != "" {
		fee, err := money.Parse(args.FirstAmount)
		isZero := slices.Contains([]string{"0", "0.0", "0.00"}, args.FirstAmount)
		if err != nil && !isZero {
			return nil, fault.New(fault.InvalidArguments, "first_amount %v; 0 means no sign-up fee", err)
		}
		terms[tilopay.TermFirstAmount] = fee.String()
	}
	if end := terms[tilopay.TermEndDate]; end != "" && end < subscription.Today(env) {
		return nil, fault.New(fault.InvalidArguments, "end_date is in the past; give today's date (%s) or a later one",
			subscription.Today(env))
	}
	return terms, nil
}

func merged(terms, changes tilopay.Terms) tilopay.Terms {
	all := tilopay.Terms{}
	maps.Copy(all, terms)
	maps.Copy(all, changes)
	return all
}

// differing lists the editable terms that both sides know, and disagree on.
func differing(a, b tilopay.Terms) (terms []tilopay.Term) {
	for _, term := range tilopay.EditableTerms() {
		left, inA := a[term]
		right, inB := b[term]
		if inA && inB && left != right {
			terms = append(terms, term)
		}
	}
	return terms
}

// argumentNames lists terms as the arguments that set them.
func argumentNames(terms []tilopay.Term) string {
	var names []string
	for _, term := range terms {
		if term == tilopay.TermTrial {
			term = tilopay.TermTrialDays
		}
		if len(names) == 0 || names[len(names)-1] != string(term) {
			names = append(names, string(term))
		}
	}
	return strings.Join(names, ", ")
}
