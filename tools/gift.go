package tools

import (
	"time"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
)

// Giver is an effect that can forgo money without moving any: free days, a lower price, a coupon.
// The gate shows each gift's value, counts it against caps and the allowance, and asks for approval.
type Giver interface {
	Gifts() []Gift
}

// Gift is money that the merchant would otherwise have been paid.
type Gift struct {
	// What completes "Given away: CRC 500.00, ...", as in "for 3 free days". It holds no one else's text.
	What  lang.Text
	Value money.Money
	// Unbounded means that the gift has no limit, or that its value cannot be worked out.
	Unbounded bool
	// Cut is set for a lower price.
	Cut PriceCut
}

// CutSpan is how long the cuts of one price add up.
const CutSpan = 30 * 24 * time.Hour

// PriceCut is one price, before and after.
type PriceCut struct {
	// Of names what is priced, such as "product 7", so that several small cuts are seen as one.
	// It is empty for a discount that leaves the price as it is.
	Of string
	// Alias is a second name under which the cuts add up, for a thing that another can replace.
	Alias    string
	From, To money.Amount
}

// UnboundedGift is a gift with no limit, or of a value that cannot be worked out.
func UnboundedGift(what lang.Text) []Gift { return []Gift{{What: what, Unbounded: true}} }

// Gifts values the cut over a number of payments. A price that does not fall gives nothing away.
func (c PriceCut) Gifts(what lang.Text, currency string, payments int) []Gift {
	if c.To >= c.From {
		return nil
	}
	const most = money.Amount(1e15) // Sums of gifts must not overflow.
	each := c.From - c.To
	count := money.Amount(max(payments, 1))
	if currency == "" || each > most/count {
		return UnboundedGift(what)
	}
	return []Gift{{What: what, Value: money.Money{Amount: each * count, Currency: currency}, Cut: c}}
}

// Gifts lists what the step gives away.
func (s Step) Gifts() []Gift {
	giver, gives := s.Effect.(Giver)
	if !gives {
		return nil
	}
	return giver.Gifts()
}

// Asker is an effect that asks a customer to pay. The gate warns of an amount far above the usual.
type Asker interface {
	Asks() money.Money
}
