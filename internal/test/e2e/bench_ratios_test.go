package e2e

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"tilopay-mcp/internal/test/harness"
)

// medians runs the contenders in turn, so that they share the machine's moods, and returns each one's median in milliseconds.
func medians(rounds int, contenders ...func() time.Duration) []float64 {
	times := make([][]time.Duration, len(contenders))
	for range rounds {
		for i, contender := range contenders {
			times[i] = append(times[i], contender())
		}
	}
	middles := make([]float64, len(times))
	for i, all := range times {
		middles[i] = median(all).Seconds() * 1000
	}
	return middles
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

func timed(work func()) time.Duration {
	started := time.Now()
	work()
	return time.Since(started)
}

// exchange sends a line and reads the answer without parsing it, which is not the server's time.
func (s *rawServer) exchange(line, want string) {
	s.send(line)
	if answer, err := s.lines.ReadString('\n'); err != nil || !strings.Contains(answer, want) {
		s.T.Fatalf("got %.500s (%v), want %s", answer, err, want)
	}
}

// BenchmarkStart needs PEER, the path of square-mcp-server's dist/index.js. The peer is only asked for its tools.
func BenchmarkStart(b *testing.B) {
	peer := os.Getenv("PEER")
	if peer == "" {
		b.Skip("needs PEER; see docs/performance.md")
	}
	w := harness.Sandbox(b)
	var private [2][]int
	start := func(slot int, command func() *exec.Cmd) func() time.Duration {
		return func() time.Duration {
			var server *rawServer
			took := timed(func() {
				server = attach(w, command())
				server.exchange(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`, "serverInfo")
				server.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
				server.exchange(`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`, "inputSchema")
			})
			private[slot] = append(private[slot], harness.PrivateMemory(b, server.process))
			w.Check(server.process.Process.Kill())
			_ = server.process.Wait() // It was killed.
			return took
		}
	}
	m := medians(41, start(0, func() *exec.Cmd { return w.Command("serve") }), start(1, func() *exec.Cmd {
		node := exec.Command("node", peer, "start")
		node.Env = []string{"ACCESS_TOKEN=dummy", "SANDBOX=true"}
		return node
	}))
	fmt.Printf("spawn to tools/list: %.1f ms, peer %.1f ms: %.1f times faster\n", m[0], m[1], m[1]/m[0])
	ours := float64(median(private[0])) / (1 << 20)
	theirs := float64(median(private[1])) / (1 << 20)
	fmt.Printf("private memory: %.1f MiB, peer %.1f MiB: %.2f of it\n", ours, theirs, ours/theirs)
}

var readLine = callLine("tilopay_get_transaction", `{"orderNumber":"INV-77"}`, "")

func (s *rawServer) timedRead() time.Duration { return timed(func() { s.exchange(readLine, "40.00") }) }

// BenchmarkGatedRead runs the released binary on the real keyring.
func BenchmarkGatedRead(b *testing.B) {
	w := harness.New(b, harness.Options{RealKeyring: true})
	w.Sale("INV-77", "40", "USD")
	bare := attach(w, exec.Command(harness.Program(b, "./internal/test/harness/bare"), w.API, "token."+harness.APIUser+".signature", harness.APIKey))
	// The one cost that no code can avoid: getting an entry onto the disk before answering.
	file, err := os.Create(w.Home + "/fsync")
	w.Check(err)
	defer file.Close()
	fsync := func() time.Duration {
		return timed(func() {
			_, err := file.WriteAt(make([]byte, 4096), 0)
			w.Check(err)
			w.Check(file.Sync())
		})
	}
	m := medians(3000, attach(w, w.Command("serve")).timedRead, bare.timedRead, fsync)
	fmt.Printf("gated read: %.3f ms, bare server %.3f ms: %.2f times (one fsync: %.3f ms)\n", m[0], m[1], m[0]/m[1], m[2])
}

func BenchmarkLargeHistory(b *testing.B) {
	worlds := []*harness.World{harness.New(b), harness.New(b)}
	addHistory(worlds[0])
	var contenders []func() time.Duration
	for _, w := range worlds {
		w.Sale("INV-77", "40", "USD")
		w.Sale("BIG", "1000000", "USD")
		w.Run("operators", "set", "owner", "--cap-day", "USD=1000000").Succeeds()
		server, cents := attach(w, w.Command("serve")), 0
		arguments := func() string {
			return fmt.Sprintf(`{"orderNumber":"BIG","action":"refund","amount":"%d.%02d"`, 1+cents/100, cents%100)
		}
		contenders = append(contenders, server.timedRead, func() time.Duration {
			cents++
			w.Advance(4 * time.Minute)
			return timed(func() { server.exchange(callLine(modify, arguments()+"}", ""), "requires_confirmation") })
		}, func() time.Duration {
			line := callLine(modify, arguments()+`,"confirmation_code":"`+w.Code()+`"}`, "")
			return timed(func() { server.exchange(line, `"status":"done"`) })
		})
	}
	m := medians(300, contenders...)
	for i, name := range []string{"read", "preview", "confirmed write"} {
		fmt.Printf("%s: %.2f ms on a large history, %.2f ms on none: %.2f times\n", name, m[i], m[i+3], m[i]/m[i+3])
	}

	large, peak := worlds[0], 0
	m = medians(5, func() time.Duration { return timed(func() { large.Run("audit", "verify").Succeeds("intact") }) },
		func() time.Duration { return timed(func() { scanAndHash(large) }) })
	verifier := attach(large, large.Command("serve"))
	verifier.exchange(callLine("tilopay_audit_verify", "{}", ""), `"intact":true`)
	peak = harness.PeakMemory(b, verifier.process)
	fmt.Printf("audit verify: %.0f ms, bare scan and SHA-256 %.0f ms: %.2f times, in %.0f MB\n", m[0], m[1], m[0]/m[1], float64(peak)/1e6)
}

func scanAndHash(w *harness.World) {
	db, err := sql.Open("sqlite", stateOf(w))
	w.Check(err)
	defer db.Close()
	rows, err := db.Query("SELECT seq, CAST(entry AS BLOB), hash, mac FROM audit_log ORDER BY seq")
	w.Check(err)
	defer rows.Close()
	var (
		seq              int64
		entry, hash, mac sql.RawBytes
	)
	for columns := []any{&seq, &entry, &hash, &mac}; rows.Next() && rows.Scan(columns...) == nil; {
		sha256.Sum256(entry)
	}
	w.Check(rows.Err())
}
