package paylink

import (
	"slices"
	"strings"
	"time"

	"tilopay-mcp/internal/base/money"
)

// Sale is a row of the ledger that is not known to have paid anything of ours.
type Sale struct {
	Order, Email string
	// Name is the payer's, if it is known.
	Name string
	Date time.Time
}

// Sales holds such rows by amount. A link can only have been paid since it was
// last read if one of them has its amount, which spares asking about the rest.
type Sales map[money.Money][]Sale

// mostSales bounds the sales that are kept of one amount.
const mostSales = 1000

// Add notes a sale. Past the bound only the newest date is kept, as a sale that nothing explains.
func (s Sales) Add(sum money.Money, sale Sale) {
	sales := s[sum]
	if len(sales) < mostSales {
		s[sum] = append(sales, sale)
		return
	}
	last := &sales[mostSales-1]
	*last = Sale{Date: last.Date}
	if sale.Date.After(last.Date) {
		last.Date = sale.Date
	}
}

// couldHavePaid reports whether any sale could be an unseen payment of the link.
func (s Sales) couldHavePaid(link payable) bool {
	return slices.ContainsFunc(s[link.Money], link.couldBePaidBy)
}

// likelyPaid is couldHavePaid for the sales of the link's own customer.
func (s Sales) likelyPaid(link payable) bool {
	return slices.ContainsFunc(s[link.Money], func(sale Sale) bool {
		sameEmail := link.Email != "" && link.Email == sale.Email
		sameName := link.Client != "" && strings.EqualFold(link.Client, sale.Name)
		return (sameEmail || sameName) && link.couldBePaidBy(sale)
	})
}

// drop removes the sales that these links account for.
func (s Sales) drop(states []State) {
	for _, state := range states {
		for _, payment := range state.With(Paid) {
			s[payment.Money] = slices.DeleteFunc(s[payment.Money], func(sale Sale) bool {
				return sale.Order == payment.Order
			})
		}
	}
}
