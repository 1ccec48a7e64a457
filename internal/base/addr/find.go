package addr

import (
	"slices"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
	"golang.org/x/text/unicode/norm"

	"tilopay-mcp/internal/base/lang"
)

const domainName = `(?:[\pL\pN][\pL\pM\pN_-]*\.)+[\pL\pN][\pL\pM\pN-]*`

var (
	emailInText = lang.Pattern(`[\pL\pN][\pL\pN._%+'-]*@` + domainName)
	// authority is what follows a scheme. Browsers take backslashes there, and for the web no slash at all.
	authority   = lang.Pattern(`(?:\bhttps?:[/\\]*|[a-z]:[/\\]{2})([^\s/?#]+)`)
	bareName    = lang.Pattern(domainName)
	bareIP      = lang.Pattern(`\b(\d{1,3}(?:\.\d{1,3}){3})[:/]\S`)
	topLevel    = lang.Pattern(`\.\pL{2,}$`)
	digitGroups = lang.Pattern(`\+?\d+`)
)

// canonical folds the forms that a browser or a mail program reads alike, such as full-width letters and dots.
func canonical(text string) string {
	return strings.ReplaceAll(strings.ToLower(norm.NFKC.String(text)), "。", ".")
}

// FindEmails lists the email addresses in a text, in lower case.
func FindEmails(text string) []string { return emailInText().FindAllString(canonical(text), -1) }

// FindHosts lists the hosts of whatever a reader's program could make a link of, with or without a scheme.
// It finds one inside another's path too. An email's domain is not among them.
func FindHosts(text string) (hosts []string) {
	text = canonical(text)
	for _, match := range authority().FindAllStringSubmatch(text, -1) {
		hosts = append(hosts, strings.TrimRight(match[1], `.,;:!)]>"'»”`))
	}
	text = emailInText().ReplaceAllString(text, " ")
	for _, match := range bareIP().FindAllStringSubmatch(text, -1) {
		hosts = append(hosts, match[1])
	}
	for _, at := range bareName().FindAllStringIndex(text, -1) {
		name := text[at[0]:at[1]]
		hasPath := strings.HasPrefix(text[at[1]:], "/")
		if isHost(name, hasPath) {
			hosts = append(hosts, name)
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// isHost tells example.com from "Sra.Mora" and "menu.pdf".
func isHost(name string, hasPath bool) bool {
	if strings.HasPrefix(name, "www.") || hasPath && topLevel().MatchString(name) {
		return true
	}
	// A program links example.com in "example.com.Gracias" and in "example.com-pague" too.
	_, endings, _ := strings.Cut(name, ".")
	for label := range strings.SplitSeq(endings, ".") {
		beforeDash, _, _ := strings.Cut(label, "-")
		if isTopLevel(label) || isTopLevel(beforeDash) {
			return true
		}
	}
	return false
}

func isTopLevel(label string) bool {
	ascii, err := idna.ToASCII(label)
	if err != nil || ascii == "" {
		return false
	}
	_, delegated := publicsuffix.PublicSuffix("name." + ascii)
	return delegated || slices.Contains([]string{"example", "test", "invalid", "localhost"}, ascii)
}

// FindPhones lists the numbers that can exist among a text's digits, however they are grouped.
// Digits that can be read in two ways give both numbers.
func FindPhones(text, country string) (phones []Phone) {
	const fewestDigits, mostDigits = 7, 17
	text = canonical(text)
	groups := digitGroups().FindAllStringIndex(text, -1)
	taken := 0 // Where the last number with a country code ended. Its digits are no local number.
	for i, first := range groups {
		if first[0] < taken {
			continue
		}
		for _, last := range groups[i:] {
			written := text[first[0]:last[1]]
			digits, onlyDigits := PhoneDigits(written)
			if !onlyDigits || len(digits) > mostDigits {
				break
			}
			if len(digits) < fewestDigits {
				continue
			}
			phone, err := ParsePhone(digits, country)
			if err != nil {
				continue
			}
			if !slices.Contains(phones, phone) {
				phones = append(phones, phone)
			}
			if strings.HasPrefix(digits, "+") {
				taken = last[1]
			}
		}
	}
	return phones
}
