// Package money holds exact amounts. Nothing here passes through a float.
package money

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Amount is a number of cents. In JSON it is a decimal string such as "19.99".
type Amount int64

// wholeDigits bounds an amount that a person gives: twelve digits, two of them decimals.
const wholeDigits = 10

// Parse reads an amount that a person or an agent typed. It is strict, because
// "1,000" and "25.000" mean different sums on the two sides of a border.
func Parse(text string) (Amount, error) {
	const form = `write it like "1000" or "19.99"`
	whole, cents, hasPoint := strings.Cut(strings.TrimSpace(text), ".")
	switch {
	case strings.Contains(text, ",") || strings.Contains(cents, "."):
		return 0, errors.New("is ambiguous: use no thousands separator, and " + form)
	case strings.HasPrefix(whole, "-"):
		return 0, errors.New("must be above zero")
	case !digits(whole) || hasPoint && !digits(cents):
		return 0, errors.New("is not a decimal amount: " + form)
	case len(cents) > 2:
		return 0, errors.New("is ambiguous: use two decimals at most and no thousands separator, and " + form)
	case len(strings.TrimLeft(whole, "0")) > wholeDigits:
		return 0, errors.New("is too large: the most is 9999999999.99")
	}
	amount, ok := Read(strings.TrimSpace(text))
	if !ok || amount == 0 {
		return 0, errors.New("must be above zero")
	}
	return amount, nil
}

// Read reads an amount that Tilopay wrote. It takes a sign and any number of
// decimals, and rounds half a cent away from zero.
func Read[T string | []byte](text T) (Amount, bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	var cents int64
	decimals := -1
	seen := false
	for i := range len(text) {
		switch c := text[i]; {
		case c == '.' && decimals < 0:
			decimals = 0
			continue
		case c < '0' || c > '9' || cents > 1e15:
			return 0, false
		case decimals < 2:
			cents = cents*10 + int64(c-'0')
		case decimals == 2 && c >= '5':
			cents++
		}
		seen = true
		if decimals >= 0 {
			decimals++
		}
	}
	for decimals = max(decimals, 0); decimals < 2; decimals++ {
		cents *= 10
	}
	if negative {
		cents = -cents
	}
	return Amount(cents), seen
}

func digits(text string) bool {
	return text != "" && strings.Trim(text, "0123456789") == ""
}

// String gives the amount with two decimals and no grouping.
func (a Amount) String() string {
	sign, cents := "", int64(a)
	if cents < 0 {
		sign, cents = "-", -cents
	}
	return sign + strconv.FormatInt(cents/100, 10) + "." + string([]byte{byte('0' + cents/10%10), byte('0' + cents%10)})
}

// Grouped gives the amount with a mark between its thousands and another before its two decimals.
func (a Amount) Grouped(thousands, point string) string {
	whole, cents, _ := strings.Cut(a.String(), ".")
	for at := len(whole) - 3; at > 0 && whole[at-1] != '-'; at -= 3 {
		whole = whole[:at] + thousands + whole[at:]
	}
	return whole + point + cents
}

// MarshalText makes an amount a JSON string.
func (a Amount) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (a *Amount) UnmarshalText(text []byte) error {
	amount, ok := Read(text)
	if !ok {
		return fmt.Errorf("%q is not an amount", text)
	}
	*a = amount
	return nil
}

// Scale returns a × numerator ÷ denominator, rounded half away from zero.
// A zero denominator gives zero, so that an average of nothing needs no special case.
func (a Amount) Scale(numerator, denominator int64) Amount {
	if denominator == 0 {
		return 0
	}
	product := new(big.Int).Mul(big.NewInt(int64(a)), big.NewInt(numerator))
	rounded, _ := strconv.ParseInt(new(big.Rat).SetFrac(product, big.NewInt(denominator)).FloatString(0), 10, 64)
	return Amount(rounded)
}

// Money is an amount in one currency.
type Money struct {
	Amount   Amount `json:"amount" db:"amount"`
	Currency string `json:"currency" db:"currency"`
}

func (m Money) String() string { return m.Currency + " " + m.Amount.String() }

var currencyCode = regexp.MustCompile(`^[A-Z]{3}$`)

// ParseCurrency returns an ISO 4217 code in capitals.
func ParseCurrency(text string) (string, error) {
	code := strings.ToUpper(strings.TrimSpace(text))
	if !currencyCode.MatchString(code) {
		return "", errors.New("must be a three-letter currency code, such as CRC or USD")
	}
	return code, nil
}

// Totals keeps one sum for each currency, since currencies are never added together.
type Totals map[string]Amount

// Add counts m into its currency's sum.
func (t Totals) Add(m Money) { t[m.Currency] += m.Amount }

// Sorted lists the sums by currency code.
func (t Totals) Sorted() []Money {
	sums := make([]Money, 0, len(t))
	for _, currency := range slices.Sorted(maps.Keys(t)) {
		sums = append(sums, Money{t[currency], currency})
	}
	return sums
}

func (t Totals) String() string {
	parts := make([]string, 0, len(t))
	for _, sum := range t.Sorted() {
		parts = append(parts, sum.String())
	}
	return strings.Join(parts, ", ")
}
