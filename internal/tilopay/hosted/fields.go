package hosted

import (
	"strings"

	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
)

// Field returns the first of an object's named fields that has a value, or nil. A name may be a path, as in "amount.value".
func Field(object *jsontree.Node, names ...string) *jsontree.Node {
	return field(object, names, func(node *jsontree.Node) bool { return node.Text != "" || node.Kind.IsContainer() })
}

// Text returns the first of an object's named fields that is a string, number or boolean.
func Text(object *jsontree.Node, names ...string) string {
	return field(object, names, func(node *jsontree.Node) bool { return node.Text != "" }).Scalar()
}

func field(object *jsontree.Node, names []string, wanted func(*jsontree.Node) bool) *jsontree.Node {
	if object == nil {
		return nil
	}
	for _, name := range names {
		name, rest, nested := strings.Cut(name, ".")
		for _, member := range object.Children {
			if !jsontree.SameKey(member.Key, name) {
				continue
			}
			if nested {
				member = field(member, []string{rest}, wanted)
			}
			if member != nil && wanted(member) {
				return member
			}
		}
	}
	return nil
}

// Record returns the object that holds a reply's fields: one of the named wrappers, a usual one, or the body itself.
func Record(body *jsontree.Node, wrappers ...string) *jsontree.Node {
	inner := field(body, append(wrappers, "data", "result"), func(node *jsontree.Node) bool { return node.Kind == jsontree.Object })
	if inner == nil {
		return body
	}
	return Record(inner, wrappers...)
}

// Currency reads a record's currency, and returns "" if it has none.
func Currency(record *jsontree.Node) string {
	code, _ := money.ParseCurrency(Text(record, "currency", "currency.code", "currency_code", "amount.currency", "moneda"))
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
