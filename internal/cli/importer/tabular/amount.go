package tabular

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/currency"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
)

// Dollar stands for a bare $, which several currencies use.
const Dollar = "$"

// currencyNamed reads a currency's code, symbol or name as they are written in the region.
// It returns "" for anything else.
func currencyNamed(word string) string {
	word = strings.TrimSuffix(lang.Fold(word), ".")
	switch word {
	case "$":
		return Dollar
	case "₡", "¢", "colon", "colones":
		return "CRC"
	case "us", "us$", "u$s", "u$", "dolar", "dolares", "dollar", "dollars":
		return "USD"
	case "q", "quetzal", "quetzales":
		return "GTQ"
	case "l", "lps", "lempiras":
		return "HNL"
	case "c$", "cordobas":
		return "NIO"
	case "b/", "balboas":
		return "PAB"
	case "rd$":
		return "DOP"
	case "€", "euro", "euros":
		return "EUR"
	case "£":
		return "GBP"
	}
	if unit, err := currency.ParseISO(word); err == nil && unit != currency.XXX {
		return unit.String()
	}
	return ""
}

// Currencies lists the currencies that a title or a cell names.
func Currencies(text string) (codes []string) {
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("()[]_-,:;*", r) }
	for _, word := range strings.FieldsFunc(text, separates) {
		// A symbol may be stuck to the word before it, as in "Precio$".
		symbol := strings.TrimLeftFunc(word, unicode.IsLetter)
		if code := cmp.Or(currencyNamed(word), currencyNamed(symbol)); code != "" {
			codes = append(codes, code)
		}
	}
	return codes
}

// Amount reads a sum, with the currencies that are written around it or shown by
// its format. The decimal mark is '.', ',' or, if it is not known, zero. The
// error completes a sentence that starts with the value.
func (c Cell) Amount(decimal rune) (money.Amount, []string, error) {
	number, currencies, err := splitAmount(c.Text)
	if err == nil && c.Shown != "" { // A stored number, in which a point is always a decimal point.
		if _, currencies, err = splitAmount(c.Shown); err != nil {
			return 0, nil, lang.Errorf("is shown as %q, which is not a price; "+
				"format the cell as a number and check its value",
				"se muestra como %q, que no es un precio; dé a la celda formato de número y revise su valor",
				c.Shown)
		}
		decimal = '.'
	}
	if err == nil {
		number, err = plainNumber(number, decimal)
	}
	if err != nil {
		return 0, nil, err
	}
	amount, err := money.Parse(number)
	return amount, currencies, err
}

const (
	digits = "0123456789"
	// spacers can only separate thousands.
	spacers = " \u00a0\u202f\u2009'’"
)

var errNotAnAmount = lang.Errorf("is not an amount; write it like 1500 or 19.99",
	"no es un monto; escríbalo como 1500 o 19.99")

func splitAmount(text string) (number string, currencies []string, _ error) {
	text = strings.TrimSuffix(text, "c/u") // "Each."
	first := strings.IndexAny(text, digits)
	last := strings.LastIndexAny(text, digits)
	if first < 0 {
		return "", nil, errNotAnAmount
	}
	before := text[:first]
	number = text[first : last+1]
	after := text[last+1:]
	if strings.ContainsAny(before, "-−(") || strings.ContainsAny(after, "-−") {
		return "", nil, lang.Errorf("must be above zero", "debe ser mayor que cero")
	}
	// In "$.50" the mark is the number's, and in "Q.50" the symbol's.
	symbol := strings.TrimRight(before, ".,")
	if len(symbol) == len(before)-1 && !strings.ContainsFunc(symbol, unicode.IsLetter) {
		number = "0" + before[len(symbol):] + number
		before = symbol
	}
	for word := range strings.FieldsSeq(before + " " + after) {
		currencies = append(currencies, currencyNamed(word))
	}
	if slices.Contains(currencies, "") || strings.Trim(number, digits+".,"+spacers) != "" {
		return "", nil, errNotAnAmount
	}
	return number, currencies, nil
}

var errSeparators = lang.Errorf("has its separators in the wrong places; "+
	"write it like 1500 or 19.99, and check any --decimal",
	"tiene los separadores mal puestos; escríbalo como 1500 o 19.99, y revise --decimal")

// AmbiguousError holds a number such as 1.234, and what it is under each decimal mark.
type AmbiguousError struct{ Number, AsPoint, AsComma string }

func (e AmbiguousError) Error() string {
	const form = "is ambiguous, since its separator could mark thousands or decimals. " +
		"If it means %s, write it so, or add --decimal %s"
	if strings.Contains(e.Number, ",") {
		return fmt.Sprintf(form, e.AsPoint, "point")
	}
	return fmt.Sprintf(form, e.AsComma, "comma")
}

// plainNumber rewrites digits and separators with no grouping and a decimal point.
func plainNumber(number string, decimal rune) (string, error) {
	asPoint, asComma := readAs(number, ".", ","), readAs(number, ",", ".")
	switch {
	case decimal == '.':
		asComma = ""
	case decimal == ',':
		asPoint = ""
	case asPoint != "" && asComma != "" && asPoint != asComma:
		return "", AmbiguousError{Number: number, AsPoint: asPoint, AsComma: asComma}
	}
	plain := cmp.Or(asPoint, asComma)
	if _, fraction, _ := strings.Cut(plain, "."); len(fraction) > 2 {
		return "", lang.Errorf("has more than two decimals; round it",
			"tiene más de dos decimales; redondéelo")
	} else if plain == "" {
		return "", errSeparators
	}
	return plain, nil
}

// readAs reads a number under one convention, and returns "" if it does not follow it.
func readAs(number, decimalMark, groupMark string) string {
	whole, fraction, _ := strings.Cut(number, decimalMark)
	groups := strings.Split(strings.Map(func(r rune) rune {
		if strings.ContainsRune(spacers+groupMark, r) {
			return ' '
		}
		return r
	}, whole), " ")
	uneven := slices.ContainsFunc(groups[1:], func(group string) bool { return len(group) != 3 })
	misgrouped := uneven || len(groups[0]) > 3 || groups[0][0] == '0'
	if len(groups) > 1 && misgrouped || strings.Trim(fraction, digits) != "" {
		return ""
	}
	return strings.TrimSuffix(strings.Join(groups, "")+"."+strings.TrimRight(fraction, "0"), ".")
}
