package tilopay

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"tilopay-mcp/internal/base/addr"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
)

// Group is a set of affiliates with a usual amount.
type Group struct {
	ID       string        `json:"id,omitempty"`
	Name     string        `json:"name,omitempty"`
	Amount   *money.Amount `json:"amount,omitempty"`
	Currency string        `json:"currency,omitempty"`
	Members  *int          `json:"members,omitempty"`
	// Rest holds the fields that were not understood.
	Rest *jsontree.Node `json:"-"`
}

// Groups lists Collect's groups.
func (r *Reader) Groups(ctx context.Context) (CollectList[Group], error) {
	reply, err := r.Read(ctx, CollectGroups, struct{}{})
	if err != nil {
		return CollectList[Group]{}, err
	}
	return collectList(reply, func(row *collectRow) Group {
		group := Group{
			ID: row.text("groupid", "idgroup", "id"), Name: row.text("name", "groupname", "title", "nombre"),
			Amount: row.amount("amount", "baseamount", "monto"), Currency: row.currency(),
		}
		count, err := strconv.Atoi(row.text("members", "affiliates", "affiliatescount", "totalaffiliates"))
		if err == nil {
			group.Members = &count
		}
		group.Rest = row.rest()
		return group
	}, "groups", "group", "grupos")
}

// Profile is what can be edited of an affiliate. A nil field is one that Tilopay did not report.
type Profile struct {
	Name       *string       `json:"name,omitempty"`
	LastName   *string       `json:"lastname,omitempty"`
	Company    *string       `json:"company,omitempty"`
	Phone      *string       `json:"phone,omitempty"`
	Address    *string       `json:"address,omitempty"`
	City       *string       `json:"city,omitempty"`
	State      *string       `json:"state,omitempty"`
	ZipCode    *string       `json:"zipcode,omitempty"`
	Country    *string       `json:"country,omitempty"`
	BaseAmount *money.Amount `json:"base_amount,omitempty"`
}

// Affiliate is a customer who has enrolled a card with Collect.
type Affiliate struct {
	ID    string `json:"id,omitempty"`
	Email string `json:"email,omitempty"`
	Profile
	Currency string `json:"currency,omitempty"`
	Status   string `json:"status,omitempty"`
	// Groups holds the ids and names that the row gives for its groups. It is nil if the row does not say.
	Groups []string       `json:"-"`
	Rest   *jsontree.Node `json:"-"`
}

// Inactive reports whether Tilopay's status says that the affiliate is not to be charged.
func (a Affiliate) Inactive() bool {
	return a.Status == "0" ||
		startsWithAny(a.Status, "false", "inactiv", "disabl", "delet", "elimin", "cancel", "paus", "suspend",
			"deactiv", "desactiv", "deshabilit", "block", "bloque")
}

// Active reports whether the status, if there is one, plainly allows a charge. One that is not recognised is
// neither this nor Inactive.
func (a Affiliate) Active() bool {
	return a.Status == "" || a.Status == "1" || startsWithAny(a.Status, "true", "activ", "enabl", "habilit")
}

func startsWithAny(text string, stems ...string) bool {
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.HasPrefix(strings.ToLower(text), stem) })
}

// Affiliates lists a group's affiliates or, for an empty id, all of them.
func (r *Reader) Affiliates(ctx context.Context, groupID string) (CollectList[Affiliate], error) {
	reply, err := r.Read(ctx, CollectAffiliates, struct {
		Group *jsontree.Node `json:"group"`
	}{numeric(cmp.Or(groupID, "0"))})
	if err != nil {
		return CollectList[Affiliate]{}, err
	}
	return collectList(reply, parseAffiliate, "affiliates", "affiliate", "afiliados", "users")
}

func parseAffiliate(row *collectRow) Affiliate {
	affiliate := Affiliate{
		ID: row.text("affiliateid", "idaffiliate", "id"), Email: strings.ToLower(row.text("email", "correo")),
		Currency: row.currency(), Status: row.text("status", "active", "estado"),
		Profile: Profile{
			Name:       row.optional("name", "firstname", "nombre"),
			LastName:   row.optional("lastname", "apellido", "apellidos"),
			Company:    row.optional("company"),
			Phone:      row.optional("phone", "telephone", "telefono"),
			Address:    row.optional("address"),
			City:       row.optional("city"),
			State:      row.optional("state"),
			ZipCode:    row.optional("zipcode", "zip"),
			Country:    row.optional("country"),
			BaseAmount: row.amount("baseamount", "amount", "monto"),
		},
	}
	if groups := row.node.Member("groupid", "idgroup", "group", "groups", "grupo"); groups != nil {
		affiliate.Groups = []string{}
		groups.Walk(func(node *jsontree.Node) {
			if node.Text != "" && (node == groups || node.Key == "" || node.Key == "id" || node.Key == "name") {
				affiliate.Groups = append(affiliate.Groups, node.Text)
			}
		})
	}
	affiliate.Rest = row.rest()
	return affiliate
}

// CreateGroup makes a group, and returns its id if Tilopay gives one.
func (w *Writer) CreateGroup(ctx context.Context, name string, sum money.Money) (string, error) {
	reply, err := w.acknowledge(ctx, CollectCreateGroup, struct {
		Name string `json:"name"`
		money.Money
	}{name, sum})
	return reply.nested("groupid", "group_id", "id"), err
}

// EditGroup sets a group's name and amount.
func (w *Writer) EditGroup(ctx context.Context, id, name string, amount money.Amount) error {
	_, err := w.acknowledge(ctx, CollectEditGroup, struct {
		ID     *jsontree.Node `json:"groupid"`
		Name   string         `json:"name"`
		Amount money.Amount   `json:"amount"`
	}{numeric(id), name, amount})
	return err
}

// EditAffiliate replaces an affiliate's profile. What becomes of a field that is left out is not known.
func (w *Writer) EditAffiliate(ctx context.Context, id string, profile Profile) error {
	_, err := w.acknowledge(ctx, CollectEditAffiliate, struct {
		ID *jsontree.Node `json:"affiliateid"`
		Profile
	}{numeric(id), profile})
	return err
}

// Enrolment is the terms on which a customer becomes an affiliate.
type Enrolment struct {
	Name       string       `json:"name"`
	Group      string       `json:"group,omitempty"`
	Currency   string       `json:"currency"`
	BaseAmount money.Amount `json:"base_amount"`
	MaxDaily   money.Amount `json:"amount_max_daily"`
	MaxMonthly money.Amount `json:"amount_max_month"`
}

// EnrolmentURL makes a page on which customers enrol a card.
func (w *Writer) EnrolmentURL(ctx context.Context, terms Enrolment) (string, error) {
	endpoint := CollectAffiliateURL
	if terms.Group != "" {
		endpoint = CollectGroupURL
	}
	reply, err := w.Write(ctx, endpoint, terms)
	if err == nil {
		err = reply.Refused()
	}
	if err != nil {
		return "", err
	}
	address := reply.nested("url", "link", "short_link", "response", "data", "result")
	if _, err := addr.SecureURL(address); err != nil || reply.hintsAtFailure() {
		return "", reply.Unexpected("address of a page")
	}
	return address, nil
}
