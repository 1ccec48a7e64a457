package ledger

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/parallel"
	"tilopay-mcp/internal/state/database"
)

// The most days that one request asks for. How many Tilopay allows is unknown.
const (
	widestLive = 92
	// widestTest is larger because test rows are few.
	widestTest = 400
	// aMonth is asked for first, before anything is known of the account, and when a wider request fails.
	aMonth = 31
	aWeek  = 7
)

// reading fetches one list's days, newest first, in rounds of requests.
// Each run of days is stored as it arrives, so a reading that stops loses little.
type reading struct {
	book *Book
	part part
	// due are the days still to be read, oldest first.
	due []entry
	// recent holds the row counts of the last whole days seen, from which the next are guessed.
	recent []int
	// allowed is the most days that Tilopay answers for at once.
	allowed int
	// narrowed, if set, bounds the days of a stretch from when a reply was cut until the days' size is known.
	narrowed int
	// busiest is a kept day whose hours show where to divide another.
	busiest entry
}

// unfinished is the error of a reading that ran out of time after it had made progress.
type unfinished struct {
	cause error
	// left is how many days were not read, and requests how many it should take to read them.
	left, requests int
	// readFrom is the first of the newest days, all of which were read.
	readFrom day
}

func (u unfinished) Error() string { return u.cause.Error() }

func (u unfinished) Unwrap() error { return u.cause }

// update reads the days of a run that cannot be used as they are kept.
func (b *Book) update(ctx context.Context, of part, run days, progress func(done, total int)) error {
	all, err := b.entries(ctx, of, run)
	if err != nil {
		return err
	}
	return b.readDays(ctx, slices.DeleteFunc(all, b.isUsable), progress)
}

// readDays reads days of one list, which are given oldest first.
func (b *Book) readDays(ctx context.Context, due []entry, progress func(done, total int)) error {
	if len(due) == 0 {
		return nil
	}
	r, err := b.newReading(ctx, due)
	if err != nil {
		return err
	}
	total := len(due)
	for len(r.due) > 0 {
		err := r.round(ctx)
		switch {
		case err != nil && len(r.due) < total && outOfTime(ctx, err):
			return unfinished{cause: err, left: len(r.due), requests: r.cost(), readFrom: r.due[len(r.due)-1].Day + 1}
		case err != nil:
			return err
		case progress != nil:
			progress(total-len(r.due), total)
		}
	}
	return nil
}

// outOfTime reports whether an error only means that the work could not be done in the time allowed.
func outOfTime(ctx context.Context, err error) bool {
	return ctx.Err() != nil || fault.From(err).RetryAfter > 0
}

func (b *Book) newReading(ctx context.Context, due []entry) (*reading, error) {
	r := &reading{book: b, part: due[0].Part, due: due, allowed: widestLive}
	if r.part == testRows {
		r.allowed = widestTest
	}
	newest := due[len(due)-1].Day
	nearby, err := b.entries(ctx, r.part, days{newest - aWeek - 2, newest + aWeek})
	for _, kept := range slices.Backward(nearby) {
		r.measure(kept)
	}
	return r, err
}

// isWholeDay reports whether a block was read after its day had ended.
func (r *reading) isWholeDay(kept entry) bool {
	return kept.Read != 0 && r.book.dayOf(kept.Read.Time()) > kept.Day
}

// measure learns from a day that has been read how busy the account is.
func (r *reading) measure(kept entry) {
	if !r.isWholeDay(kept) {
		return
	}
	r.recent = append(r.recent, kept.Count)
	if kept.Count > r.busiest.Count {
		r.busiest = kept
	}
}

// expected guesses how many rows a day has.
func (r *reading) expected(d entry) float64 {
	if r.isWholeDay(d) || len(r.recent) == 0 || d.Day > r.book.dayOf(r.book.config.Now()) {
		return float64(d.Count)
	}
	last := r.recent[max(0, len(r.recent)-2*aWeek):]
	sum := 0
	for _, count := range last {
		sum += count
	}
	return max(float64(d.Count), float64(sum)/float64(len(last)))
}

// stretch is a run of days that is stored as a whole.
type stretch struct {
	days
	// kept is how many rows its days had when they were last read.
	kept int
	// expected is how many they should have, and perDay the same for each, oldest first.
	expected float64
	perDay   []float64
	// windows is how many requests it is divided into.
	windows int
}

// plan divides all the days that are due into stretches, newest first.
// Windows that end at midnight are often half empty, so a stretch may have several, which need not.
func (r *reading) plan(mostWindows float64) []stretch {
	widest := r.allowed
	if r.isBlind() {
		widest = min(widest, aMonth)
	}
	if r.narrowed > 0 {
		widest = min(widest, r.narrowed)
	}
	known := r.book.known()
	room := float64(known.window())
	var plan []stretch
	for _, d := range slices.Backward(r.due) {
		rows := r.expected(d)
		last := len(plan) - 1
		joins := last >= 0 && plan[last].first == d.Day+1 && plan[last].count() < widest &&
			plan[last].expected+rows <= mostWindows*room
		if !joins {
			plan = append(plan, stretch{days: days{d.Day, d.Day}})
		}
		s := &plan[len(plan)-1]
		s.first = d.Day
		s.kept += d.Count
		s.expected += rows
		s.perDay = slices.Insert(s.perDay, 0, rows)
		s.windows = max(1, int(math.Ceil(s.expected/room)))
	}
	return plan
}

// isBlind reports whether nothing is known yet of how busy the account is.
func (r *reading) isBlind() bool { return r.part == liveRows && len(r.recent) == 0 }

// cost is how many requests the days that are due should take.
func (r *reading) cost() (requests int) {
	for _, s := range r.plan(parallel.Limit) {
		requests += s.windows
	}
	return requests
}

// round reads as many stretches as go side by side, and learns from them how to plan the rest.
func (r *reading) round(ctx context.Context) error {
	plan := r.plan(parallel.Limit)
	taken, windows := 1, plan[0].windows
	for taken < len(plan) && !r.isBlind() && windows+plan[taken].windows <= parallel.Limit {
		windows += plan[taken].windows
		taken++
	}
	if !r.isBlind() {
		r.narrowed = 0
	}
	var failure error
	for i, outcome := range parallel.Try(ctx, plan[:taken], r.read) {
		if outcome.Err != nil {
			if !r.adapt(ctx, plan[i], outcome.Err) && failure == nil {
				failure = outcome.Err
			}
			continue
		}
		r.due = slices.DeleteFunc(r.due, func(d entry) bool { return plan[i].has(d.Day) })
		for _, stored := range slices.Backward(outcome.Value) {
			r.measure(stored)
		}
	}
	if failure != nil {
		return failure
	}
	return r.dropReadByOthers(ctx)
}

// adapt reports whether a stretch that failed is worth trying again in smaller ones.
func (r *reading) adapt(ctx context.Context, failed stretch, err error) bool {
	if dense, ok := errors.AsType[tooDense](err); ok {
		r.recent = []int{dense.perDay}
		r.narrowed = failed.count() / 2
		if dense.perDay == 0 {
			r.recent, r.narrowed = nil, 1
		}
		return true
	}
	cause := fault.From(err)
	mayBeTheWidth := cause.Code == fault.ProviderError && cause.Fate != fault.Unsent && !outOfTime(ctx, err)
	switch {
	case !mayBeTheWidth || failed.count() <= aWeek:
		return false
	case failed.count() > aMonth:
		r.allowed = min(r.allowed, aMonth)
	default:
		r.allowed = aWeek
	}
	return true
}

// dropReadByOthers spares the days that another call has read meanwhile.
func (r *reading) dropReadByOthers(ctx context.Context) error {
	if len(r.due) == 0 {
		return nil
	}
	run := days{r.due[0].Day, r.due[len(r.due)-1].Day}
	now, err := r.book.entries(ctx, r.part, run)
	r.due = slices.DeleteFunc(r.due, func(d entry) bool {
		kept := now[d.Day-run.first]
		return kept.Read != d.Read && r.book.isUsable(kept)
	})
	return err
}

// read fetches a stretch and stores its days.
func (r *reading) read(ctx context.Context, s stretch) ([]entry, error) {
	b := r.book
	began := clock.At(b.config.Now())
	list, err := r.list(ctx, s)
	if err == nil && len(list.rows) < s.kept {
		// Rows do not vanish, so Tilopay may have begun to cut lists shorter. The proof starts over.
		b.learn(func(a *account) { a.Largest, a.Cut = 0, false })
		list, err = r.list(ctx, s)
	}
	switch {
	case err != nil:
		return nil, err
	case len(list.rows) < s.kept && list.metNoArray:
		return nil, errNoArray
	}
	var (
		blocks []sealed
		stored []entry
	)
	for i, rows := range list.byDay() {
		d := s.first + day(i)
		one := seal(b, entry{block: block{r.part, d}, Read: began, Proved: list.proved(d)}, rows, (*coder).row)
		blocks = append(blocks, one)
		stored = append(stored, one.entry)
	}
	return stored, b.store(ctx, blocks)
}

func (b *Book) store(ctx context.Context, blocks []sealed) error {
	err := b.change(ctx, func(ctx context.Context, tx *database.Tx) error {
		for _, one := range blocks {
			if err := b.put(ctx, tx, one); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, one := range blocks {
		b.read[one.block] = true
	}
	return nil
}

func (r *reading) list(ctx context.Context, s stretch) (*listing, error) {
	cuts, err := r.cuts(ctx, s)
	if err != nil {
		return nil, err
	}
	list := &listing{book: r.book, test: r.part == testRows, run: s.days}
	err = list.inParts(ctx, r.book.spanOf(s.days), cuts)
	list.tidy()
	return list, err
}

// cuts divides a stretch into windows of about equal rows. Within a day it goes by the hours of the busiest one nearby.
func (r *reading) cuts(ctx context.Context, s stretch) ([]time.Time, error) {
	if s.windows == 1 {
		return nil, nil
	}
	b := r.book
	model, _, err := loadIfKept(ctx, b, b.config.DB, r.busiest.block, (*coder).row)
	if err != nil {
		return nil, err
	}
	var cuts []time.Time
	for n := 1; n < s.windows; n++ {
		d, share := s.place(s.expected * float64(n) / float64(s.windows))
		offset := time.Duration(share * float64(dayLength)).Truncate(time.Second)
		if len(model) > 0 {
			offset = model[int(share*float64(len(model)-1))].Date.Sub(b.startOf(r.busiest.Day))
		}
		if cut := b.startOf(d).Add(offset); cut.Before(b.config.Now()) {
			cuts = append(cuts, cut)
		}
	}
	slices.SortFunc(cuts, time.Time.Compare)
	return inside(b.spanOf(s.days), cuts...), nil
}

// place says on which day, and after what share of that day's rows, a number of rows should have passed.
func (s stretch) place(rows float64) (_ day, share float64) {
	for i, onDay := range s.perDay {
		if rows < onDay {
			return s.first + day(i), rows / onDay
		}
		rows -= onDay
	}
	return s.last, 1
}
