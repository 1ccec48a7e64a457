package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"tilopay-mcp/internal/base/money"
)

// Link is a payment link.
type Link struct {
	ID int64
	money.Money
	Reference, Description, Client string
	Callback                       string `json:",omitempty"`
	Reusable                       bool   `json:",omitempty"`
	Deleted                        bool   `json:",omitempty"`
	Payments                       []Row  `json:",omitempty"`
}

// URL is where a customer pays. Tilopay's links come on several hosts.
func (l Link) URL() string {
	return fmt.Sprintf(pick(l.Reusable, "https://tilo.co/link/SANDBOX%d", "https://tp.cr/l/SANDBOX%d"), l.ID)
}

type linksState struct {
	Made int64
	All  []Link
}

// firstLinkID is above the id of every seeded link.
const firstLinkID = 5000

func linksArea() area {
	return area{
		routes: map[string]route{
			"createLinkPayment":    {write: true, serve: createLink},
			"getDetailLinkPayment": {path: []string{"id", "key"}, serve: linkDetail},
			"deleteLinkPayment":    {write: true, serve: deleteLink},
		},
		seed: seedLinks,
		pay:  payLinkAt,
	}
}

// addLink stores a link, giving it an id unless it has one. The pointer lasts until the next is added.
func (r *request) addLink(link Link) *Link {
	if link.ID == 0 {
		r.Links.Made++
		link.ID = firstLinkID + r.Links.Made
	}
	r.Links.All = append(r.Links.All, link)
	return &r.Links.All[len(r.Links.All)-1]
}

// liveLink finds a link by its id or URL, unless it has been deleted.
func (r *request) liveLink(name string) *Link {
	id, _ := strconv.ParseInt(name, 10, 64) // No link has the id zero.
	at := slices.IndexFunc(r.Links.All, func(link Link) bool { return link.ID == id || id == 0 && link.URL() == name })
	if at < 0 || r.Links.All[at].Deleted {
		return nil
	}
	return &r.Links.All[at]
}

func createLink(r *request) reply {
	amount, readable := r.amount("amount")
	switch {
	case r.lacks("amount", "currency"):
		return oops()
	case !readable || amount <= 0:
		return badRequest("Invalid amount")
	case !slices.Contains([]string{"CRC", "USD"}, r.text("currency")):
		return refusal("400", "Currency not allowed")
	}
	link := r.addLink(Link{
		Money:       money.Money{Amount: amount, Currency: r.text("currency")},
		Reusable:    r.text("type") != "1",
		Callback:    r.text("callback_url"),
		Reference:   r.text("reference"),
		Description: r.text("description"),
		Client:      pick(r.text("type") == "1", r.text("client"), ""),
	})
	return ok(object{"type": "200", "id": link.ID, "url": link.URL()})
}

// linkDetail lists payments as Tilopay does: with no order number and no environment.
func linkDetail(r *request) reply {
	link := r.liveLink(r.text("id"))
	if link == nil {
		return reply{http.StatusNotFound, object{"type": "404", "message": "Link not found"}}
	}
	payments := []object{}
	for _, row := range link.Payments {
		payments = append(payments, object{
			"id":       row.ID,
			"amount":   row.Amount.String(),
			"currency": row.Currency,
			"code":     row.Code,
			"response": row.text(),
			"card":     "visa", "email": row.Email, "create": timestamp(row.Date),
		})
	}
	return ok(object{"type": "200", "payments": payments, "detail": object{
		"id": link.ID, "reference": link.Reference, "amount": link.Amount.String(), "currency": link.Currency,
		"type": pick(link.Reusable, "Unlimited", "Just Once"), "client": link.Client,
	}})
}

func deleteLink(r *request) reply {
	if r.lacks("id") {
		return oops()
	}
	link := r.liveLink(r.text("id"))
	if link == nil {
		return ok(object{"type": "200", "status": 0, "message": "Link not found"})
	}
	link.Deleted = true
	return ok(object{"type": "200", "status": 1, "message": "Link deleted"})
}

func payLinkAt(r *request, name string, payer Payer) (Row, bool, error) {
	link := r.liveLink(name)
	switch {
	case link == nil:
		return Row{}, false, nil
	case !link.Reusable && slices.ContainsFunc(link.Payments, func(row Row) bool {
		return row.Approved() && !row.Test
	}):
		return Row{}, true, errors.New("that link works once, and has been paid")
	}
	return r.payLink(link, payer, r.now), true, nil
}

// payLink makes an attempt on a link. Its order number is the gateway's own, never the link's reference.
func (r *request) payLink(link *Link, payer Payer, at time.Time) Row {
	row := r.add(Row{
		Order: fmt.Sprintf("TPYS-%d-%d", link.ID, len(link.Payments)+1), Amount: link.Amount, Currency: link.Currency,
		Code: cmp.Or(payer.Decline, "1"), Email: payer.Email, Test: payer.Test, Date: at,
	})
	link.Payments = append(link.Payments, row)
	return row
}

// SeededLink is a link that the business made before the sandbox opened.
type SeededLink struct {
	Link
	Customer Customer
	Age      time.Duration
	// attempt, if it has an email, was made an hour after the link.
	attempt Payer
}

// SeededLinks are one paid charge, two that are owed, and a reusable link.
func SeededLinks() []SeededLink {
	charge := func(id int64, member int, amount money.Money, description string, age time.Duration) SeededLink {
		customer := Customers()[member]
		link := Link{
			ID:          id,
			Money:       amount,
			Reference:   fmt.Sprintf("FAC-%d", id),
			Description: description,
			Client:      customer.Name(),
		}
		return SeededLink{Link: link, Customer: customer, Age: age}
	}
	paid := charge(4001, 1, money.Money{Amount: 3200000, Currency: "CRC"}, "Evaluación física y plan", 6*day)
	paid.attempt = Payer{Email: paid.Customer.Email}
	declined := charge(4002, 2, money.Money{Amount: 5400000, Currency: "CRC"},
		"Entrenamiento personal, 4 sesiones", 12*day)
	declined.attempt = Payer{Email: declined.Customer.Email, Decline: "51"}
	return []SeededLink{
		paid, declined, charge(4003, 3, money.Money{Amount: 8500, Currency: "USD"}, "Inscripción al torneo", 3*day),
		{
			Link: Link{
				ID:          4004,
				Money:       money.Money{Amount: 600000, Currency: "CRC"},
				Reference:   "Clase de yoga",
				Description: "Clase de yoga del sábado",
				Reusable:    true,
			},
			Age: 20 * day,
		},
	}
}

func seedLinks(r *request) {
	for _, seeded := range SeededLinks() {
		link := r.addLink(seeded.Link)
		if seeded.attempt.Email != "" {
			r.payLink(link, seeded.attempt, r.now.Add(time.Hour-seeded.Age))
		}
	}
}

// Link returns a link by its id or URL, and whether it is live.
func (s *Server) Link(name string) (link Link, live bool, err error) {
	err = s.with(false, func(r *request) {
		if found := r.liveLink(name); found != nil {
			link = *found
			live = true
		}
	})
	return link, live, err
}

// AddLink makes a link as Tilopay's panel would, behind the program's back.
func (s *Server) AddLink(link Link) (added Link, err error) {
	err = s.with(true, func(r *request) { added = *r.addLink(link) })
	return added, err
}
