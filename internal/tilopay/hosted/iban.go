package hosted

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"tilopay-mcp/internal/base/redact"
)

var (
	ibanShape    = pattern(`^[A-Z]{2}\d\d[A-Z0-9]{11,30}$`)
	ibanInText   = pattern(`\b[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?:[ -][A-Z0-9]{4}){2,7}(?:[ -][A-Z0-9]{1,3})?)\b`)
	accountField = pattern(`iban|account_?(number|no)$|^(destination|beneficiary|recipient|to)_?account$|(numero_?(de_?)?cuenta|cuenta(_?cliente)?)$`)
)

// ibanLength gives the length of an IBAN in the countries where Tilopay operates, and 0 elsewhere.
func ibanLength(country string) int {
	switch country {
	case "CR":
		return 22
	case "GT", "SV", "NI", "HN", "DO":
		return 28
	}
	return 0
}

// ParseIBAN checks an IBAN's length and check digits (ISO 13616), and returns it
// in capitals with no spaces. Its errors never repeat the number.
func ParseIBAN(text string) (string, error) {
	iban := strings.ToUpper(strings.Join(strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || c == '-' }), ""))
	if len(iban) != len([]rune(iban)) || !ibanShape().MatchString(iban) {
		return "", errors.New("is not an IBAN: two letters for the country, two check digits, then the account")
	}
	if want := ibanLength(iban[:2]); want != 0 && len(iban) != want {
		return "", fmt.Errorf("has %d characters, and an IBAN of %s has %d", len(iban), iban[:2], want)
	}
	remainder := 0
	for _, c := range iban[4:] + iban[:4] {
		if c <= '9' {
			remainder = (remainder*10 + int(c-'0')) % 97
		} else {
			remainder = (remainder*100 + int(c-'A') + 10) % 97
		}
	}
	// 00, 01 and 99 leave the same remainders as 97, 98 and 02, and are never issued.
	if check := iban[2:4]; remainder != 1 || check < "02" || check > "98" {
		return "", errors.New("fails its check digits, so it has a typing mistake")
	}
	return iban, nil
}

// MaskAccounts masks the IBANs in text: those that the gate masks in every result, and other countries' too.
func MaskAccounts(text string) string {
	if digitsIn(text) < 8 {
		return text
	}
	return ibanInText().ReplaceAllStringFunc(redact.Accounts(text), func(candidate string) string {
		// The last groups may be words that follow it.
		for end := len(candidate); end > 0; end = strings.LastIndexAny(candidate[:end], " -") {
			if iban, err := ParseIBAN(candidate[:end]); err == nil {
				return redact.IBAN(iban) + candidate[end:]
			}
		}
		return candidate
	})
}

func digitsIn(text string) (count int) {
	for _, c := range []byte(text) {
		if c >= '0' && c <= '9' {
			count++
		}
	}
	return count
}
