package tabular

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"tilopay-mcp/internal/base/lang"
)

// headerDepth is how many lines that are not empty may come before the header, and be it.
const headerDepth = 30

// Column is something that a table may have.
type Column struct {
	Name string
	// Titles are what it may be called, best first and separated by commas. Titles joined by bars
	// rank alike. Case, accents, punctuation, anything in brackets and words such as "de" do not count.
	Titles   string
	Required bool
	// Several lets more than one column have it. A row then gives its first value.
	Several bool
	// Money lets a title name a currency, as in "Precio USD".
	Money bool
}

// Table is the rows under a header.
type Table struct {
	// Sheet is empty for a CSV file.
	Sheet  string
	Rows   []Row
	header header
}

// Row is one line of a table.
type Row struct {
	// Line is counted as an editor or a spreadsheet counts it.
	Line  int
	cells []Cell
	table *Table
}

// Cell returns the row's value for a column, which is empty if the table lacks it.
func (r Row) Cell(column string) Cell {
	for _, at := range r.table.header.places[column] {
		if at < len(r.cells) && r.cells[at].Text != "" {
			return r.cells[at]
		}
	}
	return Cell{}
}

// Cells returns all of the row's values, of ignored columns too.
func (r Row) Cells() []Cell { return r.cells }

// Title returns what the file calls a column, or "" if it has none.
func (t *Table) Title(column string) string {
	return strings.Join(t.header.titles(t.header.places[column]), ", ")
}

// Ignored lists the titles that were not recognised.
func (t *Table) Ignored() (titles []string) {
	used := map[int]bool{}
	for _, places := range t.header.places {
		for _, at := range places {
			used[at] = true
		}
	}
	for at, cell := range t.header.cells {
		if cell.Text != "" && !used[at] {
			titles = append(titles, cell.Text)
		}
	}
	return titles
}

// header is a line read as the titles of columns.
type header struct {
	line
	// at is the line's place in its grid.
	at     int
	places map[string][]int
	score  int
	// missing is a required column that the line lacks.
	missing *Column
}

func (h header) titles(places []int) (titles []string) {
	for _, at := range places {
		titles = append(titles, h.cells[at].Text)
	}
	return titles
}

// findHeader picks the line near the top in which most columns are recognised.
func findHeader(g grid, columns []Column) header {
	best := readHeader(line{}, columns)
	for at, candidate := range g.lines[:min(headerDepth, len(g.lines))] {
		if found := readHeader(candidate, columns); found.score > best.score {
			best, best.at = found, at
		}
	}
	return best
}

func readHeader(l line, columns []Column) header {
	h := header{line: l, places: map[string][]int{}}
	plain, priced := make([]string, len(l.cells)), make([]string, len(l.cells))
	for at, cell := range l.cells {
		if len(cell.Text) < 100 {
			plain[at], priced[at] = titleKey(cell.Text, false), titleKey(cell.Text, true)
		}
	}
	recognised := map[int]bool{}
	for i, column := range columns {
		keys := plain
		if column.Money {
			keys = priced
		}
		for rank := range strings.SplitSeq(column.Titles, ",") {
			if len(h.places[column.Name]) > 0 && !column.Several {
				break
			}
			var wanted []string
			for title := range strings.SplitSeq(rank, "|") {
				wanted = append(wanted, titleKey(title, false))
			}
			for at, key := range keys {
				if slices.Contains(wanted, key) {
					h.places[column.Name], recognised[at] = append(h.places[column.Name], at), true
				}
			}
		}
		if column.Required && h.missing == nil && h.places[column.Name] == nil {
			h.missing = &columns[i]
		}
	}
	h.score = len(recognised)
	return h
}

// titleKey reduces a title to what counts: "Teléfono del cliente (móvil)" is "telefonocliente".
func titleKey(title string, dropCurrency bool) string {
	if at := strings.IndexAny(title, "(["); at > 0 {
		title = title[:at]
	}
	words := strings.FieldsFunc(lang.Fold(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(slices.DeleteFunc(words, func(word string) bool {
		return slices.Contains([]string{"de", "del", "la", "el", "en", "of", "in"}, word) || dropCurrency && currencyNamed(word) != ""
	}), "")
}

func newTable(g grid, columns []Column) (*Table, error) {
	if len(g.lines) == 0 {
		return nil, errors.New("the file is empty")
	}
	t := &Table{Sheet: g.name, header: findHeader(g, columns)}
	if missing := t.header.missing; missing != nil {
		return nil, fmt.Errorf("no header with a column for the %s was found; give that column one of the titles %s",
			missing.Name, quoteAll(strings.Split(strings.ReplaceAll(missing.Titles, "|", ","), ",")))
	}
	for _, column := range columns {
		if places := t.header.places[column.Name]; len(places) > 1 && !column.Several {
			return nil, atLine(t.header.number, "the columns %s could each be the %s; rename or remove all but one", quoteAll(t.header.titles(places)), column.Name)
		}
	}
	for _, l := range g.lines[t.header.at+1:] {
		isComment := strings.HasPrefix(l.cells[0].Text, "# ") && !slices.ContainsFunc(l.cells[1:], Cell.filled)
		// A list that was printed or pasted together repeats its header.
		if !isComment && !slices.Equal(l.cells, t.header.cells) {
			t.Rows = append(t.Rows, Row{l.number, l.cells, t})
		}
	}
	return t, nil
}
