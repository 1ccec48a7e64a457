package sandbox

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"tilopay-mcp/internal/base/money"
)

// Collect's requests are documented and its responses are not, so every answer here is invented.

// CollectGroup is a set of affiliates.
type CollectGroup struct {
	ID       int          `json:"id"`
	Name     string       `json:"name"`
	Amount   money.Amount `json:"amount"`
	Currency string       `json:"currency"`
}

// Affiliate is a customer who has enrolled a card.
type Affiliate struct {
	ID         int          `json:"id"`
	Group      int          `json:"group_id"`
	Name       string       `json:"name"`
	LastName   string       `json:"lastname"`
	Email      string       `json:"email"`
	Company    string       `json:"company"`
	Phone      string       `json:"phone"`
	Address    string       `json:"address"`
	City       string       `json:"city"`
	State      string       `json:"state"`
	ZipCode    string       `json:"zipcode"`
	Country    string       `json:"country"`
	BaseAmount money.Amount `json:"base_amount"`
	Currency   string       `json:"currency"`
	Status     string       `json:"status"`
	Card       string       `json:"card"`
	// Decline is the code that the affiliate's bank answers with, if it does not approve.
	Decline string `json:"sandbox_decline,omitempty"`
}

// Enrolment is a page on which customers become affiliates.
type Enrolment struct {
	URL, Name, Currency              string
	Group                            int
	BaseAmount, MaxDaily, MaxMonthly money.Amount
}

type collectState struct {
	Groups      []CollectGroup
	Affiliates  []Affiliate
	Enrolments  []Enrolment
	Collections []Collection
}

func collectArea() area {
	return area{
		routes: map[string]route{
			"collect/get/groups":         {serve: listCollectGroups},
			"collect/get/affiliates":     {serve: listAffiliates},
			"collect/get/massive":        {serve: listCollections},
			"collect/get/massive/detail": {serve: collectionDetail},
			"collect/set/group":          {serve: createCollectGroup, write: true},
			"collect/edit/group":         {serve: editCollectGroup, write: true},
			"collect/set/urlaffiliate":   {serve: createEnrolment, write: true},
			"collect/set/urlgroup":       {serve: createGroupEnrolment, write: true},
			"collect/edit/affiliate":     {serve: editAffiliate, write: true},
			"collect/set/payments":       {serve: createCollection, write: true},
		},
		seed: seedCollect,
		pay:  enrol,
	}
}

// seedCollect gives the first customers a group each: 1 to 4 the first, 5 to 7 the second, and 8 none.
// As in the vault, the seventh's bank declines.
func seedCollect(r *request) {
	r.Collect.Groups = []CollectGroup{{1, "Mensualidad", 2500000, "CRC"}, {2, "Entrenamiento personal", 12000, "USD"}}
	for i, card := range SavedCards()[:8] {
		terms := [...]CollectGroup{
			r.Collect.Groups[0], r.Collect.Groups[1], {Amount: 3800000, Currency: "CRC"},
		}[[...]int{0, 0, 0, 0, 1, 1, 1, 2}[i]]
		r.addAffiliate(Affiliate{
			Group:      terms.ID,
			Name:       card.First,
			LastName:   card.Last,
			Email:      card.Email,
			Phone:      card.Phone,
			Address:    "Barrio Escalante",
			City:       "San José",
			State:      "SJ",
			ZipCode:    "10101",
			Country:    "CR",
			BaseAmount: terms.Amount,
			Currency:   terms.Currency,
			Card:       "400000******" + card.Last4,
			Decline:    pick(i == 6, "51", ""),
		})
	}
}

func (r *request) addAffiliate(affiliate Affiliate) Affiliate {
	affiliate.ID = len(r.Collect.Affiliates) + 1
	affiliate.Status = cmp.Or(affiliate.Status, "Active")
	r.Collect.Affiliates = append(r.Collect.Affiliates, affiliate)
	return affiliate
}

// numbered returns the item whose id, its place from 1, is given as text. It returns nil if there is none.
func numbered[T any](items []T, id string) *T {
	if n, err := strconv.Atoi(id); err == nil && n >= 1 && n <= len(items) {
		return &items[n-1]
	}
	return nil
}

func listCollectGroups(r *request) reply {
	return ok(object{"type": "200", "groups": append([]CollectGroup{}, r.Collect.Groups...)})
}

func listAffiliates(r *request) reply {
	group := r.text("group")
	listed := []Affiliate{}
	for _, affiliate := range r.Collect.Affiliates {
		affiliate.Decline = ""
		if group == "0" || group == strconv.Itoa(affiliate.Group) {
			listed = append(listed, affiliate)
		}
	}
	return ok(object{"type": "200", "affiliates": listed})
}

func createCollectGroup(r *request) reply {
	amount, readable := r.amount("amount")
	if !readable || r.lacks("name", "currency") {
		return oops()
	}
	group := CollectGroup{len(r.Collect.Groups) + 1, r.text("name"), amount, r.text("currency")}
	r.Collect.Groups = append(r.Collect.Groups, group)
	return ok(object{"type": "200", "message": "Grupo creado", "id": group.ID})
}

func editCollectGroup(r *request) reply {
	amount, readable := r.amount("amount")
	group := numbered(r.Collect.Groups, r.text("groupid"))
	switch {
	case !readable || r.lacks("name"):
		return oops()
	case group == nil:
		return refusal("404", "Group not found")
	}
	group.Name = r.text("name")
	group.Amount = amount
	return ok(object{"type": "200", "message": "Grupo actualizado"})
}

// editAffiliate clears what it is not sent, as the real one may.
func editAffiliate(r *request) reply {
	a := numbered(r.Collect.Affiliates, r.text("affiliateid"))
	if a == nil {
		return refusal("404", "Affiliate not found")
	}
	a.Name = r.text("name")
	a.LastName = r.text("lastname")
	a.Company = r.text("company")
	a.Phone = r.text("phone")
	a.Address = r.text("address")
	a.City = r.text("city")
	a.State = r.text("state")
	a.ZipCode = r.text("zipcode")
	a.Country = r.text("country")
	a.BaseAmount, _ = r.amount("base_amount")
	return ok(object{"type": "200", "message": "Afiliado actualizado"})
}

func createGroupEnrolment(r *request) reply {
	if numbered(r.Collect.Groups, r.text("group")) == nil {
		return refusal("404", "Group not found")
	}
	return createEnrolment(r)
}

func createEnrolment(r *request) reply {
	if r.lacks("name", "currency", "base_amount", "amount_max_daily", "amount_max_month") {
		return oops()
	}
	page := Enrolment{
		URL:      fmt.Sprintf("https://app.tilopay.com/collect/sandbox-%d", r.newID()),
		Name:     r.text("name"),
		Currency: r.text("currency"),
	}
	page.Group, _ = strconv.Atoi(r.text("group")) // Zero is no group.
	page.BaseAmount, _ = r.amount("base_amount")
	page.MaxDaily, _ = r.amount("amount_max_daily")
	page.MaxMonthly, _ = r.amount("amount_max_month")
	r.Collect.Enrolments = append(r.Collect.Enrolments, page)
	return ok(object{"type": "200", "url": page.URL})
}

// enrol plays a customer who saves a card on an enrolment page. Nothing is charged.
func enrol(r *request, link string, payer Payer) (Row, bool, error) {
	at := slices.IndexFunc(r.Collect.Enrolments, func(page Enrolment) bool { return page.URL == link })
	if at < 0 {
		return Row{}, false, nil
	}
	page := r.Collect.Enrolments[at]
	affiliate := r.addAffiliate(Affiliate{
		Group:      page.Group,
		Name:       "Cliente",
		Email:      payer.Email,
		BaseAmount: page.BaseAmount,
		Currency:   page.Currency,
		Card:       "400000******0002",
		Decline:    payer.Decline,
	})
	return Row{
		Order:    "AFFILIATE-" + strconv.Itoa(affiliate.ID),
		Currency: page.Currency,
		Code:     "1",
		Text:     "Card enrolled",
		Email:    payer.Email,
		Date:     r.now,
	}, true, nil
}

// AddAffiliates enrols customers, giving each an id.
func (s *Server) AddAffiliates(affiliates ...Affiliate) error {
	return s.with(true, func(r *request) {
		for _, affiliate := range affiliates {
			r.addAffiliate(affiliate)
		}
	})
}

// Enrolments lists the enrolment pages.
func (s *Server) Enrolments() (pages []Enrolment, err error) {
	err = s.with(false, func(r *request) { pages = slices.Clone(r.Collect.Enrolments) })
	return pages, err
}
