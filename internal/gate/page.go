package gate

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/tools"
)

// page is the part of a list that a result holds.
type page struct {
	field string
	// start is where the page begins, in the list as it now stands.
	start cursor
	// marks stand for the page's items as they were before redaction.
	marks []uint32
}

// cursor is a place in a list.
type cursor struct {
	offset int
	// search ties it to the arguments that it came from.
	search uint32
	// total, and the mark of the item before it, find the place again in a list that has changed.
	total int
	after uint32
}

const cursorFormat = "%d.%x.%d.%x"

// mark stands for a text in a cursor. It is keyed, since an item can hold what redaction will hide.
func (c *call) mark(text []byte) uint32 {
	return binary.BigEndian.Uint32(c.session.Vault.Keys.Sum("cursor", string(text)))
}

// body converts a handler's result, filling its list with the page asked for.
func (c *call) body(ctx context.Context, result any) (*jsontree.Node, error) {
	body := &jsontree.Node{Kind: jsontree.Object}
	if result == nil {
		return body, nil
	}
	if c.tool.Period != "" {
		period, err := jsontree.From(c.period)
		if err != nil {
			return nil, err
		}
		body.Set("range", period)
	}
	fields, err := jsontree.From(result)
	if err != nil {
		return nil, err
	}
	body.Merge(fields)
	if pictured, ok := result.(tools.Pictured); ok {
		c.png = pictured.PNG()
	}
	field, list := findList(reflect.ValueOf(result))
	if list == nil {
		return body, nil
	}
	return body, c.fill(ctx, body, field, list)
}

func (c *call) fill(ctx context.Context, body *jsontree.Node, field string, list tools.Pager) error {
	search := c.mark([]byte(c.digest))
	from := cursor{search: search}
	if c.args.Cursor != "" {
		_, err := fmt.Sscanf(c.args.Cursor, cursorFormat, &from.offset, &from.search, &from.total, &from.after)
		if err != nil || from.search != search || from.offset < 0 || from.offset > math.MaxInt32 || from.total < 0 {
			return fault.New(fault.InvalidArguments, "cursor must be the next_cursor of a call with the same other arguments; leave it out to start again")
		}
	}
	limit := cmp.Or(c.args.Limit, tools.DefaultLimit)
	items, total, err := fetch(ctx, list, from.offset, limit)
	if err == nil && from.offset > 0 && total != from.total {
		var found bool
		if found, err = c.follow(ctx, &from, list, total); found {
			items, total, err = fetch(ctx, list, from.offset, limit)
		} else {
			body.Set("list_changed", jsontree.NewString("The list has changed since the last page, so this one may repeat or skip items. Leave cursor out to start again."))
		}
	}
	if err != nil {
		return err
	}
	from.total = total
	c.page = &page{field: field, start: from}
	for _, item := range items.Children {
		c.page.marks = append(c.page.marks, c.mark(item.Bytes()))
	}
	body.Set(field, items)
	c.page.label(body)
	return nil
}

func fetch(ctx context.Context, list tools.Pager, offset, limit int) (*jsontree.Node, int, error) {
	items, total, err := list.Page(ctx, offset, limit)
	if err != nil {
		return nil, 0, err
	}
	array, err := jsontree.From(items)
	return array, total, err
}

// follow moves the cursor with the item before it, in a list that now holds total items.
// A new sale would otherwise push the end of one page onto the next, to be counted twice.
func (c *call) follow(ctx context.Context, at *cursor, list tools.Pager, total int) (found bool, err error) {
	shifted := at.offset + total - at.total
	first, end := max(0, min(at.offset, shifted)-1), max(at.offset, shifted)
	if end-first > tools.MaxLimit {
		return false, nil
	}
	near, _, err := fetch(ctx, list, first, end-first)
	if err != nil {
		return false, err
	}
	i := slices.IndexFunc(near.Children, func(item *jsontree.Node) bool { return c.mark(item.Bytes()) == at.after })
	if i >= 0 {
		at.offset = first + i + 1
	}
	return i >= 0, nil
}

// label says how much of the list the body holds.
func (p *page) label(body *jsontree.Node) {
	held, next := len(body.Get(p.field).Children), &jsontree.Node{}
	end, total := p.start.offset+held, p.start.total
	if held > 0 && end < total {
		next = jsontree.NewString(fmt.Sprintf(cursorFormat, end, p.start.search, total, p.marks[held-1]))
	}
	body.Set("total", jsontree.NewInt(total))
	body.Set("truncated", jsontree.NewBool(end < total))
	body.Set("next_cursor", next)
}

// findList returns the JSON name and value of a result's tools.List field.
func findList(result reflect.Value) (string, tools.Pager) {
	if result = reflect.Indirect(result); result.Kind() != reflect.Struct {
		return "", nil
	}
	for _, field := range reflect.VisibleFields(result.Type()) {
		if field.IsExported() && field.Type.Implements(reflect.TypeFor[tools.Pager]()) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			return name, result.FieldByIndex(field.Index).Interface().(tools.Pager)
		}
	}
	return "", nil
}
