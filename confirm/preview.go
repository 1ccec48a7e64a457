package confirm

import (
	"cmp"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/lang"
)

// Preview is what a person approves. It is bound into the approval, so it must
// read the same whenever the facts are the same: no random number and no clock.
type Preview struct {
	// Summary is one sentence of the server's own facts. Others' text belongs in a Quoted detail.
	Summary     lang.Text `json:"summary"`
	Details     []Detail  `json:"details"`
	Consequence lang.Text `json:"consequence"`
	Reversible  bool      `json:"reversible"`
	// Account is a bank account that the caller gave. It is not masked, since the approver must check all of it.
	Account string `json:"account,omitempty"`
}

// Detail is one line of a preview.
type Detail struct {
	Label lang.Text `json:"label"`
	Value lang.Text `json:"value"`
	// Foreign marks text that the agent or a customer wrote.
	Foreign bool `json:"foreign,omitempty"`
	// ForOwner, if set, replaces Value where only the owner reads it.
	ForOwner lang.Text `json:"for_owner,omitzero"`
}

// Fact is a line that the server vouches for. The value may be a lang.Text.
func Fact(english, spanish string, value any) Detail {
	return Detail{Label: lang.T(english, spanish), Value: lang.Plain(value)}
}

// Quoted is a line of text that the agent or a customer wrote.
func Quoted(english, spanish, text string) Detail {
	return Detail{Label: lang.T(english, spanish), Value: lang.Plain(text), Foreign: true}
}

// Shown is a preview in one language.
type Shown struct {
	Summary     string   `json:"summary"`
	Details     []string `json:"details"`
	Consequence string   `json:"consequence"`
	Reversible  bool     `json:"reversible"`
}

// In renders the preview. Others' text comes last, quoted and on one line, so
// that it cannot pose as a fact. Details with no value are left out.
func (p Preview) In(language lang.Language) Shown {
	var facts, quoted []string
	for _, detail := range p.Details {
		label := detail.Label.In(language) + ": "
		value := detail.Value.In(language)
		switch {
		case value == "":
		case detail.Foreign:
			quoted = append(quoted, label+lang.Quote(value))
		default:
			facts = append(facts, lang.OneLine(label+value))
		}
	}
	return Shown{
		lang.OneLine(p.Summary.In(language)), append(facts, quoted...), p.Consequence.In(language), p.Reversible,
	}
}

// ForOwner is In with nothing held back. It must never reach the agent.
func (p Preview) ForOwner(language lang.Language) Shown {
	p.Details = slices.Clone(p.Details)
	for i, detail := range p.Details {
		p.Details[i].Value = cmp.Or(detail.ForOwner, detail.Value)
	}
	return p.In(language)
}

// OneLine renders details on one line, in the order of In.
func OneLine(details []Detail) lang.Text {
	in := func(language lang.Language) string {
		return strings.Join(Preview{Details: details}.In(language).Details, "; ")
	}
	return lang.Text{EN: in(lang.English), ES: in(lang.Spanish)}
}

// About is the first line of others' text, which is usually the name of whom or what the write is about.
func (p Preview) About() lang.Text {
	for _, detail := range p.Details {
		if detail.Foreign && detail.Value.EN != "" {
			return lang.T("%s: %s", "%s: %s", detail.Label, lang.Quote(lang.Clip(detail.Value.EN, 80)))
		}
	}
	return lang.Text{}
}

func (s Shown) String() string {
	return strings.TrimSpace(s.Summary + "\n\n" + strings.Join(s.Details, "\n") + "\n\n" + s.Consequence)
}

// Notice is the message that carries a code to the owner.
type Notice struct {
	Code     string
	Preview  Preview
	Language lang.Language
}

// Subject never holds the code, which a locked phone would show to anyone.
func (n Notice) Subject() string {
	return lang.T("Approval needed: %s", "Se necesita su aprobación: %s", n.Preview.Summary).In(n.Language)
}

func (n Notice) warning() lang.Text {
	return lang.T("Give the code to the assistant only if you asked for exactly this. It works once, for 10 minutes.",
		"Entregue el código al asistente solo si usted pidió exactamente esto. Sirve una vez, por 10 minutos.")
}

// Body is the whole message. The code comes first, where no one else's text can stand.
func (n Notice) Body() string {
	return lang.T("Confirmation code: %s\n%s\n\n%s\n", "Código de confirmación: %s\n%s\n\n%s\n",
		n.Code, n.warning(), n.Preview.ForOwner(n.Language)).In(n.Language)
}

// Brief fits a text message.
func (n Notice) Brief() string {
	return lang.T("tilopay-mcp code %s. %s %s", "Código de tilopay-mcp %s. %s %s",
		n.Code, lang.Clip(n.Preview.In(n.Language).Summary, 300), n.warning()).In(n.Language)
}
