// Package paylink keeps the payment links made here, since Tilopay has no known
// list of them, and finds out whether they have been paid.
//
// [Get] and [Find] look links up in our records. [Read] and [ReadAll] ask Tilopay
// how they stand. [Create] and [Delete] are the effects, which others can embed.
package paylink

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/addressbook"
)

// Link is a payment link. One that is not Reusable is a charge: what one customer owes.
type Link struct {
	// ID is Tilopay's.
	ID  string `json:"id" db:"id"`
	URL string `json:"url,omitempty" db:"url"`
	// Number is our own number for a charge. Tilopay files the payment under another: see Payment.Order.
	Number string `json:"orderNumber,omitempty" db:"number"`
	money.Money
	Reusable    bool   `json:"reusable" db:"reusable"`
	Reference   string `json:"reference,omitempty" db:"reference"`
	Description string `json:"description,omitempty" db:"description"`
	Client      string `json:"client,omitempty" db:"client"`
	Email       string `json:"client_email,omitempty" db:"email"`
	Phone       string `json:"client_phone,omitempty" db:"phone"`
	// Product is the id of the product that the link sells, if any.
	Product  string `json:"catalog_id,omitempty" db:"product"`
	Operator string `json:"created_by,omitempty" db:"operator"`
	// Created is zero for a link that was not made here.
	Created clock.Stamp `json:"created,omitempty" db:"created"`
	Deleted clock.Stamp `json:"deleted,omitempty" db:"deleted"`
}

// Customer is whom a charge is for.
// What it does not say comes from the address book, if exactly one contact has the client's very name.
func (l Link) Customer(ctx context.Context, env *tools.Env) (addressbook.Contact, error) {
	customer := addressbook.Contact{Name: l.Client, Phone: l.Phone, Email: l.Email}
	known, err := addressbook.Namesakes(ctx, env, l.Client)
	if len(known) == 1 && known[0].Agrees(customer) {
		customer.Phone = cmp.Or(l.Phone, known[0].Phone)
		customer.Email = cmp.Or(l.Email, known[0].Email)
	}
	return customer, err
}

// MayBeFor reports whether the charge could be this person's: it has their email,
// or a name that is theirs, or too little is known to say otherwise.
func (l Link) MayBeFor(name, email string) bool {
	switch {
	case l.Email != "" && l.Email == email:
		return true
	case l.Client != "" && name != "":
		ours, theirs := lang.Words(l.Client), lang.Words(name)
		// "Ana" may be Ana Mora. Two people of one name are told apart only by their emails.
		namesake := l.Email != "" && email != ""
		return !namesake && (lang.HasWords(l.Client, theirs) || lang.HasWords(name, ours))
	}
	return l.Email == "" || email == ""
}

// Concept is what the link is for, in the merchant's words.
func (l Link) Concept() string {
	if l.Description != "" || l.Reference == l.Number {
		return l.Description
	}
	return l.Reference
}

// Insert records a link that exists at Tilopay.
func Insert(ctx context.Context, tx *tools.Tx, l Link) error {
	searchable := strings.Join([]string{l.Number, l.Reference, l.Description, l.Client, l.Email, l.Phone}, " ")
	return tx.Exec(ctx, "INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		tx.Commerce, l.ID, l.URL, l.Reusable, l.Product, l.Number, l.Reference, l.Description, l.Amount, l.Currency,
		l.Client, l.Email, l.Phone,
		cmp.Or(l.Operator, tx.Operator.Name), cmp.Or(l.Created, clock.At(tx.Now)), l.Deleted,
		lang.Fold(l.Client), lang.Fold(searchable))
}

const selectLinks = `SELECT id, url, number, amount, currency, reusable, reference, description, client, email, phone,
	product, operator, created, deleted FROM links WHERE `

// seenPaid is the condition that a charge's payment by card has been seen.
const seenPaid = "EXISTS (SELECT 1 FROM memos WHERE topic = '" + paidTopic + "' AND key = links.id)"

// Lookup finds a link made here, deleted or not, by its id, URL or Number.
func Lookup(ctx context.Context, env *tools.Env, name string) (link Link, found bool, err error) {
	found, err = env.DB.Get(ctx, &link, selectLinks+"id = ?1 UNION ALL "+
		selectLinks+"url IN (?1, rtrim(?1, '/')) UNION ALL "+
		selectLinks+"number = ?1 COLLATE NOCASE AND number <> ''", name)
	return link, found, err
}

// Get is Lookup for a link that has to exist. It also takes a reference that only one link has.
func Get(ctx context.Context, env *tools.Env, name string) (Link, error) {
	link, found, err := Lookup(ctx, env, name)
	if found || err != nil {
		return link, err
	}
	var links []Link
	if name != "" {
		links, err = Find(ctx, env, Filter{Reference: name, Deleted: true})
	}
	switch {
	case err != nil:
		return link, err
	case len(links) == 0:
		return link, fault.New(fault.NotFound,
			"no link %s was made here; tilopay_list_payment_links lists those that were", lang.Quote(name))
	case len(links) == 1:
		return links[0], nil
	}
	var candidates []string
	for _, link := range links[:min(20, len(links))] {
		candidates = append(candidates, fmt.Sprintf("id %s: %s %s", link.ID, link.Money, link.Client))
	}
	return link, fault.Among(candidates, "%d links have the reference %s; give the id of one",
		len(links), lang.Quote(name))
}

// Filter chooses links. Each field that is set must fit.
type Filter struct {
	// Reference is a link's reference or Number, in any case.
	Reference string
	// Name is whole words of the client's name, and Search parts of any of the link's text.
	// Both are blind to case and accents.
	Name, Search string
	Email        string
	Product      string
	// Charges keeps only single-use links, and Reusable only the others.
	Charges, Reusable bool
	// Open keeps the charges that have not been seen paid, by card or elsewhere. ReadAll tells which are still owed.
	Open bool
	// Deleted includes the links that were deleted here.
	Deleted bool
	// Since leaves out the links made before it.
	Since clock.Stamp
}

func (f Filter) query() (query string, args []any) {
	conditions := []string{"true"}
	and := func(wanted bool, condition string, values ...any) {
		if wanted {
			conditions = append(conditions, condition)
			args = append(args, values...)
		}
	}
	and(f.Reference != "", `rowid IN (SELECT rowid FROM links WHERE reference = ? COLLATE NOCASE
		UNION SELECT rowid FROM links WHERE number = ? COLLATE NOCASE)`, f.Reference, f.Reference)
	and(f.Name != "", database.HasWords("folded_client"), database.Words(f.Name))
	and(f.Search != "", database.HasParts("folded_text"), database.Words(f.Search))
	and(f.Email != "", "email = ?", f.Email)
	and(f.Product != "", "product <> '' AND product = ?", f.Product)
	and(f.Charges || f.Open, "NOT reusable")
	and(f.Reusable, "reusable")
	and(f.Open, "NOT "+seenPaid)
	and(f.Open, "NOT EXISTS (SELECT 1 FROM paid_elsewhere WHERE debt = links.number)")
	and(!f.Deleted, "deleted = 0")
	and(f.Since != 0, "created >= ?", f.Since)
	return selectLinks + strings.Join(conditions, " AND ") + " ORDER BY created DESC, rowid DESC", args
}

// Find returns the links made here that fit a filter, newest first.
func Find(ctx context.Context, env *tools.Env, filter Filter) (links []Link, err error) {
	query, args := filter.query()
	err = env.DB.Select(ctx, &links, query, args...)
	return links, err
}

// List is Find, a page at a time.
func List(env *tools.Env, filter Filter) tools.List[Link] {
	query, args := filter.query()
	return tools.Query[Link](env.DB, query, args...)
}
