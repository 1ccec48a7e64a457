// Package buttons writes the page from which a merchant sends a run of WhatsApp messages, one tap each.
package buttons

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"sync"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/export"
	"tilopay-mcp/tools/merchant/message"
)

// Button opens one prepared message.
type Button struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Money has no amount if the price is not known.
	money.Money
	// Phone may be empty. WhatsApp then asks whom to send it to.
	Phone string `json:"phone"`
	URL   string `json:"url"`
}

// For returns the button of a message.
func For(chat message.Chat, name, description string, sum money.Money) Button {
	return Button{Name: name, Description: description, Money: sum, Phone: chat.To, URL: chat.URL()}
}

// Page is the effect of writing the page to the exports folder, as the last step of a batch.
type Page struct {
	Buttons []Button `json:"buttons"`
}

// Step is the page's place in a plan.
func Step(page tools.Closing) tools.Step {
	return tools.Step{
		Effect: page,
		Line:   lang.T("Write the page of WhatsApp buttons", "Crear la página de botones de WhatsApp"),
	}
}

// Kind implements tools.Effect.
func (Page) Kind() string { return "export.buttons" }

// Needs implements tools.Effect.
func (Page) Needs() tools.Needs { return tools.Needs{Scope: operators.Write} }

// Closes implements tools.Closing.
func (Page) Closes() {}

// Send implements tools.Outward.
func (p Page) Send(ctx context.Context, wire *tools.Wire) (tools.Receipt, error) {
	if len(p.Buttons) == 0 {
		return tools.Receipt{}, fault.New(fault.NotFound, "no link was made, so there is no page").With(fault.Unsent)
	}
	data, err := p.render(wire.Caller)
	if err != nil {
		return tools.Receipt{}, fault.From(err).With(fault.Unsent)
	}
	name := "whatsapp-" + wire.LocalDate(wire.Now) + ".html"
	file := export.New(name, data)
	receipt, err := file.Send(ctx, wire)
	receipt.ReadBack = &tools.Observation{Summary: fmt.Sprintf("buttons=%d", len(p.Buttons))}
	return receipt, err
}

// Observe implements tools.Outward. It is asked only after a crash, and a second page does no harm.
func (Page) Observe(context.Context, *tools.Env, tools.Probe) (tools.Observation, error) {
	return tools.Observation{Failed: fault.New(fault.NotFound, "the page may not have been written")}, nil
}

//go:embed page.html
var layoutSource string

var layout = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Parse(layoutSource))
})

// view is what the layout shows.
type view struct {
	Page
	Language       lang.Language
	Business, Date string
	Total          money.Totals
}

// T picks the reader's language.
func (v view) T(english, spanish string) string {
	return lang.Text{EN: english, ES: spanish}.In(v.Language)
}

func (p Page) render(caller tools.Caller) ([]byte, error) {
	v := view{
		Page:     p,
		Language: caller.Settings.Language,
		Business: caller.Settings.BusinessName,
		Date:     caller.LocalDate(caller.Now),
		Total:    money.Totals{},
	}
	for _, button := range p.Buttons {
		if button.Amount > 0 {
			v.Total.Add(button.Money)
		}
	}
	var page bytes.Buffer
	err := layout().Execute(&page, v)
	return page.Bytes(), err
}
