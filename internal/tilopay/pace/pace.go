// Package pace spreads the requests to one account over what Tilopay allows it.
//
// Tilopay publishes no limit, so until it refuses a request the only bound is how
// many are in flight. A refusal holds everything for as long as Tilopay asks, and
// what it served until then is taken as its allowance. All processes of an
// installation share this through files: see [Pacers].
package pace

import (
	"context"
	"math"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/home"
)

// Priority says who is waiting for a request.
type Priority int

// The priorities, most urgent first.
const (
	// Person is a call that someone waits for. It may use the whole allowance.
	Person Priority = iota
	// LookUp is work on a write that outlasts its call: a long batch, or a look at an unknown step.
	// It leaves a fifth of the allowance free.
	LookUp
	// Background is reading ahead, on at most half of the allowance.
	Background

	priorities
)

type priorityKey struct{}

// With gives the requests made under ctx a priority. Without one they are a Person's.
func With(ctx context.Context, priority Priority) context.Context {
	return context.WithValue(ctx, priorityKey{}, priority)
}

func priorityOf(ctx context.Context) Priority {
	priority, _ := ctx.Value(priorityKey{}).(Priority)
	return priority
}

// Pacers holds an installation's pacers, whose files are in its folder of locks.
type Pacers struct {
	Dir home.Dir
	Now clock.Clock

	byName sync.Map
}

// Of returns the pacer with this name. Published is the server's stated limit for a minute, or 0.
func (all *Pacers) Of(name string, published int) *Pacer {
	pacer := New(all.Now)
	pacer.published = published
	pacer.file = all.Dir.Path("locks", "pace-"+name)
	known, _ := all.byName.LoadOrStore(name, pacer)
	return known.(*Pacer)
}

// Pacer gives out the turns of one account.
type Pacer struct {
	now       clock.Clock
	published int
	// file is empty for a pacer that no other process shares.
	file string
	// lines keep each priority's requests in the order of their arrival.
	lines [priorities]*semaphore.Weighted

	mu     sync.Mutex
	budget budget
	slots  slots
	// latency is the latest measure, which joins the budget when that is next written.
	latency time.Duration
}

// New returns a pacer for this process alone.
func New(now clock.Clock) *Pacer {
	p := &Pacer{now: now}
	p.slots.changed = make(chan struct{})
	for i := range p.lines {
		p.lines[i] = semaphore.NewWeighted(1)
	}
	return p
}

// Take waits for a turn, which the caller must End. If the turn lies beyond ctx's
// deadline it fails at once, with a rate_limited error that says how long to wait.
func (p *Pacer) Take(ctx context.Context) (*Turn, error) {
	priority := priorityOf(ctx)
	line := p.lines[priority]
	if !line.TryAcquire(1) {
		if wait := p.Wait(ctx); outlasts(ctx, wait) {
			return nil, TooSoon(wait)
		}
		if line.Acquire(ctx, 1) != nil {
			return nil, p.gaveUp(ctx)
		}
	}
	defer line.Release(1)
	for {
		release, err := p.takeSlot(ctx, priority)
		if err != nil {
			return nil, p.gaveUp(ctx)
		}
		turn := &Turn{pacer: p, priority: priority, release: release}
		wait := turn.reserve()
		if wait == 0 {
			return turn, nil
		}
		release()
		if outlasts(ctx, wait) {
			return nil, TooSoon(wait)
		}
		if clock.Sleep(ctx, wait) != nil {
			return nil, p.gaveUp(ctx)
		}
	}
}

// Patience is the longest that a write waits for its turn. It is on record as being sent
// meanwhile, so a longer wait is left to its sender, who can take that back.
const Patience = 10 * time.Second

// TakeWithin is Take that waits no longer than patience, unless that is 0.
func (p *Pacer) TakeWithin(ctx context.Context, patience time.Duration) (*Turn, error) {
	if patience == 0 {
		return p.Take(ctx)
	}
	ctx, cancel := clock.WithTimeout(ctx, patience)
	defer cancel()
	return p.Take(ctx)
}

// Outwait sleeps for as long as err says. It reports false, at once, if ctx has no time for that.
func Outwait(ctx context.Context, err error) bool {
	wait := time.Duration(fault.From(err).RetryAfter) * time.Second
	return !outlasts(ctx, wait) && clock.Sleep(ctx, wait) == nil
}

func outlasts(ctx context.Context, wait time.Duration) bool {
	deadline, limited := ctx.Deadline()
	return limited && wait > 0 && wait >= time.Until(deadline)
}

// Wait is how long a request of ctx's priority would have to wait for the allowance.
func (p *Pacer) Wait(ctx context.Context) (wait time.Duration) {
	p.update(func(b *budget, now clock.Stamp) { wait = b.wait(priorityOf(ctx), p.published, now) })
	return wait
}

// Estimate is how long n more requests of ctx's priority will take, if nothing else is asked meanwhile.
func (p *Pacer) Estimate(ctx context.Context, n int) (total time.Duration) {
	p.update(func(b *budget, now clock.Stamp) { total = b.estimate(priorityOf(ctx), p.published, now, n) })
	return total
}

// Allows reports whether the allowance has room for n more requests before ctx's deadline, however slow they are.
func (p *Pacer) Allows(ctx context.Context, n int) bool {
	var spread time.Duration
	p.update(func(b *budget, _ clock.Stamp) { spread = b.spread(priorityOf(ctx), p.published, n) })
	return !outlasts(ctx, spread)
}

// gaveUp is the error for a request whose time ran out before its turn.
func (p *Pacer) gaveUp(ctx context.Context) error {
	if wait := p.Wait(ctx); wait > 0 {
		return TooSoon(wait)
	}
	err := fault.New(fault.RateLimited, "Tilopay is slow, and the time ran out before this request's turn. "+
		"Try again in %d seconds", Seconds(busyPause))
	err.RetryAfter = Seconds(busyPause)
	return err.With(fault.Unsent)
}

// busyPause is the advice when it is the requests in flight that leave no room.
const busyPause = 5 * time.Second

// TooSoon is the error for a request that was not made, and may be after wait.
func TooSoon(wait time.Duration) *fault.Error {
	err := fault.New(fault.RateLimited, "Tilopay takes no more requests from this account just now. "+
		"Try again in %d seconds", Seconds(wait))
	err.RetryAfter = Seconds(wait)
	return err.With(fault.Unsent)
}

// Seconds rounds a wait up, so that whoever is told it does not come too early.
func Seconds(wait time.Duration) int { return int(math.Ceil(wait.Seconds())) }
