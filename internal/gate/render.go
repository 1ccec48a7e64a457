package gate

import (
	"fmt"
	"sort"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/tools"
)

// MaxResult is the most bytes that a result holds.
const MaxResult = 40_000

// Unchanged opens the error of a write that had no effect. It speaks only of this call, since an earlier one may have had.
const Unchanged = "Nothing was changed by this call: "

// render redacts a result or an error, and makes it fit.
func (c *call) render(body *jsontree.Node, err error) Response {
	response := Response{PNG: c.png, Question: c.question}
	if err != nil {
		body, response = c.errorBody(body, err), Response{IsError: true}
	}
	if c.commerce.Name != "" && body.Get("commerce") == nil {
		body.Set("commerce", jsontree.NewString(c.commerce.Name))
	}
	if c.gate.Installation.Sandbox != nil {
		body.Set("sandbox", jsontree.NewBool(true))
	}
	secrets := &c.gate.Installation.Secrets
	reveal := err == nil && c.tool != nil && c.tool.RevealsAccount && body.Get("requires_confirmation") == nil
	body.Walk(func(node *jsontree.Node) {
		text := secrets.Scrub(node.Text)
		if !reveal {
			text = redact.Accounts(text)
		}
		if text != node.Text {
			node.Kind, node.Text = jsontree.String, text
		}
		node.Key = secrets.Scrub(node.Key)
	})
	response.JSON = fit(body, c.page)
	return response
}

// errorBody keeps an operation's own fields beside the error, where there is one.
func (c *call) errorBody(operation *jsontree.Node, err error) *jsontree.Node {
	failure := *fault.From(err)
	if c.tool != nil && c.tool.Access != tools.ReadOnly && (operation != nil || c.entry.Operation == "") {
		failure.Message = Unchanged + failure.Message
	}
	body := &jsontree.Node{Kind: jsontree.Object}
	encoded, _ := jsontree.From(failure) // It holds only strings and numbers.
	body.Set("error", encoded)
	for _, key := range []string{"operation_id", "replayed", "items"} {
		if member := operation.Get(key); member != nil {
			body.Set(key, member)
		}
	}
	if failure.RetryAfter > 0 {
		body.Set("retry_after_seconds", jsontree.NewInt(failure.RetryAfter))
	}
	return body
}

const (
	// longText is where a string is cut in a result that is too big.
	longText = 1000
	// notesRoom is kept free for saying what was left out.
	notesRoom = 1000
)

// fit shrinks a body to MaxResult and says what it left out: first the ends of
// long texts, then the end of the page, then the ends of the largest lists.
func fit(body *jsontree.Node, paged *page) []byte {
	if encoded := body.Bytes(); len(encoded) <= MaxResult {
		return encoded
	}
	notes := &jsontree.Node{Kind: jsontree.Array}
	note := func(format string, args ...any) {
		if len(notes.Children) < 8 {
			notes.Children = append(notes.Children, jsontree.NewString(fmt.Sprintf(format, args...)))
		}
	}
	clipped := 0
	body.Walk(func(node *jsontree.Node) {
		if short := lang.Clip(node.Text, longText); short != node.Text {
			node.Kind, node.Text = jsontree.String, short
			clipped++
		}
		node.Key = lang.Clip(node.Key, 100)
	})
	if clipped > 0 {
		note("the ends of %d texts over %d characters", clipped, longText)
	}
	fits := func() bool { return len(body.Bytes()) <= MaxResult-notesRoom }
	if paged != nil && body.Get(paged.field) != nil && !fits() {
		if dropped := shorten(body.Get(paged.field), fits); dropped > 0 {
			paged.label(body)
			note("%d more of this page, for size; pass next_cursor to go on", dropped)
		}
	}
	for !fits() {
		largest := largestList(body)
		had := len(largest.Children)
		note("%d of the %d items in %s, for size", shorten(largest, fits), had, lang.Clip(largest.Key, 40))
	}
	body.Set("left_out", notes)
	return body.Bytes()
}

// shorten keeps as many of a list's first items as fit, but at least one, and returns how many it dropped.
func shorten(list *jsontree.Node, fits func() bool) int {
	all := list.Children
	keep := sort.Search(min(len(all), MaxResult/2), func(n int) bool {
		list.Children = all[:n+1]
		return !fits()
	})
	list.Children = all[:min(max(1, keep), len(all))]
	return len(all) - len(list.Children)
}

// largestList finds the array or object whose items after the first take the most room.
// An array is preferred to the objects around it, which hold the result's other fields.
func largestList(body *jsontree.Node) *jsontree.Node {
	largest, most := body, 0
	var measure func(node *jsontree.Node) int
	measure = func(node *jsontree.Node) int {
		size, spare := len(node.Key)+len(node.Text)+6, 0
		for i, child := range node.Children {
			childSize := measure(child)
			if size += childSize; i > 0 {
				spare += childSize
			}
		}
		const manyFields = 64
		if node.Kind == jsontree.Object && len(node.Children) < manyFields {
			spare = min(spare, 1)
		}
		if spare > most {
			largest, most = node, spare
		}
		return size
	}
	measure(body)
	return largest
}
