package tilopay

import (
	"context"
	"net/http"
	"strings"
	"time"

	"tilopay-mcp/internal/base/addr"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
)

// LinkTerms are what a payment link asks for.
type LinkTerms struct {
	money.Money
	Reference   string `json:"reference"`
	Description string `json:"description"`
	// Client is shown on a single-use link only.
	Client   string `json:"client,omitempty"`
	Reusable bool   `json:"-"`
	LinkHooks
}

// LinkHooks are where Tilopay sends the customer, and the news, after a payment. Either may be empty.
type LinkHooks struct {
	CallbackURL string `json:"callback_url,omitempty"`
	WebhookURL  string `json:"webhook_url,omitempty"`
}

// Link is a payment link as Tilopay reports it.
type Link struct {
	LinkTerms
	// Payments are the attempts to pay it, declined ones too.
	Payments []LinkPayment
}

// LinkPayment is one attempt. It says neither its order number nor whether it was a test.
type LinkPayment struct {
	// ID is the id of its Row.
	ID string
	money.Money
	Code, Email string
	// Date is zero if it cannot be read.
	Date time.Time
}

type linkID struct {
	ID string `json:"id"`
}

// CreateLink makes a payment link. Tilopay makes another as often as it is asked.
func (w *Writer) CreateLink(ctx context.Context, terms LinkTerms) (id, url string, err error) {
	request := struct {
		LinkTerms
		Type int `json:"type"`
	}{terms, 1}
	if terms.Reusable {
		request.Type = 0
		request.Client = ""
	}
	reply, err := w.Write(ctx, CreateLink, request)
	if err == nil {
		err = reply.Expect("200")
	}
	if err != nil {
		return "", "", err
	}
	id = reply.Field("id")
	url = reply.Field("url")
	if _, err := addr.SecureURL(url); err != nil || id == "" {
		return "", "", reply.Unexpected("id and https address for the link")
	}
	return id, url, nil
}

// Link reads a link and its payments. A link that was deleted, or never was this commerce's, is not found.
func (r *Reader) Link(ctx context.Context, id string) (link Link, found bool, err error) {
	reply, err := r.Read(ctx, LinkDetail, linkID{id})
	if err == nil {
		err = reply.Expect("200")
	}
	if err != nil && isAbsence(reply, err) {
		// A wrong key is refused with the same codes, so the key is tried on something else.
		_, err = r.Consult(ctx, "tilopay-mcp-key-check")
		return link, false, err
	}
	if err != nil {
		return link, false, err
	}
	detail, payments := reply.Body.Get("detail"), reply.Body.Get("payments")
	if detail == nil || detail.Kind != jsontree.Object || payments == nil || payments.Kind != jsontree.Array {
		return link, false, reply.Unexpected("detail and list of payments")
	}
	kind := detail.Field("type") // The label of a reusable link is unknown.
	link.LinkTerms = LinkTerms{
		Money:       moneyOf(detail),
		Reference:   detail.Field("reference"),
		Description: detail.Field("description"),
		Client:      detail.Field("client"),
		Reusable:    kind != "1" && !strings.EqualFold(kind, "Just Once"),
	}
	for _, payment := range payments.Children {
		link.Payments = append(link.Payments, LinkPayment{
			ID: payment.Field("id", "id_tilopay"), Money: moneyOf(payment), Code: payment.Field("code"),
			Email: strings.ToLower(strings.TrimSpace(payment.Field("email"))),
			Date:  ParseTime(payment.Field("create", "date", "created_at"), r.Zone),
		})
	}
	return link, true, nil
}

func isAbsence(reply Reply, err error) bool {
	kind := reply.Field("type")
	return fault.From(err).Fate == fault.Refused &&
		(reply.Status == http.StatusBadRequest || reply.Status == http.StatusNotFound || kind == "400" || kind == "404")
}

func moneyOf(object *jsontree.Node) money.Money {
	amount, _ := money.Read(object.Field("amount")) // Zero, which no link or payment has, stands for unreadable.
	return money.Money{Amount: amount, Currency: strings.ToUpper(object.Field("currency"))}
}

// DeleteLink removes a link. Only status 1 is success.
func (w *Writer) DeleteLink(ctx context.Context, id string) error {
	reply, err := w.Write(ctx, DeleteLink, linkID{id})
	if err == nil {
		err = reply.Expect("200")
	}
	switch status := reply.Field("status"); {
	case err != nil || status == "1":
		return err
	case status == "0":
		return reply.Refusal()
	}
	return reply.Unexpected("status that is known")
}
