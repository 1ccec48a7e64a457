package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"tilopay-mcp/internal/cli/console"
)

// untilStopped returns a context that ends when the process is told to stop. Writes under way are then finished.
func untilStopped(ctx context.Context) (context.Context, context.CancelFunc) {
	// Without this, writing to a client that has died would kill the process in the middle of a payment.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	stops := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // Under nohup, a closed terminal is no reason to stop.
		stops = append(stops, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, stops...)
	// A batch can take many minutes, so Ctrl-C then ends the process at once. That is as safe as any crash.
	context.AfterFunc(ctx, func() { signal.Reset(os.Interrupt) })
	return ctx, stop
}

// lastWords is how long a process that is stopping waits for its output to be read.
const lastWords = 2 * time.Second

var errUnread = errors.New("told to stop while nothing was reading the output")

// stoppableWriter gives up on a pipe that nobody reads, once the process has been told to stop.
type stoppableWriter struct {
	out      io.Writer
	stopping <-chan struct{}
	gaveUp   atomic.Bool
}

func stoppable(ctx context.Context, out io.Writer) io.Writer {
	if console.IsTerminal(out) {
		return out
	}
	return &stoppableWriter{out: out, stopping: ctx.Done()}
}

func (w *stoppableWriter) Write(p []byte) (int, error) {
	if w.gaveUp.Load() {
		return 0, errUnread
	}
	var (
		n    int
		err  error
		done = make(chan struct{})
	)
	// A blocked write cannot be interrupted, so it may outlive this call, and needs its own copy.
	p = slices.Clone(p)
	go func() {
		defer close(done)
		n, err = w.out.Write(p)
	}()
	select {
	case <-done:
		return n, err
	case <-w.stopping:
	}
	select {
	case <-done:
		return n, err
	case <-time.After(lastWords):
		w.gaveUp.Store(true)
		return 0, errUnread
	}
}
