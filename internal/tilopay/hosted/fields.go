package hosted

import (
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
)

// Currency reads a record's currency, and returns "" if it has none.
func Currency(record *jsontree.Node) string {
	code, _ := money.ParseCurrency(record.Field("currency", "currency.code", "currency_code",
		"amount.currency", "moneda"))
	return code
}

// Object makes arguments from names and texts, leaving out the pairs that lack either.
func Object(pairs ...string) *jsontree.Node {
	object := &jsontree.Node{Kind: jsontree.Object}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i] != "" && pairs[i+1] != "" {
			object.Set(pairs[i], jsontree.NewString(pairs[i+1]))
		}
	}
	return object
}
