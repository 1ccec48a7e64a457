package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/cli/importer/tabular"
	"tilopay-mcp/tools"
)

// marked reads a price with the currency that its value, the currency column and
// its title name, which must agree. The currency is empty if none of them does.
func (r *row) marked(env *tools.Env) (price money.Money, err error) {
	var named []string
	if price.Amount, named, err = r.Cell("price").Amount(r.im.Decimal); err == nil {
		named = slices.Concat(named, tabular.Currencies(r.text("currency")), tabular.Currencies(r.im.table.Title("price")))
		price.Currency, err = settle(named, r.im.Currency, env.Settings.Currency)
	}
	return price, err
}

// unmarkedCurrency is that of a price that names none. In a file where other
// prices are not in the usual currency it would be a guess, and is empty.
func unmarkedCurrency(env *tools.Env, im *Import) string {
	for r := range im.rows {
		if price, _ := r.marked(env); price.Currency != "" && price.Currency != env.Settings.Currency {
			return im.Currency
		}
	}
	return cmp.Or(im.Currency, env.Settings.Currency)
}

func (r *row) price(env *tools.Env, unmarked string) money.Money {
	price, err := r.marked(env)
	price.Currency = cmp.Or(price.Currency, unmarked)
	switch text := r.text("currency"); {
	case err != nil:
		r.refuse("price", err)
	case text != "" && tabular.Currencies(text) == nil:
		r.refuse("currency", errors.New("is not known; write its three-letter code, such as CRC or USD"))
	case price.Currency == "":
		r.refuse("price", fmt.Errorf("names no currency, and other rows are not in %s; give its currency, or add --currency", env.Settings.Currency))
	}
	return price
}

// settle picks the one currency among those named. The one given, or else the usual one, says what a bare $ is.
func settle(named []string, given, usual string) (string, error) {
	dollar := slices.Contains(named, tabular.Dollar)
	named = slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(named, func(code string) bool { return code == tabular.Dollar }))))
	writtenWithDollar := func(code string) bool {
		return slices.Contains(strings.Fields("USD MXN DOP COP NIO PAB CAD BZD JMD TTD BSD BBD KYD XCD GYD SRD BMD CLP ARS"), code)
	}
	if dollar && len(named) == 1 && !writtenWithDollar(named[0]) {
		named = append(named, tabular.Dollar)
	}
	switch {
	case len(named) > 1:
		return "", fmt.Errorf("is marked as both %s; make its symbol, its currency and the column's title agree", strings.Join(named, " and "))
	case len(named) == 1:
		return named[0], nil
	case !dollar:
		return "", nil
	case writtenWithDollar(given):
		return given, nil
	case usual != "USD" && writtenWithDollar(usual):
		return "", fmt.Errorf("could be in USD or in %s; add a currency column, or --currency", usual)
	}
	return "USD", nil
}
