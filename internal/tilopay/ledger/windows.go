package ledger

import (
	"cmp"
	"context"
	"errors"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/tilopay"
)

const (
	day = 24 * time.Hour
	// crowd is the most rows taken in one window, which bounds memory. A fuller one is asked for in parts.
	crowd = 8000
	// narrowest is the window that is taken whole, however full.
	narrowest = 2 * time.Hour
)

// walk lists one environment's rows in short windows, newest first.
type walk struct {
	clock.Span
	api  *tilopay.Reader
	test bool
	// ahead is how many windows are fetched at once.
	ahead int
	// width is that of the next window. It starts at the widest unless it is set.
	width time.Duration
	// only, if set, picks the rows that matter in the windows from sifted on.
	only   func(orderNumber []byte) bool
	sifted time.Time
	// progress, if set, hears how many of the span's hours are done.
	progress func(done, total int)
}

// widest is a day, or more for a span that would otherwise take hundreds of requests. Test rows are few.
func (w *walk) widest() time.Duration {
	width := min(max(w.End.Sub(w.Start)/128, day), 7*day).Truncate(day)
	if w.test {
		return 8 * width
	}
	return width
}

// each hands take every window's rows, until it has had enough. Neighbouring windows can repeat a row.
// The rows are overwritten once take returns.
func (w *walk) each(ctx context.Context, take func([]tilopay.Row) (enough bool, err error)) error {
	var (
		queue []*window
		spare []tilopay.Row
	)
	drop := func() {
		for _, waiting := range queue {
			waiting.cancel()
		}
		queue = nil
	}
	defer drop()
	w.width = min(cmp.Or(w.width, w.widest()), w.widest())
	next, quiet := w.End, 0
	for {
		for ; len(queue) < w.ahead && next.After(w.Start); next = queue[len(queue)-1].Start {
			queue, spare = append(queue, w.fetch(ctx, clock.Span{Start: next.Add(-min(w.width, next.Sub(w.Start))), End: next}, spare)), nil
		}
		if len(queue) == 0 {
			return nil
		}
		head := queue[0]
		queue[0], queue = nil, queue[1:]
		<-head.done
		if errors.Is(head.err, tilopay.ErrCrowded) {
			drop()
			next, w.width, quiet = head.End, max(narrowest, (head.End.Sub(head.Start)/12).Truncate(time.Hour)), 0
			continue
		}
		if head.err != nil {
			return head.err
		}
		if enough, err := take(head.rows); enough || err != nil {
			return err
		}
		spare = head.rows
		// A night is quiet too, so it takes a long lull to widen the windows again.
		if quiet++; head.Listed > crowd/4 {
			quiet = 0
		} else if quiet == 12 {
			w.width, quiet = min(2*w.width, w.widest()), 0
		}
		if w.progress != nil {
			w.progress(int(w.End.Sub(head.Start)/time.Hour), int(w.End.Sub(w.Start)/time.Hour))
		}
	}
}

// window is one request. Its rows and err are set once done is closed.
type window struct {
	clock.Span
	tilopay.Listing
	cancel func()
	done   chan struct{}
	rows   []tilopay.Row
	err    error
}

func (w *walk) fetch(ctx context.Context, span clock.Span, room []tilopay.Row) *window {
	ctx, cancel := context.WithCancel(ctx)
	got := &window{Span: span, Listing: tilopay.Listing{Test: w.test, Room: room}, cancel: cancel, done: make(chan struct{})}
	if span.End.Sub(span.Start) > narrowest {
		got.Most = crowd
	}
	if !span.Start.Before(w.sifted) {
		got.Only = w.only
	}
	go func() {
		defer close(got.done)
		defer cancel()
		got.rows, got.err = w.api.TransactionsInto(ctx, span, &got.Listing)
	}()
	return got
}
