package pace

import (
	"net/http"
	"strconv"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
)

// Turn is leave to make one request.
type Turn struct {
	pacer    *Pacer
	priority Priority
	release  func()
	began    clock.Stamp
	// scout marks a request that finds out whether a refusal is over.
	scout bool
}

// reserve counts the request against the allowance, or returns how long it must wait.
func (t *Turn) reserve() (wait time.Duration) {
	t.pacer.update(func(b *budget, now clock.Stamp) {
		wait = b.wait(t.priority, t.pacer.published, now)
		if wait == 0 {
			t.began = now
			t.scout = b.Refusals > 0
			b.spend(t.priority, now)
		}
	})
	return wait
}

// Served says that the server took the request, whatever it answered.
func (t *Turn) Served() {
	p := t.pacer
	p.mu.Lock()
	p.latency = max(between(t.began, clock.At(p.now())), time.Millisecond)
	p.mu.Unlock()
	if t.scout {
		p.update(func(b *budget, _ clock.Stamp) { b.served(t.began) })
	}
}

// Refused says that the server turned the request away for now. The error says how long to wait.
func (t *Turn) Refused(header http.Header) *fault.Error {
	return TooSoon(t.hold(header, false)).With(fault.TurnedAway)
}

// Unavailable says that the server answered 503, which may be a limit or an outage. It returns how long to wait.
func (t *Turn) Unavailable(header http.Header) time.Duration { return t.hold(header, true) }

func (t *Turn) hold(header http.Header, mayBeOutage bool) (wait time.Duration) {
	t.pacer.update(func(b *budget, now clock.Stamp) {
		how := refusal{asked: RetryAfter(header, now.Time()), mayBeOutage: mayBeOutage}
		b.refused(t.priority, t.began, now, how)
		wait = b.wait(t.priority, t.pacer.published, now)
	})
	return wait
}

// End gives up the request's place among those in flight.
func (t *Turn) End() { t.release() }

// RetryAfter reads both forms of the header. It is 0 if there is none to go by.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(text)
	if err != nil {
		return 0
	}
	// The server's clock need not agree with ours.
	if sent, err := http.ParseTime(header.Get("Date")); err == nil {
		now = sent
	}
	return max(until.Sub(now), 0)
}
