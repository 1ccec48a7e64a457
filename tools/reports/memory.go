package reports

import (
	"context"
	"runtime/debug"
	"sync"
)

const (
	// manyRows is where a report's rows become most of the heap.
	manyRows = 200_000
	// tightGrowth is the percentage by which the heap may then grow between collections.
	tightGrowth = 25
)

// tightHeap counts the calls that hold many rows, and remembers the growth that was allowed before them.
var tightHeap struct {
	sync.Mutex
	calls, usualGrowth int
}

// keepHeapTight stops the heap from doubling until ctx ends. The rows
// are held as plain bytes, so collecting more often costs little.
func keepHeapTight(ctx context.Context) {
	tightHeap.Lock()
	defer tightHeap.Unlock()
	if tightHeap.calls == 0 {
		tightHeap.usualGrowth = debug.SetGCPercent(tightGrowth)
	}
	tightHeap.calls++
	context.AfterFunc(ctx, func() {
		tightHeap.Lock()
		defer tightHeap.Unlock()
		tightHeap.calls--
		if tightHeap.calls == 0 {
			debug.SetGCPercent(tightHeap.usualGrowth)
			debug.FreeOSMemory() // An idle server would keep it for minutes, and the next report would add to it.
		}
	})
}
