package ledger

import (
	"encoding/binary"
	"errors"
	"time"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay"
)

// format is sealed with each block. Change it with any field below, and the ledger is read anew.
const format = 1

// coder writes fields or reads them back, so that a record's layout is given once.
// A number is a varint, and a text is its length and then its bytes.
type coder struct {
	writing bool
	// data is what has been written, or what is being read.
	data []byte
	// text is data as a string. The texts that are read share it, which spares an allocation for each.
	text string
	at   int
	// short is set by a read past the end.
	short bool
	zone  *time.Location
}

func (c *coder) number(n *int64) {
	if c.writing {
		c.data = binary.AppendVarint(c.data, *n)
		return
	}
	value, size := binary.Varint(c.data[c.at:])
	if size <= 0 {
		c.short = true
		return
	}
	*n = value
	c.at += size
}

func (c *coder) texts(texts ...*string) {
	for _, text := range texts {
		length := int64(len(*text))
		c.number(&length)
		switch {
		case c.writing:
			c.data = append(c.data, *text...)
		case length < 0 || length > int64(len(c.text)-c.at):
			c.short = true
		default:
			*text = c.text[c.at : c.at+int(length)]
			c.at += int(length)
		}
	}
}

func (c *coder) amounts(amounts ...*money.Amount) {
	for _, amount := range amounts {
		c.number((*int64)(amount))
	}
}

func (c *coder) flags(flags ...*bool) {
	var bits int64
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	c.number(&bits)
	for i, flag := range flags {
		*flag = bits&(1<<i) != 0
	}
}

func (c *coder) date(date *time.Time) {
	seconds := date.Unix()
	c.number(&seconds)
	if !c.writing {
		*date = time.Unix(seconds, 0).In(c.zone)
	}
}

func (c *coder) fees(f *tilopay.Fees) {
	c.amounts(&f.Commission, &f.CommissionVAT, &f.Cost, &f.CostVAT, &f.WithheldVAT, &f.WithheldRent)
}

func (c *coder) row(r *tilopay.Row) {
	c.texts(&r.ID, &r.OrderNumber, &r.Currency, &r.Code, &r.Text, &r.Auth, &r.Email, &r.Last, &r.Type)
	c.flags(&r.Held, &r.Test, &r.HasFees, &r.HasNet, &r.HasAmount)
	c.date(&r.Date)
	c.amounts(&r.Amount, &r.Net)
	c.fees(&r.Fees)
}

func (c *coder) detail(d *detail) {
	c.texts(&d.id, &d.extra.Cardholder, &d.extra.Platform)
	c.flags(&d.hasFees, &d.hasNet, &d.hasExtra, &d.extra.Settled, &d.extra.Disputed)
	c.number((*int64)(&d.asked))
	c.number(&d.failures)
	c.amounts(&d.amount, &d.net)
	c.fees(&d.fees)
}

// encode writes how many records there are, and then each of them.
func encode[T any](records []T, layout func(*coder, *T)) []byte {
	c := &coder{writing: true}
	count := int64(len(records))
	c.number(&count)
	for i := range records {
		layout(c, &records[i])
	}
	return c.data
}

var errDamaged = errors.New("a block of the kept ledger cannot be read")

func decode[T any](data []byte, zone *time.Location, layout func(*coder, *T)) ([]T, error) {
	c := &coder{data: data, text: string(data), zone: zone}
	var count int64
	c.number(&count)
	if count < 0 || count > int64(len(data)) {
		return nil, errDamaged
	}
	records := make([]T, count)
	for i := range records {
		layout(c, &records[i])
	}
	if c.short || c.at != len(data) {
		return nil, errDamaged
	}
	return records, nil
}
