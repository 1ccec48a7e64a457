package ledger

import (
	"bytes"
	"context"
	"strconv"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/tilopay"
)

// margin reaches the other rows of any hold that touches a span.
const margin = HoldLife + day

// Query says which movements to scan.
type Query struct {
	Span clock.Span
	// Now spares asking Tilopay about the future.
	Now         time.Time
	IncludeTest bool
	// Progress, if set, hears how far the work has come.
	Progress func(done, total int)
}

// Scan visits each movement in the span once, in no set order, and returns how
// many test-mode rows it left out. If any window fails, the scan fails.
func Scan(ctx context.Context, api *tilopay.Reader, query Query, visit func(Movement)) (testRows int, err error) {
	s := &scanner{
		Query: query, api: api, visit: visit,
		seen: idSet{map[uint64]uint64{}, map[string]bool{}}, captured: map[string]bool{}, open: map[string]*story{},
	}
	// Tilopay's default environment is unknown, so each is asked for by name.
	for _, test := range []bool{false, true} {
		w := walk{Span: query.Span, api: api, test: test, ahead: tilopay.Parallel, only: mayBeCapture, sifted: query.Span.End}
		if !test {
			w.progress = query.Progress
		}
		if !test || query.IncludeTest { // A later capture shows that what looks like a sale was a hold.
			w.End = w.End.Add(margin)
		}
		if latest := query.Now.Add(day); w.End.After(latest) { // A day's slack, should api_timezone be wrong.
			w.End = latest
		}
		if err := w.each(ctx, func(rows []tilopay.Row) (bool, error) { return false, s.add(rows) }); err != nil {
			return 0, err
		}
		if !test {
			s.width = w.width
		}
	}
	if err := s.traceReturns(ctx); err != nil {
		return 0, err
	}
	return s.testRows, nil
}

func mayBeCapture(orderNumber []byte) bool {
	return bytes.HasPrefix(orderNumber, []byte(capturePrefix))
}

// scanner sees windows newest first. It so meets each capture before its authorisation
// and each refund before its payment, and can pass sales on without keeping them.
type scanner struct {
	Query
	api      *tilopay.Reader
	visit    func(Movement)
	seen     idSet
	captured map[string]bool
	// open holds the orders whose returns wait for their payment to turn up.
	open     map[string]*story
	testRows int
	// width is the window that suited the live rows.
	width time.Duration
	// batch is the window in hand. Its room is used again for the next.
	batch []Movement
}

func (s *scanner) add(rows []tilopay.Row) error {
	s.batch = s.batch[:0]
	for i := range rows {
		row := &rows[i]
		if row.ID == "" || row.Date.IsZero() || tilopay.Approved(row.Code) && (!row.HasAmount || row.Currency == "") {
			return fault.New(fault.UnexpectedResponse, "Tilopay listed a transaction with no readable id, date, amount or currency, so no total can be trusted. `tilopay-mcp doctor --probe` shows what it sends")
		}
		if !s.seen.add(row.ID) {
			continue
		}
		m := Classify(*row)
		if m.Kind == Capture {
			s.captured[m.Filed] = true
		}
		if m.Kind.IsReturn() && s.wants(&m) && s.open[m.Filed] == nil {
			s.open[m.Filed] = &story{}
		}
		s.batch = append(s.batch, m)
	}
	var traced []string
	for i := range s.batch {
		m := &s.batch[i]
		if story := s.open[m.Filed]; story != nil && story.add(m, s.wants(m)) {
			traced = append(traced, m.Filed)
		}
		switch {
		case !s.Span.Contains(m.Date):
		case !s.wants(m):
			s.testRows++
		case !m.Kind.IsReturn():
			m.Kind = inContext(m.Kind, s.captured[m.Filed], false)
			s.visit(*m)
		}
	}
	for _, filed := range traced {
		s.close(filed)
	}
	return nil
}

func (s *scanner) wants(m *Movement) bool {
	return s.Span.Contains(m.Date) && (!m.Test || s.IncludeTest)
}

// idSet holds transaction ids. They are numbers as a rule, which take a bit each.
type idSet struct {
	numbers map[uint64]uint64
	others  map[string]bool
}

// add reports whether id is new.
func (s idSet) add(id string) bool {
	number, err := strconv.ParseUint(id, 10, 64)
	if err != nil {
		had := s.others[id]
		s.others[id] = true
		return !had
	}
	bits, bit := s.numbers[number/64], uint64(1)<<(number%64)
	s.numbers[number/64] = bits | bit
	return bits&bit == 0
}
