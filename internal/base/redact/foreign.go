package redact

import (
	"regexp"
	"strings"

	"tilopay-mcp/internal/base/jsontree"
)

// Foreign is JSON of a shape that we do not know, on its way into a result.
// Encoding it blanks every field whose name suggests a secret, so a handler
// can pass it on without looking inside.
type Foreign struct{ *jsontree.Node }

var (
	secretField = regexp.MustCompile(`(?i)token|secret|passw|contrase|clave|credential|authorization|bearer|api_?user|(^|_|api|private|public|integration)key$|^(crd|cvv|cvc|pan|pin)$|hash$|renew|webhook`)
	cardField   = regexp.MustCompile(`(?i)(card|tarjeta)_?(number|numero|id)?s?$`)
)

// MarshalJSON implements json.Marshaler.
func (f Foreign) MarshalJSON() ([]byte, error) {
	if f.Node == nil {
		return []byte("null"), nil
	}
	return blanked(f.Node, false).Bytes(), nil
}

func blanked(node *jsontree.Node, isCard bool) *jsontree.Node {
	copied := *node
	isCard = isCard || cardField.MatchString(node.Key)
	switch {
	case secretField.MatchString(node.Key) && (node.Text != "" || len(node.Children) > 0):
		return &jsontree.Node{Kind: jsontree.String, Key: node.Key, Text: Mark}
	case isCard && len(node.Text) > 4:
		copied.Kind, copied.Text = jsontree.String, LastFour(node.Text)
	}
	copied.Children = make([]*jsontree.Node, len(node.Children))
	for i, child := range node.Children {
		copied.Children[i] = blanked(child, isCard && node.Kind == jsontree.Array)
	}
	return &copied
}

// LastFour hides all of a card or account number but its end.
func LastFour(number string) string {
	runes := []rune(strings.ReplaceAll(number, " ", ""))
	return "****" + string(runes[max(0, len(runes)-4):])
}

// IBAN leaves an account's country and last four characters.
func IBAN(account string) string { return account[:2] + LastFour(strings.ReplaceAll(account, "-", "")) }

// The IBAN countries where Tilopay operates, written whole or in groups of four.
var iban = regexp.MustCompile(`(?i)\b(CR\d\d(?:[ -]?\d){18}|(?:GT|SV|NI|HN|DO)\d\d(?:[ -]?[A-Z0-9]){24})\b`)

// Accounts masks each IBAN in text.
func Accounts(text string) string {
	digits := 0
	for _, c := range []byte(text) {
		if c >= '0' && c <= '9' {
			digits++
		}
	}
	if digits < 16 { // Spares nearly all text the search.
		return text
	}
	return iban.ReplaceAllStringFunc(text, IBAN)
}
