package tabular

import (
	"bytes"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"tilopay-mcp/internal/base/lang"
)

// maxUnzipped bounds a workbook once it is unpacked. It also keeps every part in
// memory, since one that went to a temporary file could hold card tokens.
const maxUnzipped = 128 << 20

// SheetsError says that several sheets could be the one.
type SheetsError struct{ Names []string }

func (e SheetsError) Error() string {
	return fmt.Sprintf("the sheets %s each have such a table; pick one with --sheet", QuoteAll(e.Names))
}

func readWorkbook(data []byte, wanted schema, chosen string) (*Table, error) {
	limits := excelize.Options{UnzipSizeLimit: maxUnzipped, UnzipXMLSizeLimit: maxUnzipped}
	book, err := excelize.OpenReader(bytes.NewReader(data), limits)
	if err != nil || book.SheetCount == 0 {
		const form = "this is not an .xlsx workbook that can be read, of %d MiB at most once unpacked; " +
			"save it again as .xlsx or CSV"
		return nil, lang.Errorf(form, "no es un libro .xlsx legible, de hasta %d MiB descomprimido; "+
			"guárdelo de nuevo como .xlsx o CSV", maxUnzipped>>20)
	}
	defer book.Close()
	var (
		closest  *grid
		score    = -1
		complete []string
	)
	for _, name := range book.GetSheetList() {
		visible, _ := book.GetSheetVisible(name) // The name came from the book.
		if chosen == "" && !visible || chosen != "" && !strings.EqualFold(name, chosen) {
			continue
		}
		g, err := readSheet(book, name)
		if err != nil {
			return nil, fmt.Errorf("the sheet %s cannot be read: %w", lang.Quote(name), err)
		}
		found := wanted.findHeader(g)
		if wanted.completes(found) && found.at+1 < len(g.lines) {
			complete = append(complete, name)
			closest = &g
		} else if complete == nil && found.score > score {
			closest = &g
			score = found.score
		}
	}
	switch {
	case len(complete) > 1:
		return nil, SheetsError{Names: complete}
	case closest == nil:
		return nil, lang.Errorf("there is no such sheet; pick one of %s with --sheet",
			"no existe esa hoja; elija una de %s con --sheet", QuoteAll(book.GetSheetList()))
	}
	if err := readNumbers(book, closest); err != nil {
		return nil, fmt.Errorf("the sheet %s cannot be read: %w", lang.Quote(closest.name), err)
	}
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	closest.from1904 = properties.Date1904 != nil && *properties.Date1904
	return newTable(*closest, wanted)
}

// Day reads a workbook's date cell, as in 2026-11-27. It is empty for any other value.
func (r Row) Day(column string) string {
	cell := r.Value(column)
	isFormatted := cell.Shown != "" && cell.Shown != cell.Text
	serial, err := strconv.ParseFloat(cell.Text, 64)
	if !isFormatted || err != nil {
		return ""
	}
	date, err := excelize.ExcelDateToTime(serial, r.table.from1904)
	if err != nil || date.Year() < 2000 || date.Year() > 9999 { // Earlier, it is a count or a time of day.
		return ""
	}
	return date.Format(time.DateOnly)
}

// eachRow streams a sheet, so that one that is too large is never held whole.
func eachRow(book *excelize.File, sheet string, options excelize.Options, visit func(int, []string) error) error {
	rows, err := book.Rows(sheet)
	if err != nil {
		return err
	}
	defer rows.Close()
	for number := 1; rows.Next(); number++ {
		texts, err := rows.Columns(options)
		if err != nil {
			return err
		}
		if err := visit(number, texts); err != nil {
			return err
		}
	}
	return rows.Error()
}

// readSheet takes values as they are stored, since a format can round a number.
func readSheet(book *excelize.File, name string) (grid, error) {
	g := grid{name: name}
	err := eachRow(book, name, excelize.Options{RawCellValue: true}, func(number int, texts []string) error {
		return g.add(number, textCells(texts))
	})
	return g, err
}

// readNumbers writes a sheet's numbers out plainly, and adds how they are shown, since a format can name a currency.
func readNumbers(book *excelize.File, g *grid) error {
	rest := g.lines
	return eachRow(book, g.name, excelize.Options{}, func(number int, shown []string) error {
		if len(rest) == 0 || rest[0].number != number {
			return nil
		}
		cells := rest[0].cells
		rest = rest[1:]
		for c, cell := range cells {
			plain, is := storedNumber(book, g.name, number-1, c, cell.Text)
			if !is {
				continue
			}
			cells[c] = Cell{Text: plain, Shown: plain}
			if c < len(shown) && shown[c] != "" && tidy(shown[c]) != cell.Text {
				cells[c].Shown = shown[c]
			}
		}
		return nil
	})
}

// storedNumber writes a numeric cell out plainly, to the 15 digits that a spreadsheet keeps:
// 19.989999999999998 is 19.99.
func storedNumber(book *excelize.File, sheet string, r, c int, text string) (string, bool) {
	if text == "" || strings.Trim(text, "0123456789.Ee+-") != "" {
		return "", false
	}
	if strings.Trim(text, "0123456789") == "" { // The same whether it is a number or text.
		return text, true
	}
	address, _ := excelize.CoordinatesToCellName(c+1, r+1) // It came from the sheet.
	kind, err := book.GetCellType(sheet, address)
	if err != nil || kind != excelize.CellTypeUnset && kind != excelize.CellTypeNumber {
		return "", false
	}
	number, _, err := big.ParseFloat(text, 10, 128, big.ToNearestEven)
	if err != nil || max(number.MantExp(nil), -number.MantExp(nil)) > 100 {
		return "", false
	}
	number.SetString(number.Text('g', 15))
	return number.Text('f', -1), true
}
