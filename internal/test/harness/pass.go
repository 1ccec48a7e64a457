package harness

import (
	"context"
	"time"
)

// Pass lets time go by for whatever is waiting on it, as Advance does not.
func (w *World) Pass(d time.Duration) { w.Check(w.timer.Sleep(context.Background(), d)) }
