package tilopay

import (
	"slices"
	"strconv"
	"strings"

	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
)

// CollectList is a list from Collect, none of whose responses is documented.
type CollectList[T any] struct {
	Items []T
	// Found is false if no list could be recognised, which is not the same as an empty one.
	Found bool
	// Partial is set if the response says that it has further pages.
	Partial bool
	Reply   Reply
}

// All returns the items, for a write that must know every one.
func (l CollectList[T]) All() ([]T, error) {
	if !l.Found || l.Partial {
		return nil, l.Reply.Unexpected("complete list that this program can read, so use Tilopay's panel for this")
	}
	return l.Items, nil
}

// collectList finds the list in a reply, under one of its likely names or a general one.
func collectList[T any](reply Reply, parse func(*collectRow) T, names ...string) (CollectList[T], error) {
	list := CollectList[T]{Reply: reply}
	if err := reply.Refused(); err != nil {
		return list, err
	}
	if reply.hintsAtFailure() {
		return list, reply.Unexpected("list, but what looks like an error")
	}
	rows := findRows(reply.Body, append(names, "response", "data", "result", "results", "items", "list"))
	list.Found = rows != nil
	if !list.Found {
		return list, nil
	}
	for _, row := range rows.Children {
		list.Items = append(list.Items, parse(&collectRow{node: row}))
	}
	list.Partial = hasMorePages(reply.Body, rows)
	return list, nil
}

func findRows(node *jsontree.Node, names []string) *jsontree.Node {
	notObject := func(row *jsontree.Node) bool { return row.Kind != jsontree.Object }
	switch {
	case node == nil:
		return nil
	case node.Kind == jsontree.Array && !slices.ContainsFunc(node.Children, notObject):
		return node
	}
	for _, name := range names {
		if rows := findRows(node.Get(name), names); rows != nil {
			return rows
		}
	}
	return nil
}

// hasMorePages looks around the rows for the usual fields of a paged answer.
func hasMorePages(node, rows *jsontree.Node) bool {
	if node == rows {
		return false
	}
	number, _ := strconv.Atoi(node.Text)
	switch node.Key {
	case "next_page_url", "next_page", "next", "has_more":
		return node.Text != "" && node.Text != "false" && node.Text != "0"
	case "last_page", "total_pages":
		return number > 1
	}
	return slices.ContainsFunc(node.Children, func(child *jsontree.Node) bool { return hasMorePages(child, rows) })
}

// collectRow is one object of a list. It remembers which fields were understood, so that the others can be passed on.
type collectRow struct {
	node *jsontree.Node
	read []*jsontree.Node
}

// optional returns nil if the row does not have the field, and "" if it is empty or null.
func (r *collectRow) optional(names ...string) *string {
	member := r.node.Member(names...)
	if member == nil || len(member.Children) > 0 {
		return nil
	}
	r.read = append(r.read, member)
	return new(strings.TrimSpace(member.Text))
}

func (r *collectRow) text(names ...string) string {
	if text := r.optional(names...); text != nil {
		return *text
	}
	return ""
}

// amount is nil unless the field is there and is exact: "25,000" and "25.000" are left for a person to read.
func (r *collectRow) amount(names ...string) *money.Amount {
	member := r.node.Member(names...)
	_, decimals, _ := strings.Cut(member.Scalar(), ".")
	amount, ok := money.Read(member.Scalar())
	if !ok || amount < 0 || len(decimals) == 3 {
		return nil
	}
	r.read = append(r.read, member)
	return &amount
}

func (r *collectRow) currency() string {
	member := r.node.Member("currency", "currencycode", "moneda")
	code, err := money.ParseCurrency(member.Scalar())
	if err == nil {
		r.read = append(r.read, member)
	}
	return code
}

// rest returns the fields that were not understood, or nil.
func (r *collectRow) rest() *jsontree.Node {
	rest := slices.DeleteFunc(slices.Clone(r.node.Children), func(member *jsontree.Node) bool {
		return slices.Contains(r.read, member)
	})
	if len(rest) == 0 {
		return nil
	}
	return &jsontree.Node{Kind: jsontree.Object, Children: rest}
}

// nested returns the first of the named fields that has a value, in the reply or in its usual wrappers.
func (r Reply) nested(names ...string) string {
	for _, wrapper := range []string{"response", "data", "result", "group", "massive"} {
		if text := r.Body.Get(wrapper).Field(names...); text != "" {
			return text
		}
	}
	return r.Field(names...)
}

// numeric sends an id as a number where it is one, as the documented requests do.
func numeric(id string) *jsontree.Node {
	if n, err := strconv.Atoi(id); err == nil && strconv.Itoa(n) == id {
		return jsontree.NewInt(n)
	}
	return jsontree.NewString(id)
}
