package money

import (
	"cmp"
	"strings"

	"tilopay-mcp/internal/base/lang"
)

// fixedSpace keeps an amount on one line.
const fixedSpace = "\u00a0"

// symbols each stand for one currency, so none is a bare "$". Any other currency is written with its code.
var symbols = map[string]string{
	"CRC": "₡",
	"DOP": "RD$",
	"EUR": "€",
	"GTQ": "Q",
	"HNL": "L" + fixedSpace,
	"NIO": "C$",
	"PAB": "B/." + fixedSpace,
	"USD": "US$",
}

// In writes the sum for a person, such as ₡18 500,50 or US$1,250.00. lang.T calls it for its arguments.
// Programs and agents get String, which can be read back.
//
// Costa Rica is the one country of the region that groups with spaces, has a decimal comma and leaves out zero cents.
func (m Money) In(language lang.Language) string {
	thousands, point := ",", "."
	if m.Currency == "CRC" && language == lang.Spanish {
		thousands, point = fixedSpace, ","
	}
	number := m.Amount.Grouped(thousands, point)
	if m.Currency == "CRC" {
		number = strings.TrimSuffix(number, point+"00")
	}
	symbol := cmp.Or(symbols[m.Currency], m.Currency+fixedSpace)
	if unsigned, negative := strings.CutPrefix(number, "-"); negative {
		return "-" + symbol + unsigned
	}
	return symbol + number
}

// In writes each sum for a person. A comma between them could be read as part of a number.
func (t Totals) In(language lang.Language) string {
	parts := make([]string, 0, len(t))
	for _, sum := range t.Sorted() {
		parts = append(parts, sum.In(language))
	}
	return strings.Join(parts, lang.T(" and ", " y ").In(language))
}
