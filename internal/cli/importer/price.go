package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/cli/importer/tabular"
	"tilopay-mcp/tools"
)

// marked reads a price with the currency that its value, the currency column and
// its title name, which must agree. The currency is empty if none of them does.
func (r *row) marked(env *tools.Env, column string) (money.Money, error) {
	value := r.Value(column)
	amount, named, err := value.Amount(r.im.Decimal)
	if err != nil {
		return money.Money{}, err
	}
	if tabular.InCents(value.Title) {
		if amount%100 != 0 {
			return money.Money{}, lang.Errorf("is not a whole number of cents, as its title says",
				"no es un número entero de céntimos, como dice su título")
		}
		amount /= 100
	}
	named = slices.Concat(named, tabular.Currencies(r.text("currency")), tabular.Currencies(value.Title))
	currency, err := settle(named, r.im.Currency, env.Settings.Currency)
	return money.Money{Amount: amount, Currency: currency}, err
}

// unmarkedCurrency is that of a price that names none. In a file where other
// prices are not in the usual currency it would be a guess, and is empty.
func unmarkedCurrency(env *tools.Env, im *Import) string {
	for r := range im.rows {
		price, err := r.marked(env, "price")
		if err == nil && price.Currency != "" && price.Currency != env.Settings.Currency {
			return im.Currency
		}
	}
	return cmp.Or(im.Currency, env.Settings.Currency)
}

// checkAssumedCurrency says when bare prices are read in the usual currency, and
// refuses to do so under a caption such as "Precios en dólares".
func checkAssumedCurrency(env *tools.Env, im *Import) error {
	if im.Currency != "" || !im.hasBarePrice(env) {
		return nil
	}
	usual := env.Settings.Currency
	foreign := func(code string) bool {
		return code != usual && (code != tabular.Dollar || !writtenWithDollar(usual))
	}
	for _, caption := range append([]string{im.table.Sheet}, im.table.Captions...) {
		named := tabular.Currencies(caption)
		at := slices.IndexFunc(named, foreign)
		if at >= 0 && known().Words.Prices.within(caption) {
			other := strings.Replace(named[at], tabular.Dollar, "USD", 1)
			return im.refusal(captionError{caption: lang.Clip(caption, 80), usual: usual, other: other})
		}
	}
	im.summarise("prices that name no currency are read in %s, the setting currency; --currency gives another",
		"los precios que no indican moneda se leen en %s, la de su negocio", usual)
	return nil
}

// captionError says that a caption names another currency than the usual one.
type captionError struct{ caption, usual, other string }

func (e captionError) Error() string {
	const form = "the file says %s, so its prices may not be in %s; " +
		`add --currency, or put the currency in the price's title, as in "Precio (%s)"`
	return fmt.Sprintf(form, lang.Quote(e.caption), e.usual, e.other)
}

// hasBarePrice reports whether any price names no currency.
func (im *Import) hasBarePrice(env *tools.Env) bool {
	for r := range im.rows {
		if price, err := r.marked(env, "price"); err == nil && price.Currency == "" {
			return true
		}
	}
	return false
}

// zero fits 0, 0.00 and ₡0.
var zero = lang.Pattern(`^[^0-9]*0[0.,]*[^0-9]*$`)

// onlyWords fits "según peso", but not a formula's failure such as #REF!.
var onlyWords = lang.Pattern(`^[^#0-9]+$`)

// lacks reports whether a column plainly has no price, as against one that is in doubt.
func (r *row) lacks(column string) bool {
	text := r.text(column)
	if text == "" || zero().MatchString(text) {
		return true
	}
	words := known().Words
	if column == "price" {
		// "Precio USD" heads a section whose prices would be misread.
		headsSection := words.Prices.within(text) && tabular.Currencies(text) != nil
		return onlyWords().MatchString(text) && !headsSection
	}
	// Other words, such as a yes, may mean that the regular price is not the one to charge.
	return words.NoSale.has(text) || words.Negative.has(text)
}

func (r *row) unpriced() bool { return r.lacks("price") && r.lacks("sale price") }

// price is what a customer pays today: the sale price, if there is a sale.
func (r *row) price(env *tools.Env, unmarked string) money.Money {
	if r.lacks("sale price") || !r.saleIsOn(env) {
		return r.priceIn(env, "price", unmarked)
	}
	if r.lacks("price") {
		return r.priceIn(env, "sale price", unmarked)
	}
	regular := r.priceIn(env, "price", unmarked)
	if r.bad {
		return regular
	}
	sale := r.priceIn(env, "sale price", regular.Currency)
	switch {
	case r.bad:
	case sale.Currency != regular.Currency || sale.Amount > regular.Amount:
		r.refuse("sale price", lang.Errorf(
			`is no reduction of %s; correct it, or choose one with --column price="TITLE"`,
			`no es una rebaja de %s; corríjalo, o elija uno con --column price="TÍTULO"`, regular.String()))
	case sale.Amount*4 < regular.Amount && mayBeDiscount(r.im.table):
		r.refuse("sale price", lang.Errorf(
			`could be what is taken off %s; if it is the price, add --column sale_price="TITLE"`,
			`podría ser lo que se descuenta de %s; si es el precio, agregue --column sale_price="TÍTULO"`,
			regular.String()))
	}
	return sale
}

// mayBeDiscount reports whether the sale's title, such as "Oferta", leaves open that it is a price.
func mayBeDiscount(table *tabular.Table) bool {
	return !table.Chosen("sale price") && !known().Words.Price.within(table.Title("sale price"))
}

// saleIsOn reports whether today is within the sale's days, if it has any.
func (r *row) saleIsOn(env *tools.Env) bool {
	today := env.Now.In(env.Settings.Zone).Format(time.DateOnly)
	starts := r.date("sale starts")
	ends := r.date("sale ends")
	if starts > today || ends != "" && ends < today {
		return false
	}
	if ends != "" {
		r.remark("its sale ends on %s, and its price here does not change by itself",
			"su oferta termina el %s, y aquí su precio no cambia solo",
			ends)
	}
	return true
}

// date is a column's day, from a date cell or from text. It is empty if the cell is.
func (r *row) date(column string) string {
	if date := r.Day(column); date != "" {
		return date
	}
	return r.parsed(column, false, day)
}

// day takes the date from the start of a value such as "2026-11-27 0:00:00".
func day(text string) (string, error) {
	date := text[:min(len(text), len(time.DateOnly))]
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return "", lang.Errorf("must be a date cell, or text such as 2026-11-27",
			"debe ser una celda de fecha, o un texto como 2026-11-27")
	}
	return date, nil
}

func (r *row) priceIn(env *tools.Env, column, unmarked string) money.Money {
	price, err := r.marked(env, column)
	price.Currency = cmp.Or(price.Currency, unmarked)
	switch currency := r.text("currency"); {
	case err != nil:
		r.refuse(column, err)
		r.im.Question = cmp.Or(r.im.Question, r.im.questionOn(err))
	case currency != "" && tabular.Currencies(currency) == nil:
		r.refuse("currency", lang.Errorf("is not known; write its three-letter code, such as CRC or USD",
			"no se reconoce; escriba su código de tres letras, como CRC o USD"))
	case price.Currency == "":
		r.refuse(column, lang.Errorf(
			"names no currency, and other rows are not in %s; give its currency, or add --currency",
			"no indica moneda, y otras filas no están en %s; indique su moneda, o agregue --currency",
			env.Settings.Currency))
	}
	return price
}

func writtenWithDollar(code string) bool {
	const codes = "USD MXN DOP COP NIO PAB CAD BZD JMD TTD BSD BBD KYD XCD GYD SRD BMD CLP ARS"
	return slices.Contains(strings.Fields(codes), code)
}

// settle picks the one currency among those named. The one given, or else the usual one, says what a bare $ is.
func settle(named []string, given, usual string) (string, error) {
	dollar := slices.Contains(named, tabular.Dollar)
	named = slices.DeleteFunc(named, func(code string) bool { return code == tabular.Dollar })
	slices.Sort(named)
	named = slices.Compact(named)
	if dollar && len(named) == 1 && !writtenWithDollar(named[0]) {
		named = append(named, tabular.Dollar)
	}
	switch {
	case len(named) > 1:
		return "", lang.Errorf("is marked as both %s; make its symbol, its currency and the column's title agree",
			"indica más de una moneda (%s); su símbolo, su moneda y el título de la columna deben "+
				"coincidir",
			lang.T(strings.Join(named, " and "), strings.Join(named, " y ")))
	case len(named) == 1:
		return named[0], nil
	case !dollar:
		return "", nil
	case writtenWithDollar(given):
		return given, nil
	case usual != "USD" && writtenWithDollar(usual):
		return "", lang.Errorf("could be in USD or in %s; add a currency column, or --currency",
			"podría estar en USD o en %s; agregue una columna de moneda, o --currency",
			usual)
	}
	return "USD", nil
}
