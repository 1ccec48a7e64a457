package redact

import (
	"slices"
	"strings"

	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
)

// Foreign is JSON of a shape that we do not know, on its way into a result. Encoding it hides
// secrets, one-time codes, and card and account numbers, so a handler can pass it on without looking inside.
type Foreign struct {
	Node *jsontree.Node
	// WholeAccounts spares account numbers, for the one tool that exists to show them.
	WholeAccounts bool
}

// The names that give a field away.
var (
	secretField = lang.Pattern(`(?i)token|secret|passw|contrase|clave|credential|authorization|bearer|api_?user|` +
		`(^|_|api|private|public|integration)key$|^(crd|cvv|cvc|pan|pin|bin)$|hash$|renew|webhook`)
	codeField    = lang.Pattern(`(?i)^(otp(_?code)?|(verification|confirmation)_?code)$`)
	cardField    = lang.Pattern(`(?i)(card|tarjeta)_?(number|numero|id)?s?$`)
	accountField = lang.Pattern(`(?i)iban|account_?(number|no)$|^(destination|beneficiary|recipient|to)_?account$|` +
		`(numero_?(de_?)?cuenta|cuenta(_?cliente)?)$`)
	idField = lang.Pattern(`(^|_)(?i:id)$|[a-z]I[dD]$`)
)

// IsZero lets a field with nothing to pass on be left out.
func (f Foreign) IsZero() bool { return f.Node == nil }

// MarshalJSON implements json.Marshaler.
func (f Foreign) MarshalJSON() ([]byte, error) { return f.Masked().Bytes(), nil }

// Masked returns the copy that is encoded.
func (f Foreign) Masked() *jsontree.Node {
	if f.Node == nil {
		return &jsontree.Node{}
	}
	return f.masked(f.Node, "")
}

// masked copies a node. An array's elements have no names, and go by the array's.
func (f Foreign) masked(node *jsontree.Node, arrayName string) *jsontree.Node {
	copied := &jsontree.Node{Kind: node.Kind, Key: Accounts(Cards(node.Key))}
	name := node.Key
	if name == "" {
		name = arrayName
	}
	isEmpty := node.Text == "" && len(node.Children) == 0
	if !isEmpty && secretField().MatchString(name) {
		copied.Kind = jsontree.String
		copied.Text = Mark
		return copied
	}
	copied.Text = f.maskedText(name, node.Text)
	if copied.Text != node.Text {
		copied.Kind = jsontree.String
	}
	if node.Kind != jsontree.Array {
		name = ""
	}
	for _, child := range node.Children {
		copied.Children = append(copied.Children, f.masked(child, name))
	}
	return copied
}

func (f Foreign) maskedText(name, text string) string {
	switch {
	case digitsIn(text) > 0 && codeField().MatchString(name):
		return Mark
	case len(text) > 4 && cardField().MatchString(name):
		return LastFour(text)
	case accountField().MatchString(name):
		if f.WholeAccounts {
			return text
		}
		return maskAccount(text)
	}
	// One long id in ten passes for a card number, and would be of no use masked.
	if !idField().MatchString(name) {
		text = Cards(text)
	}
	if f.WholeAccounts {
		return text
	}
	return Accounts(text)
}

// KeepOnly drops every value whose name is not among those known to be
// safe, for an answer that may hold secrets under any name.
func KeepOnly(node *jsontree.Node, safe ...string) {
	isContainer := func(node *jsontree.Node) bool { return node.Kind.IsContainer() }
	node.Children = slices.DeleteFunc(node.Children, func(child *jsontree.Node) bool {
		isPlainList := child.Kind == jsontree.Array && !slices.ContainsFunc(child.Children, isContainer)
		if !isContainer(child) || isPlainList {
			return !slices.Contains(safe, child.Key)
		}
		KeepOnly(child, safe...)
		return len(child.Children) == 0
	})
}

// Without removes one call's own secrets from a text, however short they are.
func Without(text string, secrets ...string) string {
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, Mark)
		}
	}
	return text
}
