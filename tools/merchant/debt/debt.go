// Package debt gives each customer one balance, across unpaid charges, overdue subscriptions and failed group charges.
//
// One payment clears one debt. Debts are one customer's if they share an email, and never for a name alone.
package debt

import (
	"cmp"
	"slices"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/tools/merchant/addressbook"
	"tilopay-mcp/tools/merchant/customer"
	"tilopay-mcp/tools/merchant/paylink"
	"tilopay-mcp/tools/merchant/subscription"
)

// Kind is where a debt comes from.
type Kind string

// The kinds.
const (
	Charge       Kind = "charge"
	Subscription Kind = "subscription"
	GroupCharge  Kind = "failed_group_charge"
)

// Debt is one thing that someone owes.
type Debt struct {
	Kind Kind `json:"kind"`
	// ID is what tilopay_send_receipt takes to record the debt as paid elsewhere.
	ID string `json:"orderNumber"`
	// Money is nil for a subscription whose price Tilopay does not give.
	*money.Money
	Description string `json:"description,omitempty"`
	// Since is the day on which it was charged, or the last day paid for.
	Since string `json:"since"`
	// For is set when the debt is in another name than its debtor's, as a child's is.
	For string `json:"for,omitempty"`
	URL string `json:"url,omitempty"`
	// Doubt is set on a charge that may have been paid. It is left out of every total.
	Doubt string `json:"cannot_tell_because,omitempty"`
	Note  string `json:"note,omitempty"`

	Customer addressbook.Contact `json:"-"`
	// Link is set for a Charge.
	Link paylink.Link `json:"-"`
}

// Debtor is one customer with their debts, oldest first.
type Debtor struct {
	Name  string       `json:"name"`
	Email string       `json:"email,omitempty"`
	Phone string       `json:"phone,omitempty"`
	Owes  money.Totals `json:"owes"`
	// Days is the age of their oldest debt.
	Days  int    `json:"days_overdue"`
	Debts []Debt `json:"debts"`
}

func (d *Debtor) is(who customer.Customer) bool { return who.Owns(d.Name, d.Email, d.Phone) }

func (d *Debtor) add(debt Debt) {
	if lang.Fold(debt.Customer.Name) != lang.Fold(d.Name) {
		debt.For = debt.Customer.Name
	}
	d.Phone = cmp.Or(d.Phone, debt.Customer.Phone)
	d.Debts = append(d.Debts, debt)
	if debt.Money != nil && debt.Doubt == "" {
		d.Owes.Add(*debt.Money)
	}
}

// Paused is a subscriber who is past their expiry, and is no debtor because the owner paused them.
type Paused struct {
	Name     string `json:"name"`
	Email    string `json:"email,omitempty"`
	Expired  string `json:"expired"`
	ResumeOn string `json:"resume_on,omitempty"`
}

// Balance is what some customers owe.
type Balance struct {
	// Debtors are in the order of their oldest debt.
	Debtors []*Debtor
	Paused  []Paused
	// Gaps say what may be missing.
	Gaps []string
}

// Owed adds up every debtor's total.
func (b Balance) Owed() money.Totals {
	total := money.Totals{}
	for _, debtor := range b.Debtors {
		for currency, amount := range debtor.Owes {
			total[currency] += amount
		}
	}
	return total
}

// Of returns one customer's debts.
func (b Balance) Of(who customer.Customer) Debtor {
	theirs := Debtor{Name: who.Name, Email: who.Email, Owes: money.Totals{}}
	for _, debtor := range b.Debtors {
		if !debtor.is(who) {
			continue
		}
		theirs.Name = cmp.Or(theirs.Name, debtor.Name)
		theirs.Days = max(theirs.Days, debtor.Days)
		for _, debt := range debtor.Debts {
			theirs.add(debt)
		}
	}
	return theirs
}

// group gathers debts by customer. One with no email joins only those with the same name and phone.
func group(debts []Debt, names map[string]string, today string) (debtors []*Debtor) {
	slices.SortStableFunc(debts, func(a, b Debt) int { return cmp.Compare(a.Since, b.Since) })
	byKey := map[string]*Debtor{}
	for _, debt := range debts {
		who := debt.Customer
		key := who.Email
		if key == "" {
			key = cmp.Or(who.ID, who.Phone, debt.ID) + " " + lang.Fold(who.Name)
		}
		if byKey[key] == nil {
			byKey[key] = &Debtor{
				Name:  cmp.Or(names[who.Email], who.Name),
				Email: who.Email,
				Owes:  money.Totals{},
				Days:  max(0, subscription.DaysBetween(debt.Since, today)),
			}
			debtors = append(debtors, byKey[key])
		}
		byKey[key].add(debt)
	}
	return debtors
}
