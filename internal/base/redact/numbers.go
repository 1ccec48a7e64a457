package redact

import (
	"strings"

	"tilopay-mcp/internal/base/addr"
	"tilopay-mcp/internal/base/lang"
)

var (
	// localIBAN is one of a country where Tilopay operates. It is masked even if mistyped.
	localIBAN = lang.Pattern(`(?i)\b(CR\d\d(?:[ -]?\d){18}|(?:GT|SV|NI|HN|DO)\d\d(?:[ -]?[A-Z0-9]){24})\b`)
	anyIBAN   = lang.Pattern(`(?i)\b[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?:[ -][A-Z0-9]{4}){2,7}(?:[ -][A-Z0-9]{1,3})?)\b`)
)

// The fewest digits in each kind of number. Counting them spares nearly all text a search.
const (
	accountDigits = 9
	ibanDigits    = 8
)

// LastFour hides all of a card or account number but its end.
func LastFour(number string) string {
	runes := []rune(strings.NewReplacer(" ", "", "-", "").Replace(number))
	return "****" + string(runes[max(0, len(runes)-4):])
}

// Destination is the account that a transfer goes to, as a bank wrote it.
type Destination string

// String shows an IBAN whole, for the approver to check, and masks anything else.
func (d Destination) String() string {
	if iban, err := addr.ParseIBAN(string(d)); err == nil {
		return iban
	}
	return maskAccount(string(d))
}

// maskAccount masks what is known to be a bank account, whether or not it is an IBAN.
func maskAccount(account string) string {
	account = Accounts(account)
	if digitsIn(account) >= accountDigits {
		return LastFour(account)
	}
	return account
}

// AccountsBut is Accounts, except that one account, if any is given, stays whole.
func AccountsBut(text, whole string) string {
	if whole == "" {
		return Accounts(text)
	}
	around := strings.Split(text, whole)
	for i, part := range around {
		around[i] = Accounts(part)
	}
	return strings.Join(around, whole)
}

// Accounts leaves the country and the last four characters of each IBAN in text.
func Accounts(text string) string {
	if digitsIn(text) < ibanDigits || !hasIBANStart(text) {
		return text
	}
	text = localIBAN().ReplaceAllStringFunc(text, maskIBAN)
	return anyIBAN().ReplaceAllStringFunc(text, func(candidate string) string {
		// The last groups may be words that follow it.
		for end := len(candidate); end > 0; end = strings.LastIndexAny(candidate[:end], " -") {
			if number, err := addr.ParseIBAN(candidate[:end]); err == nil {
				return maskIBAN(number) + candidate[end:]
			}
		}
		return candidate
	})
}

func maskIBAN(number string) string { return number[:2] + LastFour(number) }

// hasIBANStart looks for two letters and two digits, which dates and amounts never have.
func hasIBANStart(text string) bool {
	for i := 0; i+3 < len(text); i++ {
		if isLetter(text[i]) && isLetter(text[i+1]) && isDigit(text[i+2]) && isDigit(text[i+3]) {
			return true
		}
	}
	return false
}

func digitsIn(text string) (count int) {
	for _, c := range []byte(text) {
		if isDigit(c) {
			count++
		}
	}
	return count
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
