package importer

import (
	"cmp"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/lang"
)

const maxName = 100

// person returns the row's name, whole and once, from whichever parts the file has.
func (r *row) person() string {
	full := r.text("name")
	surnames := r.text("last name") + " " + r.text("second last name")
	name := extend(cmp.Or(r.text("first name"), full), r.text("middle name"))
	name = extend(name, surnames)
	if len(wholeWords(full)) > len(wholeWords(name)) && hasWords(full, name) {
		return full
	}
	return name
}

// extend adds a part to a name, without the words that the name has already.
func extend(name, part string) string {
	if hasWords(name, part) {
		return name
	}
	have := lang.Words(name)
	adding := strings.Fields(part)
	// "Ana Mora" with "Mora Solís" is Ana Mora Solís. The first word is a given name, whatever follows.
	for shared := min(len(have)-1, len(adding)); shared > 0; shared-- {
		if slices.Equal(have[len(have)-shared:], lang.Words(strings.Join(adding[:shared], " "))) {
			adding = adding[shared:]
			break
		}
	}
	return strings.TrimSpace(name + " " + strings.Join(adding, " "))
}

// hasWords reports whether text has each whole word of part, as many times.
func hasWords(text, part string) bool {
	wanted := wholeWords(part)
	if wanted == nil {
		return true
	}
	left := wholeWords(text)
	for _, word := range wanted {
		at := slices.Index(left, word)
		if at < 0 {
			return false
		}
		left = slices.Delete(left, at, at+1)
	}
	return true
}

var listMarks = strings.NewReplacer(",", " ", "/", " ")

func wholeWords(text string) []string {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return lang.Words(listMarks.Replace(text))
}
