package hosted

import (
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/redact"
)

// Shown is a copy of the body that is fit for a result: no secrets and no whole account numbers.
func (r Reply) Shown() *jsontree.Node { return Shown(r.Body) }

// Shown is [Reply.Shown] for any part of a reply.
func Shown(node *jsontree.Node) *jsontree.Node {
	shown := Revealed(node)
	shown.Walk(func(node *jsontree.Node) {
		text := MaskAccounts(node.Text)
		if digitsIn(text) >= 9 && accountField().MatchString(node.Key) {
			text = redact.LastFour(text)
		}
		if node.Key = MaskAccounts(node.Key); text != node.Text {
			node.Kind, node.Text = jsontree.String, text
		}
	})
	return shown
}

// Revealed is Shown with its account numbers whole.
func Revealed(node *jsontree.Node) *jsontree.Node {
	copied, _ := jsontree.From(redact.Foreign{Node: node}) // It was parsed within the same limits.
	if copied == nil {
		return &jsontree.Node{}
	}
	code := casting{usual: codeNames}
	copied.Walk(func(node *jsontree.Node) {
		if digitsIn(node.Text) > 0 && code.names(node.Key) {
			node.Kind, node.Text = jsontree.String, redact.Mark
		}
	})
	return copied
}
