package addr

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/language"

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

// ibanStart is two letters and the first digit after them.
var ibanStart = lang.Pattern(`([a-z]{2})([^a-z0-9]*)\d`)

// FindIBANs lists the IBANs in a text, however they are grouped, as ParseIBAN writes them.
func FindIBANs(text string) (ibans []string) {
	text = canonical(text)
	for _, at := range ibanStart().FindAllStringSubmatchIndex(text, -1) {
		country := strings.ToUpper(text[at[2]:at[3]])
		standsApart := at[4] < at[5]
		// One number in 97 has an IBAN's check digits, so without a length to go by, the form must be exact.
		if ibanLength(country) == 0 && (standsApart || !isCountry(country) || endsInLetter(text[:at[0]])) {
			continue
		}
		if iban := leadingIBAN(text[at[0]:], ibanLength(country)); iban != "" {
			ibans = append(ibans, iban)
		}
	}
	return ibans
}

// leadingIBAN reads the IBAN that a text starts with, if any. One of unknown length ends where a group does.
func leadingIBAN(text string, length int) string {
	const longest, fewestDigits = 34, 10
	var joined []byte
	digits := 0
	for i := 0; i < len(text) && len(joined) < longest; i++ {
		if !isAlphanumeric(text[i]) {
			continue
		}
		joined = append(joined, text[i])
		if text[i] <= '9' {
			digits++
		}
		endsGroup := i+1 == len(text) || !isAlphanumeric(text[i+1])
		mayEnd := len(joined) == length || length == 0 && endsGroup
		if !mayEnd || digits < fewestDigits {
			continue
		}
		if iban, err := ParseIBAN(string(joined)); err == nil {
			return iban
		}
	}
	return ""
}

func isCountry(code string) bool {
	region, err := language.ParseRegion(code)
	return err == nil && region.IsCountry()
}

func endsInLetter(text string) bool { return text != "" && isLowerLetter(text[len(text)-1]) }
func isLowerLetter(c byte) bool     { return 'a' <= c && c <= 'z' }
func isAlphanumeric(c byte) bool    { return isLowerLetter(c) || '0' <= c && c <= '9' }
