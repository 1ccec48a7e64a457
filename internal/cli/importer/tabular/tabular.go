// Package tabular finds a table in a CSV, XLSX or vCard file as people save them: under
// a title, with gaps, and with whatever its columns happen to be called.
package tabular

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/lang"
)

// The limits of a file. Together they bound the memory that reading takes.
const (
	maxRows  = 100_000
	maxCells = 5_000_000
	maxFile  = 32 << 20
)

var errTooLarge = lang.Errorf("the file is over the limit of 100,000 rows or 5 million cells; "+
	"split it, and import each part",
	"el archivo pasa del límite de 100 000 filas o 5 millones de celdas; divídalo e importe cada "+
		"parte")

// Options settle what a file does not say for itself.
type Options struct {
	// Encoding is that of a CSV file with no byte-order mark, by its WHATWG name.
	Encoding string
	// Sheet picks one sheet of a workbook.
	Sheet string
	// Chosen overrules the titles.
	Chosen Choices
}

// Cell is one value.
type Cell struct {
	Text string
	// Shown is a workbook's number as its format displays it. It is empty for text.
	Shown string
}

func (c Cell) filled() bool { return c.Text != "" }

// line is a row of a file that is not empty.
type line struct {
	number int
	cells  []Cell
}

// grid is one reading of a file: a sheet of a workbook, or a CSV file split at one separator.
type grid struct {
	name  string
	lines []line
	cells int
	// separator is zero unless it is a CSV file.
	separator rune
	// from1904 is set for a workbook that counts its days from that year.
	from1904 bool
}

// add fails as soon as the grid is too large, so that the rest of the file is not read.
func (g *grid) add(number int, cells []Cell) error {
	if !slices.ContainsFunc(cells, Cell.filled) {
		return nil
	}
	g.lines = append(g.lines, line{number, cells})
	g.cells += len(cells)
	if len(g.lines) > maxRows+headerDepth || g.cells > maxCells {
		return errTooLarge
	}
	return nil
}

func textCells(texts []string) []Cell {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = tidy(text)
	}
	return cells
}

// Read finds the table that has these columns. Its errors never quote a row, which may hold a secret.
func Read(path string, columns []Column, options Options) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	wanted := newSchema(columns, options.Chosen)
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxFile:
		return nil, lang.Errorf("the file is over the limit of 32 MiB; split it",
			"el archivo pasa del límite de 32 MiB; divídalo")
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return readWorkbook(data, wanted, options.Sheet)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return nil, lang.Errorf("this is an old .xls workbook, or one with a password; "+
			"save it as .xlsx or CSV, with no password",
			"es un libro .xls antiguo o con contraseña; guárdelo como .xlsx o CSV, sin contraseña")
	case options.Sheet != "":
		return nil, lang.Errorf("--sheet is for a workbook, and this is a text file",
			"--sheet es para un libro de Excel, y este es un archivo de texto")
	}
	text, err := decode(data, options.Encoding)
	if err != nil {
		return nil, err
	}
	if !isVCard(text) {
		return readCSV(text, wanted)
	}
	cards, err := readVCards(text)
	if err != nil {
		return nil, err
	}
	return newTable(cards, wanted)
}

// tidy takes off what spreadsheets put around a value to keep it as text: '0042 and ="0042".
// What people write for "none" becomes empty.
func tidy(text string) string {
	text = strings.TrimSpace(text)
	switch strings.ToLower(text) {
	case "-", "--", "–", "—", "n/a", "n/d", "#n/a", "#n/d", "null", "no tiene":
		return ""
	}
	if inner, wrapped := strings.CutPrefix(text, `="`); wrapped {
		return strings.TrimSuffix(inner, `"`)
	}
	if len(text) > 1 && text[0] == '\'' && strings.ContainsRune("0123456789+-=@", rune(text[1])) {
		return text[1:]
	}
	return text
}

// QuoteAll lists titles in an error.
func QuoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = lang.Quote(lang.Clip(text, 40))
	}
	return strings.Join(quoted, ", ")
}

func atLine(number int, english, spanish string, args ...any) error {
	return lang.Errorf("line %d: %s", "línea %d: %s", number, lang.T(english, spanish, args...))
}
