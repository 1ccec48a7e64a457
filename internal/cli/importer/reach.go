package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"tilopay-mcp/internal/base/addr"
	"tilopay-mcp/internal/base/mail"
	"tilopay-mcp/internal/cli/importer/tabular"
)

var (
	// between separates the phones or the emails of one cell. Google writes ":::".
	between = regexp.MustCompile(`\s*(:::|[;,/|\n]| y | o )\s*`)
	// displayName is around an address, as in "Ana <ana@example.com>".
	displayName = regexp.MustCompile(`^[^<]*<([^<>]+)>$`)
	// extension follows an office's number.
	extension = regexp.MustCompile(`(?i)\s*(ext\.?|x)\s*[0-9]+$`)
)

// listedIn returns the values of a cell. A yes or a no, as under "WhatsApp", is none.
func listedIn(value tabular.Value) (texts []string) {
	words := known().Words
	for _, text := range between.Split(value.Text, -1) {
		if text != "" && !words.Affirmative.has(text) && !words.Negative.has(text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// email returns the row's first good address or, if it has none, what is wrong with each.
func (r *row) email() (address string, faults []string) {
	for _, value := range r.Values("email") {
		for _, text := range listedIn(value) {
			address, err := mail.Address(displayName.ReplaceAllString(text, "$1"))
			if err == nil {
				return address, nil
			}
			faults = append(faults, fmt.Sprintf("%s %v", r.describe("email", text), err))
		}
	}
	return "", faults
}

// phone returns the row's best number: one that the file calls a mobile, then one that is, then any.
// If it has none, it returns what is wrong with each.
func (r *row) phone(usualCountry string) (best string, faults []string) {
	var mobile, other string
	for _, value := range r.Values("phone") {
		label := value.Title + " " + r.phoneLabel(value)
		if known().Words.NotTheirs.within(label) {
			faults = append(faults, fmt.Sprintf("%s is a fax or is for emergencies", r.describe("phone", value.Text)))
			continue
		}
		for _, text := range listedIn(value) {
			number, err := r.readPhone(text, usualCountry)
			switch {
			case err != nil:
				faults = append(faults, fmt.Sprintf("%s %v", r.describe("phone", text), err))
			case known().Words.Mobile.within(label):
				return number.E164, nil
			case number.Mobile:
				mobile = cmp.Or(mobile, number.E164)
			default:
				other = cmp.Or(other, number.E164)
			}
		}
	}
	if best = cmp.Or(mobile, other); best != "" {
		return best, nil
	}
	return "", faults
}

// phoneLabel returns what the column before a number calls it, such as "Mobile".
func (r *row) phoneLabel(number tabular.Value) string {
	for _, label := range r.Values("phone label") {
		if label.At == number.At-1 {
			return label.Text
		}
	}
	return ""
}

// readPhone reads a number as one of the row's own country.
func (r *row) readPhone(text, usualCountry string) (addr.Phone, error) {
	text = strings.TrimSuffix(text, ".0") // A number that was saved as a decimal.
	text = extension.ReplaceAllString(text, "")
	named := r.text("country")
	if named == "" || strings.Contains(text, "+") {
		return addr.ParsePhone(text, usualCountry)
	}
	country := countryCode(named)
	if country == "" {
		return addr.Phone{}, fmt.Errorf("has no + and %s is not known; write the country's two-letter code",
			r.describe("country", named))
	}
	number, err := addr.ParsePhone(text, country)
	if err != nil {
		return number, fmt.Errorf("is not a number of %s, the row's country; "+
			"write it with + and its country code", country)
	}
	return number, nil
}
