// Package parallel runs reads side by side. Results keep the order of their inputs,
// and every function returns only when all the reads that it started have ended.
package parallel

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Limit is the most reads that one call runs at once.
const Limit = 6

// Each reads every item. The first error cancels the other reads, starts no more, and is returned.
func Each[T any](ctx context.Context, items []T, read func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(Limit)
	for _, item := range items {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return read(ctx, item)
		})
	}
	return group.Wait()
}

// Map is Each for reads that return a value. After an error it still returns the values of those that ended.
func Map[T, R any](ctx context.Context, items []T, read func(context.Context, T) (R, error)) ([]R, error) {
	values := make([]R, len(items))
	err := Each(ctx, indexes(len(items)), func(ctx context.Context, i int) (err error) {
		values[i], err = read(ctx, items[i])
		return err
	})
	return values, err
}

// Outcome is how one read ended.
type Outcome[R any] struct {
	Value R
	Err   error
}

// Try reads every item, whatever becomes of the others. Each read is called even
// after ctx has ended, so that it can say in its own words what was not read.
func Try[T, R any](ctx context.Context, items []T, read func(context.Context, T) (R, error)) []Outcome[R] {
	outcomes := make([]Outcome[R], len(items))
	// Each returns no error here: its context never ends, and no read reports one.
	_ = Each(context.Background(), indexes(len(items)), func(_ context.Context, i int) error {
		outcomes[i].Value, outcomes[i].Err = read(ctx, items[i])
		return nil
	})
	return outcomes
}

// Do is Each for reads of different kinds, which keep their own results.
func Do(ctx context.Context, reads ...func(context.Context) error) error {
	return Each(ctx, reads, func(ctx context.Context, read func(context.Context) error) error { return read(ctx) })
}

func indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
