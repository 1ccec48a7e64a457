package reports_test

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/parallel"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
	"tilopay-mcp/internal/tilopay"
)

// BenchmarkSummary sets a summary, over MCP and loopback HTTP, against only downloading
// and decoding the period's rows with the same decoder and as many requests at once.
// The two take turns, so their ratio holds on a busy machine. CPU time includes the stand-in Tilopay's.
//
//	go test ./tools/reports -run '^$' -bench Summary -benchtime 10x
func BenchmarkSummary(b *testing.B) {
	for _, period := range []struct {
		name  string
		start time.Time
		days  int
	}{{"last_30_days", at("02-16 00:00"), 30}, {"last_month", at("02-01 00:00"), 28}} {
		for _, rows := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/%d", period.name, rows), func(b *testing.B) {
				const rowsPerHundredOrders = 112
				w := harness.New(b, harness.Options{Tilopay: sandbox.Options{SalesPerDay: rows * 100 / rowsPerHundredOrders / period.days, ListFees: true}})
				c := w.Connect()
				client := tilopay.New(tilopay.Credentials{User: harness.APIUser, Password: harness.APIPassword, Key: harness.APIKey, URL: w.API}, nil, &redact.Secrets{}, w.Now)
				api := tilopay.NewReader(func(context.Context) (*tilopay.Client, error) { return client, nil }, costaRica)
				var (
					baseline, summary cost
					listed, reply     int
				)
				for b.Loop() {
					baseline.add(c, func() { listed = download(c, api, period.start, period.days) })
					summary.add(c, func() {
						reply = len(c.Call("tilopay_sales_summary", args{"period": period.name}).Is("fee_coverage.complete", "true").Text)
					})
				}
				b.ReportMetric(float64(summary.wall)/float64(b.N), "ns/op")
				b.ReportMetric(float64(summary.wall)/float64(baseline.wall), "x-download")
				b.ReportMetric(float64(summary.ticks)/float64(baseline.ticks), "x-download-cpu")
				b.ReportMetric(float64(ticksOf(c, c.Process.Process.Pid))*msPerTick/float64(b.N), "own-cpu-ms")
				b.ReportMetric(float64(listed), "rows")
				b.ReportMetric(float64(reply), "reply-bytes")
				b.ReportMetric(float64(procNumber(c, c.Process.Process.Pid, "status", "VmHWM:", 0))*1024/1e6, "peak-MB")
			})
		}
	}
}

// download lists the live rows a day at a time, and the few test rows in one request.
func download(c *harness.Client, api *tilopay.Reader, start time.Time, days int) int {
	var (
		group errgroup.Group
		rows  atomic.Int64
	)
	group.SetLimit(parallel.Limit)
	get := func(first, days int, test bool) {
		group.Go(func() error {
			span := clock.Span{Start: start.Add(time.Duration(first) * day), End: start.Add(time.Duration(first+days)*day - time.Second)}
			listed, err := api.Transactions(c.T.Context(), span, test)
			rows.Add(int64(len(listed)))
			return err
		})
	}
	get(0, days, true)
	for n := range days {
		get(n, 1, false)
	}
	c.Check(group.Wait())
	return int(rows.Load())
}

// cost is time on the clock, and CPU ticks of this process and the server together.
type cost struct {
	wall  time.Duration
	ticks int
}

func (total *cost) add(c *harness.Client, work func()) {
	ticks := func() int { return ticksOf(c, os.Getpid()) + ticksOf(c, c.Process.Process.Pid) }
	before, started := ticks(), time.Now()
	work()
	total.wall, total.ticks = total.wall+time.Since(started), total.ticks+ticks()-before
}

const msPerTick = 10

func ticksOf(c *harness.Client, pid int) int {
	const user, system = 11, 12
	return procNumber(c, pid, "stat", ")", user) + procNumber(c, pid, "stat", ")", system)
}

// procNumber reads the nth field after a mark in one of a process's files.
func procNumber(c *harness.Client, pid int, file, mark string, n int) int {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	c.Check(err)
	_, rest, _ := strings.Cut(string(data), mark)
	number, err := strconv.Atoi(strings.Fields(rest)[n])
	c.Check(err)
	return number
}
