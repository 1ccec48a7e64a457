package ledger

import (
	"context"
	"math"
	"slices"
	"time"

	"tilopay-mcp/internal/base/parallel"
)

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

// isBlind reports whether nothing is known yet of how busy the account is.
func (r *reading) isBlind() bool { return r.part == liveRows && len(r.recent) == 0 }

// cost is how many requests the days that are due should take.
func (r *reading) cost() (requests int) {
	for _, s := range r.plan(parallel.Limit) {
		requests += s.windows
	}
	return requests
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
