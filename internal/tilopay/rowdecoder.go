package tilopay

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"tilopay-mcp/internal/base/money"
)

var errNotAnObject = errors.New("it is not the expected JSON object")

// rowDecoder streams rows out of a response, since one can hold tens of thousands.
type rowDecoder struct {
	*jsontext.Decoder
	zone    *time.Location
	scratch []byte
	// common shares the few strings that most rows repeat.
	common map[string]string
}

// Listing says how to take a response's rows.
type Listing struct {
	// Test is the environment to ask for, which holds for a row that names none.
	Test bool
	// Room is memory to overwrite.
	Room []Row
	// Most, if set, is how many rows to read before giving up with ErrCrowded.
	Most int
	// Only, if set, picks rows by their OrderNumber. Most of the others are passed over undecoded.
	Only func(orderNumber []byte) bool
	// Listed is set to how many rows the response had, taken or not.
	Listed int
}

// decodeRows returns the rows under "response", which are nil if that is not an
// array, and the rest of the envelope as JSON.
func decodeRows(body io.Reader, zone *time.Location, into *Listing) (rows []Row, envelope []byte, err error) {
	d := rowDecoder{Decoder: lenientDecoder(body), zone: zone, common: map[string]string{}}
	envelope = []byte(`{"":0`)
	err = d.members(func(name []byte) error {
		if string(name) != "response" || d.PeekKind() != '[' {
			envelope, _ = jsontext.AppendQuote(append(envelope, ','), name)
			value, err := d.ReadValue()
			envelope = append(append(envelope, ':'), value...)
			return err
		}
		rows, into.Listed = slices.Grow(into.Room[:0], 1), 0
		_, err := d.ReadToken()
		for err == nil && d.PeekKind() != ']' {
			if into.Listed++; into.Most > 0 && into.Listed > into.Most {
				return ErrCrowded
			}
			from := &d
			if into.Only != nil {
				if from, err = d.sift(into.Only); from == nil {
					continue
				}
			}
			if len(rows) == cap(rows) { // Rows are large, and append would copy them many more times.
				rows = slices.Grow(rows, max(4, len(rows)))
			}
			rows = append(rows, Row{Test: into.Test})
			err = from.row(&rows[len(rows)-1])
		}
		if err == nil {
			_, err = d.ReadToken()
		}
		return err
	})
	return rows, append(envelope, '}'), err
}

func lenientDecoder(from io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(from, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// sift reads past a row, and returns a decoder for it unless its order number is plainly not wanted.
func (d *rowDecoder) sift(wanted func(orderNumber []byte) bool) (*rowDecoder, error) {
	raw, err := d.ReadValue()
	if err != nil {
		return nil, err
	}
	name := []byte(`"orderNumber":`)
	_, rest, _ := bytes.Cut(raw, name)
	rest, quoted := bytes.CutPrefix(bytes.TrimLeft(rest, " "), []byte(`"`))
	number, rest, _ := bytes.Cut(rest, []byte(`"`))
	// An escape, or a second number in a nested object, is left to the decoder.
	if quoted && bytes.IndexByte(number, '\\') < 0 && utf8.Valid(number) && !wanted(number) && !bytes.Contains(rest, name) {
		return nil, nil
	}
	return &rowDecoder{Decoder: lenientDecoder(bytes.NewBuffer(raw)), zone: d.zone, common: d.common}, nil
}

// members reads an object, calling member with each name and the decoder at its value.
func (d *rowDecoder) members(member func(name []byte) error) error {
	token, err := d.ReadToken()
	if err != nil {
		return err
	}
	if token.Kind() != '{' {
		return errNotAnObject
	}
	name := make([]byte, 0, 32)
	for d.PeekKind() != '}' {
		text, err := d.scalar()
		if err != nil {
			return err
		}
		if err := member(append(name[:0], text...)); err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return err
}

// scalar reads any value as text, which lasts until the next read. Null, arrays and objects give none.
func (d *rowDecoder) scalar() ([]byte, error) {
	value, err := d.ReadValue()
	if err != nil {
		return nil, err
	}
	switch value[0] {
	case '"':
		d.scratch, _ = jsontext.AppendUnquote(d.scratch[:0], value) // Invalid UTF-8 is replaced.
		return d.scratch, nil
	case 'n', '[', '{':
		return nil, nil
	}
	return value, nil
}

func (d *rowDecoder) shared(text []byte) string {
	known, ok := d.common[string(text)]
	if !ok {
		known = string(text)
		d.common[known] = known
	}
	return known
}

func (d *rowDecoder) row(row *Row) error {
	const allFees = 1<<6 - 1
	feesSeen := 0
	fee := func(bit int, dest *money.Amount, text []byte) {
		var ok bool
		if *dest, ok = money.Read(text); ok {
			feesSeen |= 1 << bit
		}
	}
	err := d.members(func(name []byte) error {
		text, err := d.scalar()
		if len(text) == 0 {
			return err
		}
		switch string(name) {
		case "id", "id_tilopay":
			row.ID = string(text)
		case "orderNumber":
			row.OrderNumber = string(text)
		case "amount":
			row.Amount, row.HasAmount = money.Read(text)
		case "currency":
			row.Currency = strings.ToUpper(d.shared(text))
		case "code":
			row.Code = d.shared(text)
		case "response":
			row.Text = d.shared(text)
		case "auth":
			row.Auth = string(text)
		case "email":
			row.Email = strings.ToLower(strings.TrimSpace(string(text)))
		case "last":
			row.Last = string(text[max(0, len(text)-4):])
		case "type":
			row.Type = d.shared(text)
		case "capture":
			label := d.shared(text)
			row.Held = label == "0" || label == "false" || strings.EqualFold(label[:min(4, len(label))], "auth")
		case "environment":
			label := d.shared(text)
			row.Test = label == "1" || strings.EqualFold(label, "test")
		case "date":
			row.Date = ParseTime(string(text), d.zone)
		case "net_to_liquidate":
			row.Net, row.HasNet = money.Read(text)
		case "commission":
			fee(0, &row.Fees.Commission, text)
		case "iva_commission":
			fee(1, &row.Fees.CommissionVAT, text)
		case "cost":
			fee(2, &row.Fees.Cost, text)
		case "cost_iva":
			fee(3, &row.Fees.CostVAT, text)
		case "retention_iva":
			fee(4, &row.Fees.WithheldVAT, text)
		case "retention_rent":
			fee(5, &row.Fees.WithheldRent, text)
		}
		return nil
	})
	row.HasFees = feesSeen == allFees
	return err
}
