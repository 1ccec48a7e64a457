package tabular

import (
	"bytes"
	"fmt"
	"math/big"
	"strings"

	"github.com/xuri/excelize/v2"

	"tilopay-mcp/internal/base/lang"
)

// maxUnzipped bounds a workbook once it is unpacked. It also keeps every part in
// memory, since one that went to a temporary file could hold card tokens.
const maxUnzipped = 256 << 20

func readWorkbook(data []byte, columns []Column, chosen string) (*Table, error) {
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxUnzipped, UnzipXMLSizeLimit: maxUnzipped})
	if err != nil || book.SheetCount == 0 {
		return nil, fmt.Errorf("this is not an .xlsx workbook that can be read, of %d MiB at most once unpacked; save it again as .xlsx or CSV", maxUnzipped>>20)
	}
	defer book.Close()
	var (
		closest  *grid
		score    = -1
		complete []string
	)
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); chosen == "" && !visible || chosen != "" && !strings.EqualFold(name, chosen) {
			continue
		}
		g, err := readSheet(book, name)
		if err != nil {
			return nil, fmt.Errorf("the sheet %s cannot be read: %w", lang.Quote(name), err)
		}
		found := findHeader(g, columns)
		if found.missing == nil && found.at+1 < len(g.lines) {
			complete, closest = append(complete, name), &g
		} else if complete == nil && found.score > score {
			closest, score = &g, found.score
		}
	}
	switch {
	case len(complete) > 1:
		return nil, fmt.Errorf("the sheets %s each have such a table; pick one with --sheet", quoteAll(complete))
	case closest == nil:
		return nil, fmt.Errorf("there is no such sheet; pick one of %s with --sheet", quoteAll(book.GetSheetList()))
	}
	return newTable(*closest, columns)
}

// readSheet takes numbers as they are stored, since a format can round them, and also as they are shown, since it can name a currency.
func readSheet(book *excelize.File, name string) (grid, error) {
	g := grid{name: name}
	stored, err := book.GetRows(name, excelize.Options{RawCellValue: true})
	if err != nil {
		return g, err
	}
	shown, err := book.GetRows(name)
	for r, row := range stored {
		cells := make([]Cell, len(row))
		for c, text := range row {
			cells[c].Text = tidy(text)
			if number, is := storedNumber(book, name, r, c, text); is {
				if cells[c] = (Cell{number, number}); r < len(shown) && c < len(shown[r]) && shown[r][c] != text {
					cells[c].Shown = shown[r][c]
				}
			}
		}
		g.add(r+1, cells)
	}
	return g, err
}

// storedNumber writes a numeric cell out plainly, to the 15 digits that a spreadsheet keeps: 19.989999999999998 is 19.99.
func storedNumber(book *excelize.File, sheet string, r, c int, text string) (string, bool) {
	if text == "" || strings.Trim(text, "0123456789.Ee+-") != "" {
		return "", false
	}
	if strings.Trim(text, "0123456789") == "" { // The same whether it is a number or text.
		return text, true
	}
	address, _ := excelize.CoordinatesToCellName(c+1, r+1) // It came from the sheet.
	if kind, err := book.GetCellType(sheet, address); err != nil || kind != excelize.CellTypeUnset && kind != excelize.CellTypeNumber {
		return "", false
	}
	number, _, err := big.ParseFloat(text, 10, 128, big.ToNearestEven)
	if err != nil || max(number.MantExp(nil), -number.MantExp(nil)) > 100 {
		return "", false
	}
	number.SetString(number.Text('g', 15))
	return number.Text('f', -1), true
}
