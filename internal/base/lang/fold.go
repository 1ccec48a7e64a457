package lang

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Fold drops case, accents and extra spaces, so that "José  NÚÑEZ" equals "jose nunez".
func Fold(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		if r == joiner { // As OneLine does, so that a Label is found by its OneLine.
			return ' '
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))), " ")
}

// Words splits a text into folded words.
func Words(text string) []string { return strings.Fields(Fold(text)) }

// Mentions reports whether each of the folded words is somewhere in text, as a word or a part of one.
func Mentions(text string, words []string) bool {
	if len(words) == 0 {
		return true
	}
	text = Fold(text)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}
