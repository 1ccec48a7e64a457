package lang

import "slices"

// HasWords reports whether each of the folded words is a whole word of text.
func HasWords(text string, words []string) bool {
	own := Words(text)
	return !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(own, word) })
}
