package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"tilopay-mcp/internal/base/clock"
)

// inFlight tracks the requests that have been read and not yet answered. The library
// cancels them all when its input ends, so the end is kept from it until there are none.
type inFlight struct {
	now clock.Clock

	mu sync.Mutex
	// ids holds when each arrived.
	ids map[string]time.Time
	// answered has a value after any answer that await has not seen.
	answered chan struct{}
}

func newInFlight(now clock.Clock) *inFlight {
	return &inFlight{now: now, ids: map[string]time.Time{}, answered: make(chan struct{}, 1)}
}

// read notes a message from the client. A subscription is answered only when it is cancelled.
func (f *inFlight) read(message envelope) {
	if message.ID.IsNil() || message.Method == mcp.MethodSubscriptionsListen {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ids[message.ID.String()] = f.now()
}

// waitedHeader carries a call's time in the queue from the hook, which is told its id, to the handler, which is not.
const waitedHeader = "Waited"

// noteWait runs when a worker takes up a call.
func (f *inFlight) noteWait(_ context.Context, id any, call *mcp.CallToolRequest) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if arrived, known := f.ids[mcp.NewRequestId(id).String()]; known {
		call.Header = http.Header{waitedHeader: {max(f.now().Sub(arrived), 0).String()}}
	}
}

func waited(call mcp.CallToolRequest) time.Duration {
	wait, _ := time.ParseDuration(call.Header.Get(waitedHeader)) // With no header it has not waited.
	return wait
}

// written notes a line to the client. The library starts each response with its id.
func (f *inFlight) written(line []byte) {
	rest, isResponse := bytes.CutPrefix(line, []byte(`{"jsonrpc":"2.0","id":`))
	var id mcp.RequestId
	if !isResponse || json.NewDecoder(bytes.NewReader(rest)).Decode(&id) != nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.ids, id.String())
	select {
	case f.answered <- struct{}{}:
	default:
	}
}

func (f *inFlight) count() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.ids)
}

// await returns once every request has its answer. No call takes a minute, so
// what is left after one of silence is a malformed request that will get none.
func (f *inFlight) await() {
	for f.count() > 0 {
		select {
		case <-f.answered:
		case <-time.After(time.Minute):
			return
		}
	}
}
