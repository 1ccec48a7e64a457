package hosted

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"image/png"
	"regexp"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/redact"
)

// NeedsConfirmation is the error code of a call that the hosted server wants confirmed in its own way.
const NeedsConfirmation fault.Code = "remote_confirmation_required"

const maxImage = 1 << 20

// Reply is a tool's answer, of unknown shape.
type Reply struct {
	// Body is an object. A bare list is under "items", and prose under "text".
	Body *jsontree.Node
	PNG  []byte

	name string
	link *Link
}

// Foreign is the body, for a result.
func (r Reply) Foreign() redact.Foreign { return redact.Foreign{Node: r.Body} }

func (l *Link) reply(name string, result *mcp.CallToolResult, secrets []string) (Reply, error) {
	if result.NeedsInput() {
		return Reply{}, fault.New(NeedsConfirmation, "the hosted server wants a form filled in before %s, "+
			"which this program did not offer to do. Use Tilopay's portal", name).With(fault.Refused)
	}
	reply := Reply{name: name, link: l}
	var texts []string
	for _, content := range result.Content {
		if text, ok := mcp.AsTextContent(content); ok {
			texts = append(texts, text.Text)
		} else if image, ok := mcp.AsImageContent(content); ok && reply.PNG == nil {
			reply.PNG = readPNG(image.Data)
		}
	}
	reply.Body = readBody(result.RawStructuredContent, texts)
	reply.Body.Walk(func(node *jsontree.Node) {
		if text := redact.Without(node.Text, secrets...); text != node.Text && !isIdentifier(node, secrets) {
			node.Kind = jsontree.String
			node.Text = text
		}
	})
	switch complaint := reply.Body.Get("error"); {
	case reply.AsksConfirmation(): // Some servers mark the request as an error, so that a model stops.
	case result.IsError, reply.Body.Field("ok", "success") == "false",
		complaint != nil && (len(complaint.Children) > 0 || complaint.Kind == jsontree.String && complaint.Text != "" ||
			complaint.Text == "true"):
		return reply, reply.failure()
	case len(reply.Body.Children) == 0 && reply.PNG == nil:
		return reply, fault.New(fault.UnexpectedResponse, "the hosted server's answer to %s is empty", name)
	}
	return reply, nil
}

// isIdentifier spares an id or an amount that merely contains a code's digits.
func isIdentifier(node *jsontree.Node, secrets []string) bool {
	key := strings.ToLower(node.Key)
	return (strings.HasSuffix(key, "id") || key == "amount") && redact.Without(node.Text, secrets...) != redact.Mark
}

// readBody prefers structured content, then a text that is JSON, then the prose.
func readBody(structured []byte, texts []string) *jsontree.Node {
	body := &jsontree.Node{Kind: jsontree.Object}
	for _, candidate := range append([]string{string(structured)}, texts...) {
		switch node, err := jsontree.Parse([]byte(candidate)); {
		case err != nil:
		case node.Kind == jsontree.Object && len(node.Children) > 0:
			return node
		case node.Kind == jsontree.Array:
			body.Set("items", node)
			return body
		}
	}
	if prose := strings.TrimSpace(strings.Join(texts, "\n")); prose != "" && prose != "{}" {
		body.Set("text", jsontree.NewString(prose))
	}
	return body
}

func readPNG(encoded string) []byte {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err == nil {
		_, err = png.DecodeConfig(bytes.NewReader(data))
	}
	if err != nil || len(data) > maxImage {
		return nil
	}
	return data
}

// The server's errors have no known codes, so their wording is all there is to go by.
var (
	soundsBroken = pattern(`time.?out|timed out|tiempo de espera|\b(http|status|error)\W*5\d\d\b|` +
		`internal|intern[oa]\b|gateway|upstream|unavailable|connection|conexi|network|` +
		`unknown|desconocid|unexpected|inesperad|response|respuesta|json|output|structured`)
	soundsMissing = pattern(`not.found|no such|does not exist|no (se )?encontr|no existe`)
	soundsRefused = pattern(`invalid|inv[aá]lid|no (es )?v[aá]lid|incorrect|wrong|err[oó]ne|insuf|` +
		`expired|vencid|expir[oó]|required|requerid|obligatori|denied|denegad|declin|reject|rechaz|` +
		`forbidden|not allowed|no permitid|unauthori|no autorizad|exceed|exced|already|ya existe`)
)

func pattern(expression string) func() *regexp.Regexp {
	return lang.Pattern("(?i)" + expression)
}

// said is the reply's texts, for an error to quote.
func (r Reply) said() string {
	var words []string
	r.Foreign().Masked().Walk(func(node *jsontree.Node) {
		if node.Kind == jsontree.String && node.Text != "" {
			words = append(words, node.Text)
		}
	})
	return cmp.Or(strings.Join(words, ": "), "no reason given")
}

// failure is Refused only if the server plainly said no. An error of its own leaves a write in doubt.
func (r Reply) failure() error {
	said := r.said()
	switch {
	case soundsBroken().MatchString(said):
	case soundsMissing().MatchString(said):
		return fault.New(fault.NotFound, "the hosted server found nothing for %s: %s",
			r.name, r.link.quote(said)).With(fault.Refused)
	case soundsRefused().MatchString(said):
		return r.Declined()
	}
	return fault.New(fault.ProviderError, "the hosted server answered %s with an error: %s", r.name, r.link.quote(said))
}

// Declined is the error for a reply that says no.
func (r Reply) Declined() error {
	return fault.New(fault.Declined, "the hosted server declined %s: %s",
		r.name, r.link.quote(r.said())).With(fault.Refused)
}

// Lacks is the error for a reply without something that is needed. It leaves a write in doubt.
func (r Reply) Lacks(what string) error {
	return fault.New(fault.UnexpectedResponse, "the hosted server's answer to %s lacks %s: %s",
		r.name, what, r.link.quote(r.said()))
}

// AsksConfirmation reports whether the server says that it wants a confirmation of its own.
func (r Reply) AsksConfirmation() bool {
	return r.text("requires_confirmation", "confirmation_required") == "true"
}

// Token is the proof that came with a request for confirmation, if any did.
func (r Reply) Token() string { return r.text("confirmation_token") }

func (r Reply) text(names ...string) string {
	return cmp.Or(r.Body.Field(names...), r.Body.Record().Field(names...))
}

// Confirmation is the error that passes the server's request on, and says how to complete it.
func (r Reply) Confirmation(pin Pin) error {
	remedy := "It takes no proof over MCP, so use Tilopay's portal"
	token, code := pin.Arg(RemoteToken), pin.Arg(RemoteCode)
	switch {
	case token != nil && r.Token() != "":
		remedy = fmt.Sprintf("Show the person this and, after their yes, call again with the same arguments, %s %s, "+
			"and no earlier proof or idempotency_key",
			token.Name, lang.Quote(lang.Clip(r.Token(), MaxProof)))
	case code != nil:
		remedy = fmt.Sprintf("Ask the person for the code that Tilopay sent, "+
			"and call again with the same arguments, %s, and no earlier proof or idempotency_key", code.Name)
	}
	return fault.New(NeedsConfirmation, "the hosted server asks for its own confirmation: %s. %s",
		r.link.quote(r.text("summary", "message")), remedy).With(fault.Refused)
}
