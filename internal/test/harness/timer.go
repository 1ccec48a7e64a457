package harness

import (
	"context"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"
)

// timer is the clock.Timer of a World: of its Tilopay and, over HTTP, of its processes. Whenever
// all have been quiet for a moment it skips to the end of the shortest sleep, so minutes take milliseconds.
// Requests are counted exactly on it, and seconds roughly: a test of exact times runs in a synctest bubble.
type timer struct {
	// file tells the processes how long has been waited, in milliseconds.
	file string

	mu       sync.Mutex
	waited   time.Duration
	sleepers map[chan struct{}]time.Duration
	skipping *time.Timer
}

// quiet is how long, in real time, those who have just woken get to reach their next sleep.
const quiet = 2 * time.Millisecond

func newTimer(file string) *timer {
	t := &timer{file: file, sleepers: map[chan struct{}]time.Duration{}}
	t.skipping = time.AfterFunc(quiet, t.skip)
	return t
}

func (t *timer) elapsed() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.waited
}

func (t *timer) Sleep(ctx context.Context, d time.Duration) error {
	woken := make(chan struct{})
	t.mu.Lock()
	t.sleepers[woken] = (t.waited + d + time.Millisecond - 1).Truncate(time.Millisecond)
	t.skipping.Reset(quiet)
	t.mu.Unlock()
	select {
	case <-woken:
		return nil
	case <-ctx.Done():
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.sleepers, woken)
		return ctx.Err()
	}
}

// WithTimeout is real: Tilopay sets no limits on itself.
func (t *timer) WithTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, d)
}

func (t *timer) skip() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.sleepers) == 0 {
		return
	}
	t.waited = slices.Min(slices.Collect(maps.Values(t.sleepers)))
	// These fail only once the test's folder is gone.
	_ = os.WriteFile(t.file+".new", strconv.AppendInt(nil, t.waited.Milliseconds(), 10), 0o600)
	_ = os.Rename(t.file+".new", t.file)
	for woken, until := range t.sleepers {
		if until <= t.waited {
			close(woken)
			delete(t.sleepers, woken)
		}
	}
	t.skipping.Reset(quiet)
}

// ServeHTTP sleeps for a process.
func (t *timer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d, err := time.ParseDuration(r.FormValue("for"))
	if err == nil {
		err = t.Sleep(r.Context(), d)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}
