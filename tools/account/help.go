package account

import (
	"cmp"
	"context"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"tilopay-mcp/docs"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/tools"
)

// section is the text under one heading of the manual.
type section struct {
	Page    string `json:"page"`
	Heading string `json:"heading"`
	Text    string `json:"text"`

	opensPage, spanish bool
	// weights counts each word's stem, those of the heading several times over, and the heading's pairs.
	weights map[string]int
	// score is how well it answers one query.
	score float64
}

type guides struct {
	Sections tools.List[section] `json:"sections"`
}

// bestSections is as many as an answer needs.
const bestSections = 5

func helpGuides(_ context.Context, env *tools.Env, args helpGuidesArgs) (guides, error) {
	all, err := manual()
	if err != nil {
		return guides{}, err
	}
	words := stems(args.Query)
	if len(words) == 0 {
		return guidesOf(env, only(all, func(s section) bool { return s.opensPage })), nil
	}
	phrases := pairs(words)
	// The question is in the language whose pages know more of its words.
	pages := only(all, func(s section) bool { return !s.spanish })
	spanish := only(all, func(s section) bool { return s.spanish })
	if known(spanish, words) > known(pages, words) {
		pages = spanish
		words = slices.DeleteFunc(words, isSpanishFiller)
	}
	ranked := rank(pages, append(words, phrases...))
	return guidesOf(env, ranked[:min(bestSections, len(ranked))]), nil
}

// guidesOf completes the sections' commands. An owner who has only the bundle has no program on the PATH.
func guidesOf(env *tools.Env, sections []section) guides {
	completed := slices.Clone(sections)
	for i, s := range sections {
		completed[i].Text = env.Program.Pasteable(s.Text)
	}
	return guides{tools.ListOf(completed)}
}

// isSpanishFiller knows the words of any question. Among so few pages they would pass for rare ones.
func isSpanishFiller(stem string) bool {
	const fillers = "como que cual donde cuando por para con de del en a al el la lo un una y o es esta se si me mi " +
		"hago puedo quiero voy"
	return slices.Contains(stems(fillers), stem)
}

func only(sections []section, keep func(section) bool) []section {
	return slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return !keep(s) })
}

// known counts the words that some section holds.
func known(sections []section, words []string) (count int) {
	for _, word := range words {
		if slices.ContainsFunc(sections, func(s section) bool { return s.weights[word] > 0 }) {
			count++
		}
	}
	return count
}

// rank returns the sections that hold any of the words, the best first.
// A rare word says more about a section than a common one, and repeating a word says less each time.
func rank(sections []section, words []string) []section {
	sections = slices.Clone(sections)
	for _, word := range words {
		having := only(sections, func(s section) bool { return s.weights[word] > 0 })
		rarity := math.Log(float64(len(sections)) / float64(max(1, len(having))))
		for i, s := range sections {
			sections[i].score += rarity * math.Log(1+float64(s.weights[word]))
		}
	}
	slices.SortStableFunc(sections, func(a, b section) int { return cmp.Compare(b.score, a.score) })
	return only(sections, func(s section) bool { return s.score > 0 })
}

// stems drops accents and cuts words to their first letters, so that "refunds" finds "refunded".
func stems(text string) []string {
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(lang.Fold(text), separates)
	for i, word := range words {
		letters := []rune(strings.TrimSuffix(word, "s"))
		words[i] = string(letters[:min(6, len(letters))])
	}
	return words
}

// pairs joins each word to the next, so that a heading which says the same as the question comes first.
func pairs(words []string) (phrases []string) {
	for i := 1; i < len(words); i++ {
		phrases = append(phrases, words[i-1]+" "+words[i])
	}
	return phrases
}

var manual = sync.OnceValues(func() (all []section, err error) {
	err = fs.WalkDir(docs.Pages, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		page, err := docs.Pages.ReadFile(path)
		all = append(all, sectionsOf(path, string(page))...)
		return err
	})
	return all, err
})

func sectionsOf(path, page string) (sections []section) {
	_, text, _ := strings.Cut(page, "# ")
	for i, part := range strings.Split(text, "\n## ") {
		heading, body, _ := strings.Cut(part, "\n")
		s := section{
			Page:      "docs/" + path,
			Heading:   heading,
			Text:      strings.TrimSpace(body),
			opensPage: i == 0,
			spanish:   slices.Contains(docs.Spanish(), path),
			weights:   map[string]int{},
		}
		for _, word := range stems(strings.Repeat(heading+" ", 4) + body) {
			s.weights[word]++
		}
		for _, phrase := range pairs(stems(heading)) {
			s.weights[phrase]++
		}
		sections = append(sections, s)
	}
	return sections
}
