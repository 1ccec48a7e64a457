package addr

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"tilopay-mcp/internal/base/lang"
)

var ibanShape = lang.Pattern(`^[A-Z]{2}\d\d[A-Z0-9]{11,30}$`)

// ParseIBAN checks an IBAN's length and check digits, and returns it in capitals
// with no spaces. Its errors never repeat the number.
func ParseIBAN(text string) (string, error) {
	groups := strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || c == '-' })
	iban := strings.ToUpper(strings.Join(groups, ""))
	if !ibanShape().MatchString(iban) {
		return "", errors.New("is not an IBAN: two letters for the country, two check digits, then the account")
	}
	if want := ibanLength(iban[:2]); want != 0 && len(iban) != want {
		return "", fmt.Errorf("has %d characters, and an IBAN of %s has %d", len(iban), iban[:2], want)
	}
	// 00, 01 and 99 leave the same remainders as 97, 98 and 02, and are never issued.
	if check := iban[2:4]; mod97(iban[4:]+iban[:4]) != 1 || check < "02" || check > "98" {
		return "", errors.New("fails its check digits, so it has a typing mistake")
	}
	return iban, nil
}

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

// mod97 reads letters as the numbers 10 to 35.
func mod97(text string) (remainder int) {
	for _, c := range text {
		if c <= '9' {
			remainder = (remainder*10 + int(c-'0')) % 97
		} else {
			remainder = (remainder*100 + int(c-'A') + 10) % 97
		}
	}
	return remainder
}
