package pace

import (
	"cmp"
	"context"
	"encoding/binary"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"tilopay-mcp/internal/base/clock"
)

// update runs change on the budget, with no other process using it meanwhile.
func (p *Pacer) update(change func(b *budget, now clock.Stamp)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.file != "" {
		defer p.load()()
	}
	now := clock.At(p.now())
	p.budget.advance(now)
	if p.latency > 0 {
		p.budget.Latency = (3*cmp.Or(p.budget.Latency, p.latency) + p.latency) / 4
		p.latency = 0
	}
	change(&p.budget, now)
}

// load reads the shared budget, and returns the function that writes it back.
// A full disk must not stop a request, so when the file fails the process goes on with its own copy.
func (p *Pacer) load() (save func()) {
	lock := flock.New(p.file + ".lock")
	if lock.Lock() != nil {
		return func() {}
	}
	file, err := os.OpenFile(p.file, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return func() { _ = lock.Unlock() }
	}
	_ = binary.Read(file, binary.LittleEndian, &p.budget) // A new file changes nothing.
	return func() {
		data, _ := binary.Append(nil, binary.LittleEndian, &p.budget) // It has a fixed size.
		_, _ = file.WriteAt(data, 0)
		_ = file.Close()
		_ = lock.Unlock()
	}
}

// InFlight is the most requests that an account has under way, over all processes.
const InFlight = 6

// width is how many of the slots each priority may use. The rest are kept for those above it.
var width = [priorities]int{Person: InFlight, LookUp: 4, Background: InFlight / 2}

// slots are the places for requests in flight. Each is a file lock, which the system frees if its holder dies.
type slots struct {
	ours [InFlight]bool
	// waiting marks the priorities whose next request has found no slot.
	waiting [priorities]bool
	// changed is closed, and replaced, when either changes.
	changed chan struct{}
}

func (s *slots) announce() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// pollEvery is how often a slot that another process holds is tried. It is real time, as that request's is.
const pollEvery = 5 * time.Millisecond

func (p *Pacer) takeSlot(ctx context.Context, priority Priority) (release func(), err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer func() {
		p.slots.waiting[priority] = false
		p.slots.announce()
	}()
	for ctx.Err() == nil {
		release, heldElsewhere := p.freeSlot(priority)
		if release != nil {
			return release, nil
		}
		var poll <-chan time.Time
		if heldElsewhere {
			poll = time.After(pollEvery)
		}
		p.slots.waiting[priority] = true
		changed := p.slots.changed
		p.mu.Unlock()
		select {
		case <-changed:
		case <-poll:
		case <-ctx.Done():
		}
		p.mu.Lock()
	}
	return nil, ctx.Err()
}

// freeSlot takes a slot, unless there is none or a more urgent request is waiting for one.
func (p *Pacer) freeSlot(priority Priority) (release func(), heldElsewhere bool) {
	if slices.Contains(p.slots.waiting[:priority], true) {
		return nil, false
	}
	for i := width[priority] - 1; i >= 0; i-- {
		if p.slots.ours[i] {
			continue
		}
		lock := flock.New(p.file + "." + strconv.Itoa(i))
		if p.file != "" {
			if locked, err := lock.TryLock(); !locked && err == nil {
				heldElsewhere = true
				continue
			}
		}
		p.slots.ours[i] = true
		return func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			_ = lock.Unlock() // At worst it is freed when the process ends.
			p.slots.ours[i] = false
			p.slots.announce()
		}, false
	}
	return nil, heldElsewhere
}
