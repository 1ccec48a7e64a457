package parallel

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

var errRefused = errors.New("refused")

func TestMapKeepsOrderAndFillsTheLimit(t *testing.T) {
	var running, most atomic.Int32
	var firstRound sync.WaitGroup
	firstRound.Add(Limit)
	items := indexes(10 * Limit)
	got, err := Map(t.Context(), items, func(_ context.Context, i int) (int, error) {
		if now := running.Add(1); now > Limit {
			most.Store(now)
		}
		defer running.Add(-1)
		if i < Limit { // These end only if they all run at once.
			firstRound.Done()
			firstRound.Wait()
		}
		return i, nil
	})
	if err != nil || !slices.Equal(got, items) || most.Load() != 0 {
		t.Errorf("got %v, %v, with %d at once past the limit", got, err, most.Load())
	}
}

func TestEachStopsAtTheFirstError(t *testing.T) {
	var started atomic.Int32
	err := Each(t.Context(), indexes(100), func(ctx context.Context, i int) error {
		started.Add(1)
		if i == 0 {
			return errRefused
		}
		<-ctx.Done()
		return ctx.Err()
	})
	if !errors.Is(err, errRefused) || started.Load() > Limit {
		t.Errorf("got %v after %d reads", err, started.Load())
	}
}

func TestTryReadsEveryItem(t *testing.T) {
	got := Try(t.Context(), []int{1, 2, 3}, func(ctx context.Context, n int) (int, error) {
		if n == 1 {
			return 0, errRefused
		}
		return n * n, ctx.Err()
	})
	want := []Outcome[int]{{Err: errRefused}, {Value: 4}, {Value: 9}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
