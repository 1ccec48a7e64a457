package tabular

import (
	"slices"

	"tilopay-mcp/internal/base/lang"
)

const (
	// headerDepth is how many lines that are not empty may come before the header, and be it.
	headerDepth = 30
	// maxTitles is how many of a line's values are read as titles.
	maxTitles = 1000
	// knownTitle is the score of a title that is known. One that only has a telling word scores 1.
	knownTitle = 10
)

// schema is what a reader looks for.
type schema struct {
	columns []matcher
	chosen  Choices
}

func newSchema(columns []Column, chosen Choices) schema {
	s := schema{chosen: chosen}
	for _, column := range columns {
		s.columns = append(s.columns, newMatcher(column))
	}
	return s
}

// header is a line read as the titles of columns.
type header struct {
	line
	// at is the line's place in its grid.
	at     int
	titles []title
	// score is how well its titles were recognised.
	score int
}

// findHeader picks the line near the top in which most titles are recognised.
func (s schema) findHeader(g grid) (best header) {
	for at, candidate := range g.lines[:min(headerDepth, len(g.lines))] {
		found := s.readHeader(candidate)
		if at == 0 || found.score > best.score {
			best = found
			best.at = at
		}
	}
	return best
}

func (s schema) readHeader(l line) header {
	h := header{line: l}
	for _, cell := range l.cells[:min(maxTitles, len(l.cells))] {
		read := readTitle(cell.Text)
		h.titles = append(h.titles, read)
		switch {
		case s.isChosen(cell.Text), slices.ContainsFunc(s.columns, func(m matcher) bool { return m.knows(read) }):
			h.score += knownTitle
		case slices.ContainsFunc(s.columns, func(m matcher) bool { return m.suspects(read) }):
			h.score++
		}
	}
	return h
}

// completes reports whether a header could be the table's: it has a known title and more, and every required one.
func (s schema) completes(h header) bool {
	lacks := func(m matcher) bool {
		offered := slices.ContainsFunc(h.titles, m.knows) || slices.ContainsFunc(h.titles, m.suspects)
		return m.Required && s.chosen[m.Name] == nil && !offered
	}
	return h.score > knownTitle && !slices.ContainsFunc(s.columns, lacks)
}

func (s schema) isChosen(text string) bool {
	for _, titles := range s.chosen {
		if slices.ContainsFunc(titles, func(chosen string) bool { return sameTitle(chosen, text) }) {
			return true
		}
	}
	return false
}

func sameTitle(a, b string) bool { return lang.Fold(a) == lang.Fold(b) }

// where lists the places whose title passes a test.
func (h header) where(test func(at int) bool) (places []int) {
	for at := range h.titles {
		if h.cells[at].filled() && test(at) {
			places = append(places, at)
		}
	}
	return places
}

func (h header) texts(places []int) (titles []string) {
	for _, at := range places {
		titles = append(titles, h.cells[at].Text)
	}
	return titles
}
