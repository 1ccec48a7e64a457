package sandbox

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"time"

	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
)

// Collection is one request to charge affiliates.
type Collection struct {
	Code, Reason string
	Created      time.Time
	Charges      []Collected
}

// Collected is one charge of a collection. One with a date stays scheduled.
type Collected struct {
	Affiliate int          `json:"affiliate_id"`
	Email     string       `json:"email"`
	Amount    money.Amount `json:"amount"`
	Currency  string       `json:"currency"`
	Date      string       `json:"date"`
	Status    string       `json:"status"`
	Code      string       `json:"code"`
	Order     string       `json:"orderNumber"`
}

func (c Collection) summary() object {
	return object{"code": c.Code, "reason": c.Reason, "create": timestamp(c.Created), "count": len(c.Charges)}
}

func listCollections(r *request) reply {
	listed := []object{}
	for _, collection := range slices.Backward(r.Collect.Collections) {
		listed = append(listed, collection.summary())
	}
	return ok(object{"type": "200", "massive": listed})
}

func collectionDetail(r *request) reply {
	code := r.text("code")
	at := slices.IndexFunc(r.Collect.Collections, func(c Collection) bool { return c.Code == code })
	if at < 0 {
		return refusal("404", "Collection not found")
	}
	return ok(object{
		"type":    "200",
		"massive": r.Collect.Collections[at].summary(),
		"detail":  r.Collect.Collections[at].Charges,
	})
}

// createCollection has no guard against repeats, and its answer does not say which cards were declined.
func createCollection(r *request) reply {
	users, groups := r.fields.Get("users"), r.fields.Get("groups")
	if users == nil || groups == nil || r.lacks("capture", "reason") {
		return oops()
	}
	var charges []Collected
	for i, entry := range slices.Concat(users.Children, groups.Children) {
		id := entry.Get("id").Scalar()
		before := len(charges)
		for _, affiliate := range r.Collect.Affiliates {
			if id == strconv.Itoa(pick(i < len(users.Children), affiliate.ID, affiliate.Group)) {
				charges = append(charges, newCollected(affiliate, entry))
			}
		}
		if len(charges) == before || charges[before].Amount <= 0 || charges[before].Currency == "" {
			return refusal("400", "Invalid user or group "+id)
		}
	}
	n := len(r.Collect.Collections) + 1
	for i := range charges {
		if charge := &charges[i]; charge.Date == "" {
			row := r.add(Row{
				Order:    fmt.Sprintf("COL-%d-%d", n, i+1),
				Amount:   charge.Amount,
				Currency: charge.Currency,
				Email:    charge.Email,
				Code:     cmp.Or(r.Collect.Affiliates[charge.Affiliate-1].Decline, "1"), Hold: r.text("capture") == "0",
			})
			charge.Status = pick(row.Approved(), "Aprobado", "Rechazado")
			charge.Code = row.Code
			charge.Order = row.Number()
		}
	}
	code := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "collection-%d", n))
	r.Collect.Collections = append(r.Collect.Collections, Collection{code, r.text("reason"), r.now, charges})
	return ok(object{"type": "200", "message": "Cobro creado", "code": code})
}

func newCollected(affiliate Affiliate, entry *jsontree.Node) Collected {
	amount, _ := money.Read(entry.Get("amount").Scalar())
	return Collected{
		Affiliate: affiliate.ID, Email: affiliate.Email, Amount: amount, Currency: entry.Get("currency").Scalar(),
		Date: entry.Get("date").Scalar(), Status: "Programado",
	}
}
