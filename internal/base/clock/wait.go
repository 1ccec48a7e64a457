package clock

import (
	"context"
	"time"
)

// Timer lets time pass. It travels in the context, as deadlines do. Without one, waiting is real.
type Timer interface {
	Sleep(ctx context.Context, d time.Duration) error
	WithTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc)
}

type timerKey struct{}

// WithTimer makes Sleep and WithTimeout use timer.
func WithTimer(ctx context.Context, timer Timer) context.Context {
	return context.WithValue(ctx, timerKey{}, timer)
}

// Sleep waits for d. It returns the context's error if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	if timer, injected := ctx.Value(timerKey{}).(Timer); injected {
		return timer.Sleep(ctx, d)
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// WithTimeout is context.WithTimeout for a limit that time spent in Sleep must count against.
func WithTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	if timer, injected := ctx.Value(timerKey{}).(Timer); injected {
		return timer.WithTimeout(ctx, d)
	}
	return context.WithTimeout(ctx, d)
}
