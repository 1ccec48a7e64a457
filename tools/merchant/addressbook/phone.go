package addressbook

import (
	"errors"
	"fmt"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/tools"
)

// numbering is a country's calling code, and how many digits follow it.
type numbering struct {
	countries, code   string
	shortest, longest int
}

// numberings covers the region that Tilopay serves. A number from elsewhere is written with its +.
var numberings = [...]numbering{
	{"CR", "506", 8, 8}, {"PA", "507", 7, 8}, {"GT", "502", 8, 8}, {"SV", "503", 8, 8}, {"HN", "504", 8, 8},
	{"NI", "505", 8, 8}, {"BZ", "501", 7, 7}, {"MX", "52", 10, 10}, {"CO", "57", 10, 10},
	{"AW", "297", 7, 7}, {"CW", "599", 8, 8}, {"BQ", "599", 7, 7}, {"GY", "592", 7, 7}, {"SR", "597", 6, 7},
	{"US CA DO PR JM TT BS BB BM KY AG AI DM GD KN LC MS SX TC VC VG VI", "1", 10, 10},
}

func (n numbering) fits(national string) bool {
	return len(national) >= n.shortest && len(national) <= n.longest && national[0] != '0'
}

// Phone returns a number in E.164, reading one without a country code as
// country's (the setting). The error completes a sentence that starts with the field's name.
func Phone(text, country string) (string, error) {
	digits, ok := phoneDigits(text)
	if !ok {
		return "", errors.New("must be one phone number, such as +50688887777")
	}
	if strings.Contains(text, "+") {
		return international(digits)
	}
	if rest, dialled := strings.CutPrefix(digits, "00"); dialled {
		return international(rest)
	}
	for _, home := range numberings {
		if !strings.Contains(home.countries, country) {
			continue
		}
		if home.fits(digits) {
			return "+" + home.code + digits, nil
		}
		if national, ok := strings.CutPrefix(digits, home.code); ok && home.fits(national) {
			return "+" + digits, nil
		}
	}
	return "", fmt.Errorf("is not a local number in %s (the setting country); write it with + and its country code, such as +50688887777", country)
}

// PhoneArgument is Phone for a tool's optional argument.
func PhoneArgument(env *tools.Env, name, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	phone, err := Phone(text, env.Settings.Country)
	if err != nil {
		return "", fault.New(fault.InvalidArguments, "%s %v", name, err)
	}
	return phone, nil
}

func international(digits string) (string, error) {
	if len(digits) < 8 || len(digits) > 15 || digits[0] == '0' {
		return "", errors.New("must be a country code and a number, 8 to 15 digits in all, such as +50688887777")
	}
	if len(digits) == 13 && strings.HasPrefix(digits, "521") { // Mexico's old mobile prefix, which WhatsApp still shows.
		digits = "52" + digits[3:]
	}
	misfit := ""
	for _, plan := range numberings { // Countries can share a code and differ in length.
		if national, ok := strings.CutPrefix(digits, plan.code); ok && plan.fits(national) {
			return "+" + digits, nil
		} else if ok {
			misfit = plan.code
		}
	}
	if misfit != "" {
		return "", fmt.Errorf("is not a whole number for the country code +%s; check its digits", misfit)
	}
	return "+" + digits, nil
}

// phoneDigits returns the digits of text, if it is written as a phone number is.
func phoneDigits(text string) (string, bool) {
	var digits []byte
	for _, r := range text {
		switch {
		case r >= '0' && r <= '9':
			digits = append(digits, byte(r))
		case r == '+' && len(digits) == 0, strings.ContainsRune(" ().-\u00a0\u2011\u2013\u202a\u202c", r): // Phones copy numbers with direction marks.
		default:
			return "", false
		}
	}
	return string(digits), len(digits) > 0
}
