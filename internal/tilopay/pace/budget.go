package pace

import (
	"cmp"
	"time"

	"tilopay-mcp/internal/base/clock"
)

// budget is what is known of an account's allowance. It has a fixed size, and is stored as it is.
type budget struct {
	// Seen is when it was last brought up to date.
	Seen clock.Stamp
	// Recent counts the requests of each second. The first is Seen's.
	Recent [window]tally
	// Latency is how long a request has lately taken.
	Latency time.Duration

	// Limit is how many requests Tilopay served in a minute before it refused. It is 0 if unknown, and from Expires on.
	Limit   int64
	Expires clock.Stamp
	// Earlier is the Limit that the run of refusals before the latest had taught.
	Earlier int64
	// Pressed counts the requests since then that were made close to the limit.
	Pressed int64
	// Spaced is when the latest request that was not a Person's left.
	Spaced clock.Stamp

	// Refusals counts those in a row, the latest of which came at RefusedAt. Nothing leaves before HeldUntil.
	Refusals             int64
	RefusedAt, HeldUntil clock.Stamp
}

type tally struct{ All, Background int32 }

const (
	// window is a minute and the second that has begun.
	window = 61

	// With no Retry-After, the hold doubles from firstHold to longestGuess.
	firstHold    = time.Second
	longestGuess = 30 * time.Second
	longestHold  = time.Hour

	// A refusal after fewer than fewest requests was not of our making, and tells no limit.
	fewest = 5
	// A limit under convincing may be chance, and is soon forgotten unless it is met again.
	convincing  = 60
	shortMemory = 10 * time.Minute
	longMemory  = 24 * time.Hour
	// The allowance grows by one for every probeEvery requests made close to it, in case the limit was misjudged.
	probeEvery = 5

	assumedLatency = 500 * time.Millisecond
)

func between(from, to clock.Stamp) time.Duration { return time.Duration(to-from) * time.Millisecond }

func after(from clock.Stamp, d time.Duration) clock.Stamp {
	return from + clock.Stamp(d.Milliseconds())
}

// age is the index in Recent of the second that holds at.
func (b *budget) age(at clock.Stamp) int { return int(b.Seen/1000 - at/1000) }

// advance brings the budget to now.
func (b *budget) advance(now clock.Stamp) {
	if back := b.Seen - now; back > 0 { // The clock was set back, which must not lengthen any wait.
		for _, stamp := range []*clock.Stamp{&b.Seen, &b.Expires, &b.Spaced, &b.RefusedAt, &b.HeldUntil} {
			*stamp -= back
		}
	}
	passed := min(-b.age(now), window)
	copy(b.Recent[passed:], b.Recent[:])
	clear(b.Recent[:passed])
	b.Seen = now
}

func (b *budget) used() (total tally) {
	for _, second := range b.Recent {
		total.All += second.All
		total.Background += second.Background
	}
	return total
}

// allowance is how many requests a priority may make in a minute. It is 0 if there is no known limit.
func (b *budget) allowance(priority Priority, published int) int {
	limit, probe := published, 0
	if b.Seen < b.Expires {
		limit = int(b.Limit)
		probe = int(b.Pressed / probeEvery)
	} else if priority == Person {
		return 0 // Only Tilopay's own refusal is reason to keep a person waiting.
	}
	switch priority {
	case Background:
		return limit / 2
	case LookUp:
		return (limit + probe) * 4 / 5
	}
	return limit + probe
}

// wait is how long it is until a request may leave.
func (b *budget) wait(priority Priority, published int, now clock.Stamp) time.Duration {
	wait := max(between(now, b.HeldUntil), 0)
	own := b.allowance(priority, published)
	if own == 0 {
		return wait
	}
	shared := b.allowance(min(priority, LookUp), published)
	wait = max(wait, b.untilBelow(shared, func(t tally) int32 { return t.All }))
	if priority == Background {
		wait = max(wait, b.untilBelow(own, func(t tally) int32 { return t.Background }))
	}
	// Long work goes evenly, so that the allowance comes back evenly for a person who needs it.
	if priority != Person && int(b.used().All) > own/3 {
		wait = max(wait, between(now, after(b.Spaced, time.Minute/time.Duration(own))))
	}
	return wait
}

// untilBelow is how long it is until fewer than limit requests lie in the window.
func (b *budget) untilBelow(limit int, count func(tally) int32) time.Duration {
	newer := 0
	for age, second := range b.Recent {
		newer += int(count(second))
		if newer >= limit {
			return time.Duration(window-age)*time.Second - between(b.Seen/1000*1000, b.Seen)
		}
	}
	return 0
}

func (b *budget) count(priority Priority, at clock.Stamp, n int32) {
	age := b.age(at)
	if age < 0 || age >= window {
		return
	}
	b.Recent[age].All += n
	if priority == Background {
		b.Recent[age].Background += n
	}
}

// spend counts a request that leaves now.
func (b *budget) spend(priority Priority, now clock.Stamp) {
	b.count(priority, now, 1)
	if priority != Person {
		b.Spaced = now
	}
	if b.Refusals > 0 {
		b.HeldUntil = after(now, firstHold) // One request is enough to find out whether the refusal is over.
	}
	used := b.used()
	if now >= b.Expires || int64(used.All-used.Background) <= b.Limit*2/3 {
		return
	}
	b.Pressed++
	if b.Pressed/probeEvery > 2*b.Limit {
		b.Expires = 0 // Tilopay serves far more than it seemed to.
	}
}

// served ends a run of refusals, unless the request left before the latest of them.
func (b *budget) served(began clock.Stamp) {
	if began > b.RefusedAt {
		b.Refusals = 0
		b.HeldUntil = 0
	}
}

// refusal is how a request was turned away.
type refusal struct {
	// asked is the server's Retry-After, or 0.
	asked time.Duration
	// mayBeOutage means that the server did not say that it has a limit.
	mayBeOutage bool
}

// refused holds every request, and learns the limit.
func (b *budget) refused(priority Priority, began, now clock.Stamp, how refusal) {
	b.count(priority, began, -1)
	if b.Refusals == 0 {
		b.Earlier = b.Limit
	}
	// Requests that were in flight together are one refusal.
	if began > b.RefusedAt || b.Refusals == 0 {
		b.Refusals++
		b.RefusedAt = now
	}
	guess := min(firstHold<<min(b.Refusals-1, 10), longestGuess)
	hold := min(cmp.Or(how.asked, guess), longestHold)
	b.HeldUntil = max(b.HeldUntil, after(now, hold))
	b.learn(hold, how)
}

// learn takes as the limit the rate at which requests were served, up to the end of the hold.
func (b *budget) learn(hold time.Duration, how refusal) {
	seconds := window
	if how.asked > 0 { // Tilopay's minute ends with the hold, which tells when it began.
		seconds = min(max(window+2-Seconds(hold), 0), window)
	}
	served, oldest := 0, 0
	for age, second := range b.Recent[:seconds] {
		served += int(second.All)
		if second.All > 0 {
			oldest = age
		}
	}
	if served < fewest {
		return
	}
	// A limit for a second or ten is met sooner, and is over sooner.
	span := min(time.Duration(oldest+1)*time.Second+hold, time.Minute)
	limit := int64(time.Duration(served) * time.Minute / span)
	metAgain := !how.mayBeOutage && limit <= 2*b.Earlier && b.Earlier <= 2*limit
	memory := shortMemory
	if limit >= convincing || metAgain {
		memory = longMemory
	}
	b.Limit = limit
	b.Expires = after(b.Seen, memory)
	b.Pressed = 0
}

// estimate is how long n requests take: what the allowance or the latency makes it, whichever is slower.
func (b *budget) estimate(priority Priority, published int, now clock.Stamp, n int) time.Duration {
	if n <= 0 {
		return 0
	}
	rounds := (n + width[priority] - 1) / width[priority]
	travel := time.Duration(rounds) * cmp.Or(b.Latency, assumedLatency)
	return b.wait(priority, published, now) + max(travel, b.spread(priority, published, n))
}

// spread is the time over which the allowance spreads n requests.
func (b *budget) spread(priority Priority, published, n int) time.Duration {
	own := b.allowance(priority, published)
	if own == 0 {
		return 0
	}
	atOnce := own
	if priority != Person {
		atOnce = own / 3
	}
	paced := n - max(atOnce-int(b.used().All), 0)
	return time.Duration(paced) * window * time.Second / time.Duration(own)
}
