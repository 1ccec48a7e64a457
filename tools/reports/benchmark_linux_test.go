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

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/parallel"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
	"tilopay-mcp/internal/tilopay"
)

// BenchmarkSummary sets a summary, over MCP and loopback HTTP, against only downloading
// and decoding the period's rows with the same decoder and as many requests at once.
// The days are kept already, but for those that every call reads. The first call reads them all.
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
				w := harness.New(b, harness.Options{Tilopay: sandbox.Options{SalesPerDay: rows * 100 / rowsPerHundredOrders / period.days, ListFees: true}})
				c := w.Connect()
				client := tilopay.New(tilopay.Credentials{User: harness.APIUser, Password: harness.APIPassword, Key: harness.APIKey, URL: w.API}, nil, &redact.Secrets{}, w.Now)
				api := tilopay.NewReader(func(context.Context) (*tilopay.Client, error) { return client, nil }, costaRica)
				var (
					baseline, first, summary cost
					listed, reply            int
				)
				first.add(c, func() { c.Call("tilopay_sales_summary", args{"period": period.name}).OK() })
				for b.Loop() {
					baseline.add(c, func() { listed = download(c, api, period.start, period.days) })
					summary.add(c, func() {
						reply = len(c.Call("tilopay_sales_summary", args{"period": period.name}).Is("fee_coverage.complete", "true").Text)
					})
				}
				b.ReportMetric(float64(summary.wall)/float64(b.N), "ns/op")
				b.ReportMetric(float64(summary.wall)/float64(baseline.wall), "x-download")
				b.ReportMetric(float64(summary.ticks)/float64(baseline.ticks), "x-download-cpu")
				b.ReportMetric(float64(first.ticks*b.N)/float64(baseline.ticks), "first-x-download-cpu")
				b.ReportMetric(float64(listed), "rows")
				b.ReportMetric(float64(reply), "reply-bytes")
				b.ReportMetric(float64(procNumber(c, c.Process.Process.Pid, "status", "VmHWM:", 0))*1024/1e6, "peak-MB")
			})
		}
	}
}

// BenchmarkWorkbook writes the reconciliation of a million rows, which the same call reads from Tilopay.
//
//	go test ./tools/reports -run '^$' -bench Workbook -benchtime 1x
func BenchmarkWorkbook(b *testing.B) {
	const days = 28
	options := sandbox.Options{SalesPerDay: 1_000_000 * 100 / rowsPerHundredOrders / days, ListFees: true}
	c := harness.New(b, harness.Options{Tilopay: options}).Connect()
	var made harness.Result
	for b.Loop() {
		made = c.Call("tilopay_export_reconciliation", lastMonth).Done()
	}
	for _, field := range []string{"rows", "bytes"} {
		n, err := strconv.Atoi(made.Get(field))
		c.Check(err)
		b.ReportMetric(float64(n), field)
	}
	pid := c.Process.Process.Pid
	b.ReportMetric(float64(ticksOf(c, pid))/100, "own-cpu-s")
	b.ReportMetric(float64(procNumber(c, pid, "status", "VmHWM:", 0))*1024/1e6, "peak-MB")
}

const rowsPerHundredOrders = 112

// download lists the live rows a day at a time, and the few test rows in one request.
func download(c *harness.Client, api *tilopay.Reader, start time.Time, days int) int {
	type request struct {
		first, days int
		test        bool
	}
	requests := []request{{0, days, true}}
	for n := range days {
		requests = append(requests, request{n, 1, false})
	}
	var rows atomic.Int64
	c.Check(parallel.Each(c.T.Context(), requests, func(ctx context.Context, r request) error {
		from := start.AddDate(0, 0, r.first)
		listed, err := api.Transactions(ctx, clock.Span{Start: from, End: from.AddDate(0, 0, r.days).Add(-time.Second)}, r.test)
		rows.Add(int64(len(listed)))
		return err
	}))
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
