package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"tilopay-mcp/internal/base/iban"
)

// pattern compiles on first use, to keep the program's start quick.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	// cardNumber is a card's number whole, in fours, or as American Express and Diners group it.
	cardNumber = pattern(`\b[2-6]\d{3}(?:\d{9,15}|(?:[\pZ.-]+\d{4}){3}|[\pZ.-]+\d{6}[\pZ.-]+\d{4,5})\b`)
	// halfMaskedCard still shows the digits that name the bank.
	halfMaskedCard = pattern(`^\d{4}[\d -]*[*xX•][*xX• -]+\d{4}$`)
	// localIBAN is one of a country where Tilopay operates. It is masked even if mistyped.
	localIBAN = pattern(`(?i)\b(CR\d\d(?:[ -]?\d){18}|(?:GT|SV|NI|HN|DO)\d\d(?:[ -]?[A-Z0-9]){24})\b`)
	anyIBAN   = pattern(`(?i)\b[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?:[ -][A-Z0-9]{4}){2,7}(?:[ -][A-Z0-9]{1,3})?)\b`)
)

// The fewest digits in each kind of number. Counting them spares nearly all text a search.
const (
	cardDigits    = 13
	accountDigits = 9
	ibanDigits    = 8
)

// LastFour hides all of a card or account number but its end.
func LastFour(number string) string {
	runes := []rune(strings.NewReplacer(" ", "", "-", "").Replace(number))
	return "****" + string(runes[max(0, len(runes)-4):])
}

// HasCardNumber reports whether free text holds a card number with a valid check digit.
func HasCardNumber(text string) bool {
	return digitsIn(text) >= cardDigits && slices.ContainsFunc(cardNumber().FindAllString(text, -1), passesLuhn)
}

// Cards leaves four digits of each card number in text.
func Cards(text string) string {
	if strings.ContainsAny(text, "*xX•") && halfMaskedCard().MatchString(text) {
		return LastFour(text)
	}
	if digitsIn(text) < cardDigits {
		return text
	}
	return cardNumber().ReplaceAllStringFunc(text, func(candidate string) string {
		if !passesLuhn(candidate) {
			return candidate
		}
		return LastFour(candidate)
	})
}

// passesLuhn checks a number's last digit, skipping whatever separates its groups.
func passesLuhn(number string) bool {
	sum := 0
	doubled := false
	for _, c := range slices.Backward([]byte(number)) {
		if !isDigit(c) {
			continue
		}
		digit := int(c - '0')
		if doubled {
			digit *= 2
		}
		sum += digit/10 + digit%10
		doubled = !doubled
	}
	return sum%10 == 0
}

// Account masks what is known to be a bank account, whether or not it is an IBAN.
func Account(account string) string {
	account = Accounts(account)
	if digitsIn(account) >= accountDigits {
		return LastFour(account)
	}
	return account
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
			if number, err := iban.Parse(candidate[:end]); err == nil {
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
