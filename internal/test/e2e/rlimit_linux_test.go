package e2e

import (
	"testing"

	"golang.org/x/sys/unix"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

// limitFiles makes the kernel refuse the server's writes past size, as a full disk would.
func limitFiles(c client, size uint64) {
	if err := unix.Prlimit(c.Process.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil); err != nil {
		c.T.Error(err)
	}
}

// capMemory has the kernel refuse the server more than size bytes. The race detector maps far more by itself.
func capMemory(s *rawServer, size uint64) {
	if !harness.Race {
		s.Check(unix.Prlimit(s.process.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: size, Max: size}, nil))
	}
}

func TestFullDisk(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	approved := c.Approve(modify, refund)
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "consult", After: func() { limitFiles(c, 0) }})
	c.Call(modify, approved).Fails("internal", "Nothing was changed")
	c.Call("tilopay_whoami", nil).Fails("internal")
	harness.Equal(t, "requests", w.Tilopay.Calls(modification), 0)
	limitFiles(c, unix.RLIM_INFINITY)

	w.Tilopay.Inject(sandbox.Fault{Endpoint: modification, After: func() { limitFiles(c, 0) }})
	c.Call(modify, approved).OK().Is("status", "outcome_unknown")
	limitFiles(c, unix.RLIM_INFINITY)
	c.Call(modify, refund).Is("status", "duplicate")
	refunded(w, "15.00")
	w.Run("audit", "verify").Succeeds("intact")
}
