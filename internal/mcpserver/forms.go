package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
)

// openForms sends forms to a client of the handshake era. The library cannot withdraw
// one, and takes a late reply for a request, whose id then collides with the client's own.
type openForms struct {
	out     io.Writer
	sent    atomic.Int64
	replies sync.Map // a channel for each id
}

// ask shows a form, and returns the reply. When ctx ends first, it has the client close the form.
func (f *openForms) ask(ctx context.Context, form mcp.ElicitationParams) (*mcp.ElicitationResult, error) {
	id := mcp.NewRequestId(fmt.Sprint("form-", f.sent.Add(1)))
	replies := make(chan json.RawMessage, 1)
	f.replies.Store(id.String(), replies)
	defer f.replies.Delete(id.String())
	if err := f.send(outgoing{ID: &id, Method: mcp.MethodElicitationCreate, Params: form}); err != nil {
		return nil, err
	}
	select {
	case raw := <-replies:
		var reply mcp.ElicitationResult
		return &reply, json.Unmarshal(raw, &reply) // An error has no result, and so fails here.
	case <-ctx.Done():
		closing := mcp.CancelledNotificationParams{RequestId: id, Reason: "The form was not answered in time."}
		_ = f.send(outgoing{Method: "notifications/cancelled", Params: closing}) // The client may be gone.
		return nil, ctx.Err()
	}
}

// deliver hands over the result in a client's response. One that nothing waits for is dropped.
func (f *openForms) deliver(id mcp.RequestId, result json.RawMessage) {
	if replies, open := f.replies.LoadAndDelete(id.String()); open {
		replies.(chan json.RawMessage) <- result
	}
}

// outgoing is a request or, with no id, a notification.
type outgoing struct {
	Version string         `json:"jsonrpc"`
	Method  mcp.MCPMethod  `json:"method"`
	ID      *mcp.RequestId `json:"id,omitempty"`
	Params  any            `json:"params"`
}

func (f *openForms) send(message outgoing) error {
	message.Version = mcp.JSONRPC_VERSION
	return json.NewEncoder(f.out).Encode(message)
}
