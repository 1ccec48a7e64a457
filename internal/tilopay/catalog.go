package tilopay

import (
	"context"
	"strconv"
	"strings"

	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
)

// CatalogLimit is how many items are asked for. The list has no offset, so any beyond it are out of reach.
const CatalogLimit = 1000

// Item is an entry of the catalogue in Tilopay's panel. Its shape is not
// published, so any field but ID may be empty, and Fields holds all that came.
type Item struct {
	ID, Name, URL string
	money.Money
	Fields *jsontree.Node
}

func readItem(fields *jsontree.Node) Item {
	return Item{
		ID: fields.Field("id"), Name: fields.Field("reference", "name", "title", "description"),
		URL: fields.Field("short_link", "url", "link"), Money: moneyOf(fields), Fields: fields,
	}
}

// itemsIn finds the items in an envelope: the first list of objects with ids, or else an empty list.
func itemsIn(node *jsontree.Node) (list *jsontree.Node) {
	if node.Kind == jsontree.Array {
		if len(node.Children) == 0 || node.Children[0].Field("id") != "" {
			return node
		}
		return nil
	}
	for _, child := range node.Children {
		found := itemsIn(child)
		if found != nil && !strings.HasPrefix(child.Key, "error") && (list == nil || len(list.Children) == 0) {
			list = found
		}
	}
	return list
}

// Catalog lists the panel's items.
func (r *Reader) Catalog(ctx context.Context) ([]Item, error) {
	reply, err := r.Read(ctx, CatalogList, struct {
		Limit string `json:"limit"`
	}{strconv.Itoa(CatalogLimit)})
	if err == nil {
		err = reply.Refused()
	}
	if err != nil {
		return nil, err
	}
	list := itemsIn(reply.Body)
	if list == nil {
		return nil, reply.Unexpected("list of items")
	}
	items := make([]Item, len(list.Children))
	for i, fields := range list.Children {
		items[i] = readItem(fields)
	}
	return items, nil
}

// CatalogItem reads one of the panel's items.
func (r *Reader) CatalogItem(ctx context.Context, id string) (item Item, found bool, err error) {
	reply, err := r.Read(ctx, CatalogItem, linkID{id})
	if err == nil {
		err = reply.Refused()
	}
	if err != nil {
		if isAbsence(reply, err) {
			err = nil
		}
		return Item{}, false, err
	}
	reply.Body.Walk(func(node *jsontree.Node) {
		if !found && node.Field("id") == id {
			item = readItem(node)
			found = true
		}
	})
	if list := itemsIn(reply.Body); !found && (list == nil || len(list.Children) > 0) {
		err = reply.Unexpected("item with that id")
	}
	return item, found, err
}
