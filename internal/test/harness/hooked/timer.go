package main

import (
	"context"
	"net/http"
	"os"
	"runtime/metrics"
	"strconv"
	"sync/atomic"
	"time"
)

// now is the time that the test set, and all that has been waited since.
func now() time.Time {
	millis, _ := strconv.ParseInt(hook("clock"), 10, 64) // The harness always writes it.
	return time.UnixMilli(millis).Add(waited())
}

func waited() time.Duration {
	millis, _ := strconv.ParseInt(hook("waited"), 10, 64) // Missing until the first sleep.
	return time.Duration(millis) * time.Millisecond
}

// timer waits on the harness's clock.
type timer struct{}

var sleeps = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}

func (timer) Sleep(ctx context.Context, d time.Duration) error {
	until := waited() + d
	awaitIdle()
	address := os.Getenv("TIMER") + "?for=" + max(until-waited(), 0).String()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := sleeps.Do(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// awaitIdle keeps one goroutine's sleeps from using up the time of another that is computing.
func awaitIdle() {
	samples := []metrics.Sample{
		{Name: "/sched/goroutines/running:goroutines"},
		{Name: "/sched/goroutines/runnable:goroutines"},
	}
	for range 1000 {
		metrics.Read(samples)
		if samples[0].Value.Uint64()+samples[1].Value.Uint64() <= 1 {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

// WithTimeout ends a context once d has been waited, or has really passed.
func (timer) WithTimeout(parent context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	inner, cancel := context.WithTimeout(parent, d)
	ctx := &limited{Context: inner, until: waited() + d}
	go func() {
		for ctx.Err() == nil {
			if waited() >= ctx.until {
				ctx.expired.Store(true)
				cancel()
			}
			time.Sleep(2 * time.Millisecond)
		}
	}()
	return ctx, cancel
}

type limited struct {
	context.Context
	until   time.Duration
	expired atomic.Bool
}

// Deadline comes nearer with each sleep, so that time.Until tells what is left.
func (l *limited) Deadline() (time.Time, bool) {
	deadline, _ := l.Context.Deadline()
	if sooner := time.Now().Add(l.until - waited()); sooner.Before(deadline) {
		return sooner, true
	}
	return deadline, true
}

func (l *limited) Err() error {
	err := l.Context.Err()
	if err != nil && l.expired.Load() {
		return context.DeadlineExceeded
	}
	return err
}
