package hosted

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
)

const (
	// usualPage is the size that Tilopay's published skills ask for.
	usualPage = 100
	maxPage   = 500
	maxPages  = 200
)

// Listing is the rows of a list tool, gathered from its pages.
type Listing struct {
	Rows []*jsontree.Node
	// Complete is false if the server may have more.
	Complete bool
	// First is the first reply, less its rows.
	First Reply
}

// List follows a tool's pages until they end or enough, which may be nil, says to stop.
// A reply with no list in it is an unexpected_response, and is in First.
func (s *Session) List(
	ctx context.Context, tool string, args *jsontree.Node, enough func(rows []*jsontree.Node) bool,
) (listing Listing, err error) {
	pin, err := s.Pin(tool)
	if err != nil {
		return listing, err
	}
	p := newPager(pin, args)
	var previous string
	for n := range maxPages {
		reply, err := s.Read(ctx, tool, p.args)
		if err != nil {
			return listing, err
		}
		if n == 0 {
			listing.First = reply
		}
		rows, found := takeRows(reply.Body)
		if !found {
			return listing, fault.New(fault.UnexpectedResponse,
				"the hosted server's answer to %s holds no list that can be read", pin.Remote)
		}
		if len(rows) == 0 {
			listing.Complete = true
			break
		}
		// Page 1 repeats the default page if pages count from 1. Any other repeat means that paging does not work.
		first := string(rows[0].Bytes())
		if first != previous {
			listing.Rows = append(listing.Rows, rows...)
			previous = first
		} else if p.page != 1 {
			break
		}
		more, known := hasMore(reply.Body)
		if known && !more || !p.advance(reply.Body, len(listing.Rows)) {
			listing.Complete = !more && (known || p.looksWhole(reply.Body, len(rows), len(listing.Rows)))
			break
		}
		if enough != nil && enough(listing.Rows) {
			break
		}
	}
	return listing, nil
}

// pager moves a tool's arguments from page to page, in whichever way its schema offers.
type pager struct {
	pin        Pin
	args       *jsontree.Node
	size, page int
}

func newPager(pin Pin, args *jsontree.Node) *pager {
	p := &pager{pin: pin, args: Object()}
	if args != nil {
		p.args.Children = slices.Clone(args.Children)
	}
	if limit := pin.Arg(limitRole); limit != nil {
		// A vast maximum is only the bound of the number's type.
		p.size = min(limit.Max, maxPage)
		if limit.Max <= 0 || limit.Max > 2*maxPage {
			p.size = usualPage
		}
		p.args.Set(limit.Name, jsontree.NewInt(p.size))
	}
	if page := pin.Arg(pageRole); page != nil && (page.Required || page.Min > 0) {
		p.page = page.Min
		p.args.Set(page.Name, jsontree.NewInt(p.page))
	}
	if offset := pin.Arg(offsetRole); offset != nil && offset.Required {
		p.args.Set(offset.Name, jsontree.NewInt(0))
	}
	return p
}

// advance reports whether there is a next page to ask for.
func (p *pager) advance(body *jsontree.Node, seen int) bool {
	next := pagingField(body, "next_cursor")
	cursor := p.pin.Arg(cursorRole)
	page := p.pin.Arg(pageRole)
	offset := p.pin.Arg(offsetRole)
	switch {
	case cursor != nil && next != "":
		p.args.Set(cursor.Name, jsontree.NewString(next))
	case page != nil:
		p.page++
		p.args.Set(page.Name, jsontree.NewInt(p.page))
	case offset != nil:
		p.args.Set(offset.Name, jsontree.NewInt(seen))
	default:
		return false
	}
	return true
}

// looksWhole judges a last page that does not say whether it is the last.
func (p *pager) looksWhole(body *jsontree.Node, onPage, seen int) bool {
	total, _ := strconv.Atoi(pagingField(body, "total_count", "total")) // It may be missing, or be money.
	filled := p.size > 0 && onPage >= p.size && p.pin.Arg(cursorRole) == nil
	return !filled && pagingField(body, "next_cursor") == "" &&
		(total <= seen || body.Find("subtotal", "currency") != nil)
}

func hasMore(body *jsontree.Node) (more, known bool) {
	said := pagingField(body, "has_more", "has_next_page")
	more = said == "true" || pagingField(body, "truncated") == "true"
	return more, more || said == "false"
}

func pagingField(body *jsontree.Node, names ...string) string {
	return cmp.Or(body.Field(names...), body.Record().Field(names...),
		body.Find("pagination", "paging", "meta").Field(names...))
}

// takeRows removes a reply's list and returns it: the only one, or else one with a usual name.
func takeRows(body *jsontree.Node) (rows []*jsontree.Node, found bool) {
	for _, holder := range []*jsontree.Node{body, body.Record()} {
		lists := &jsontree.Node{Kind: jsontree.Object,
			Children: slices.DeleteFunc(slices.Clone(holder.Children), func(member *jsontree.Node) bool {
				return member.Kind != jsontree.Array || jsontree.SameKey(member.Key, "warnings") ||
					jsontree.SameKey(member.Key, "errors") ||
					len(member.Children) > 0 && member.Children[0].Kind != jsontree.Object
			})}
		list := lists.Find("items", "data", "rows", "results", "transactions", "settlements",
			"liquidations", "movements")
		if len(lists.Children) == 1 {
			list = lists.Children[0]
		}
		if list != nil {
			holder.Remove(list.Key)
			return list.Children, true
		}
	}
	return nil, false
}
