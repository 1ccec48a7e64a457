package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

// progressPause keeps a fast loop from flooding the client.
const progressPause = 250 * time.Millisecond

// progress turns the phases of one call, each counted from zero, into the single rising count that MCP requires.
// It writes its own lines: the library queues them, and so can send one after the result, which MCP forbids.
type progress struct {
	token mcp.ProgressToken
	out   io.Writer

	mu                    sync.Mutex
	earlier, total, shown int
	at                    time.Time
	ended                 bool
}

func (p *progress) report(ctx context.Context, done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if total != p.total {
		p.earlier += p.total
		p.total = total
	}
	if p.ended || ctx.Err() != nil || p.earlier+done <= p.shown || time.Since(p.at) < progressPause {
		return
	}
	p.shown = p.earlier + done
	p.at = time.Now()
	token, _ := json.Marshal(p.token) // It came from JSON.
	fmt.Fprintf(p.out,
		`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":%s,"progress":%d,"total":%d}}`+
			"\n", token, p.shown, p.earlier+total)
}

// end silences a write that goes on after its call has been answered.
func (p *progress) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended = true
}
