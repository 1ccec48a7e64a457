// Package tabular finds a table in a CSV or XLSX file as people save them: under
// a title, with gaps, and with whatever its columns happen to be called.
package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/lang"
)

// maxFile is the largest file that is read.
const maxFile = 32 << 20

// Options settle what a file does not say for itself.
type Options struct {
	// Encoding is that of a CSV file with no byte-order mark, by its WHATWG name.
	Encoding string
	// Sheet picks one sheet of a workbook.
	Sheet string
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
}

func (g *grid) add(number int, cells []Cell) {
	if slices.ContainsFunc(cells, Cell.filled) {
		g.lines = append(g.lines, line{number, cells})
	}
}

// Read finds the table that has these columns. Its errors never quote a row, which may hold a secret.
func Read(path string, columns []Column, options Options) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxFile:
		return nil, errors.New("the file is over the limit of 32 MiB; split it")
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return readWorkbook(data, columns, options.Sheet)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("this is an old .xls workbook, or one with a password; save it as .xlsx or CSV, with no password")
	case options.Sheet != "":
		return nil, errors.New("--sheet is for a workbook, and this is a text file")
	}
	return readCSV(data, columns, options.Encoding)
}

// tidy takes off what spreadsheets put around a value to keep it as text: '0042 and ="0042".
// What people write for "none" becomes empty.
func tidy(text string) string {
	switch text = strings.TrimSpace(text); strings.ToLower(text) {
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

func quoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = lang.Quote(lang.Clip(text, 40))
	}
	return strings.Join(quoted, ", ")
}

func atLine(number int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", number, fmt.Sprintf(format, args...))
}
