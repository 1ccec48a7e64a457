package wallet

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"tilopay-mcp/internal/base/redact"
)

// The lengths of a card number, and of a token.
const (
	shortestNumber, longestNumber = 13, 19
	shortestToken, longestToken   = 5, 200
)

// errCardNumber refuses a card's own number, without repeating it.
var errCardNumber = errors.New("looks like a full card number, which this program never accepts or stores. " +
	"Use the token that Tilopay issued for the card; " +
	"tilopay_request_saved_card makes a page where the customer saves it")

// checkToken refuses what cannot be a token. Digits alone, as many as a card
// has, are refused whatever their check digit: a mistyped number gives the real one away.
func checkToken(token string) error {
	digits := withoutSeparators(token)
	likeCardNumber := allDigits(digits) && len(digits) >= shortestNumber && len(digits) <= longestNumber
	unprintable := func(r rune) bool { return r <= ' ' || r > '~' }
	switch {
	case likeCardNumber, redact.HasCardNumber(token):
		return errCardNumber
	case lastFourIn(token) != "", slices.Contains(brands, strings.ToLower(token)):
		return errors.New(
			"describes the card and is not its token, " +
				"which Tilopay gave to the merchant's site when the card was saved")
	case isHandle(token):
		return errors.New("is this program's handle for a card, not Tilopay's token")
	case len(token) < shortestToken || len(token) > longestToken || strings.ContainsFunc(token, unprintable):
		return errors.New("is not a card token, which is one word of 5 to 200 characters with no accents")
	}
	return nil
}

// lastFourIn reads "4242" and "****4242", and gives "" for anything else. A
// mask with digits before it is left alone, since Tilopay's tokens can look like that.
func lastFourIn(text string) string {
	if digits := strings.TrimLeft(text, "*xX•.- "); len(digits) == 4 && allDigits(digits) {
		return digits
	}
	return ""
}

func withoutSeparators(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsPunct(r) && r != '*' && r != '_' && r != '#' {
			return -1
		}
		return r
	}, text)
}

func allDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

var brands = []string{"visa", "amex", "mastercard", "master", "discover", "diners"}
