//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"testing"

	"tilopay-mcp/internal/test/harness"
)

func TestASignalLetsABatchFinish(t *testing.T) {
	// Under nohup the server would inherit an ignored SIGHUP. One that is caught here is reset for it.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	t.Cleanup(func() { signal.Stop(hangups) })

	for _, stop := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(stop.String(), func(t *testing.T) {
			t.Parallel()
			w := harness.New(t)
			call := enrol(w, 12)
			server := startRaw(w)
			encoded := func(a args) string {
				text, err := json.Marshal(a)
				w.Check(err)
				return string(text)
			}
			server.call(chargeMany, encoded(call), "").Is("result.structuredContent.approval", "code")
			arrived, release := hang(w, "collect/set/payments")
			server.send(callLine(chargeMany, encoded(call.With("confirmation_code", w.Code())), ""))
			<-arrived
			w.Check(server.process.Process.Signal(stop))
			release()
			server.read().Is("result.structuredContent.observed.done", "12")
			w.Check(server.process.Wait())
			w.Run("audit", "verify").Succeeds("intact")
		})
	}
}

func TestSIGTERMStopsAServerThatNobodyReads(t *testing.T) {
	w := shop(t)
	server := startRaw(w)
	for id := range 5 { // More than any pipe holds.
		server.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/list"}`, id))
	}
	_, err := server.lines.ReadByte()
	w.Check(err)
	w.Check(server.process.Process.Signal(syscall.SIGTERM))
	// Unlike the command's Wait, this leaves the pipe open.
	state, err := server.process.Process.Wait()
	w.Check(err)
	harness.Equal(t, "exit status", state.ExitCode(), 0)
}
