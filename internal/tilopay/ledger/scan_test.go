package ledger_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/internal/tilopay/ledger"
)

const day = 24 * time.Hour

var (
	costaRica = time.FixedZone("CST", -6*60*60)
	february  = clock.Span{Start: time.Date(2027, 2, 1, 0, 0, 0, 0, costaRica), End: time.Date(2027, 3, 1, 0, 0, 0, 0, costaRica)}
	inMarch   = ledger.Query{Span: february, Now: harness.Start}
)

func now() time.Time { return harness.Start }

// account is an in-process Tilopay that has only these rows, or else the gym's history.
func account(t *testing.T, options sandbox.Options, rows ...sandbox.Row) (*sandbox.Server, *tilopay.Reader) {
	options.Now, options.Empty = now, len(rows) > 0
	server := sandbox.New(options)
	if _, err := server.Add(rows...); err != nil {
		t.Fatal(err)
	}
	return server, readerOf(server, sandbox.URL(sandbox.MainAccount))
}

func readerOf(transport http.RoundTripper, url string) *tilopay.Reader {
	client := tilopay.New(tilopay.Credentials{User: sandbox.User, Password: sandbox.Password, Key: sandbox.Key, URL: url}, transport, &redact.Secrets{}, now)
	return tilopay.NewReader(func(context.Context) (*tilopay.Client, error) { return client, nil }, costaRica)
}

// row is approved, and dated from the start of February.
func row(order, prefix string, cents money.Amount, after time.Duration) sandbox.Row {
	r := sandbox.Row{Order: order, Prefix: prefix, Amount: cents, Currency: "USD", Code: "1101", Date: february.Start.Add(after)}
	if prefix == "" {
		r.Code = "1"
	}
	return r
}

func held(r sandbox.Row) sandbox.Row {
	r.Hold = true
	return r
}

// sums gives the total of each kind, as fmt prints a map.
func sums(t *testing.T, api *tilopay.Reader) string {
	t.Helper()
	totals := map[ledger.Kind]money.Amount{}
	if _, err := ledger.Scan(t.Context(), api, inMarch, func(m ledger.Movement) { totals[m.Kind] += m.Amount }); err != nil {
		t.Fatal(err)
	}
	return strings.TrimPrefix(fmt.Sprint(totals), "map")
}

func TestScanReadsRowsInTheLightOfTheirOrder(t *testing.T) {
	t.Parallel()
	const refund, reversal, capture = sandbox.RefundPrefix, sandbox.ReversalPrefix, sandbox.CapturePrefix
	for name, c := range map[string]struct {
		rows []sandbox.Row
		want string
	}{
		"both midnights":                   {[]sandbox.Row{row("a", "", 1, -time.Second), row("b", "", 20, 0), row("c", "", 300, 28*day-time.Second), row("d", "", 4000, 28*day)}, "[sale:3.20]"},
		"a window's edge":                  {[]sandbox.Row{row("a", "", 100, 5*day)}, "[sale:1.00]"},
		"captured in March":                {[]sandbox.Row{held(row("a", "", 900, 27*day)), row("a", capture, 900, 30*day)}, "[hold:9.00]"},
		"relabelled once captured":         {[]sandbox.Row{row("a", "", 900, 27*day), row("a", capture, 900, 33*day)}, "[hold:9.00]"},
		"held in January":                  {[]sandbox.Row{held(row("a", "", 900, -2*day)), row("a", capture, 700, day)}, "[capture:7.00]"},
		"January's hold released":          {[]sandbox.Row{held(row("a", "", 900, -6*day)), row("a", reversal, 900, time.Hour)}, "[release:9.00]"},
		"January's capture refunded":       {[]sandbox.Row{held(row("a", "", 900, -3*day)), row("a", capture, 900, -2*day), row("a", refund, 100, day)}, "[refund:1.00]"},
		"a reversal returns the remainder": {[]sandbox.Row{row("a", "", 900, day), row("a", refund, 200, 2*day), row("a", reversal, 900, 3*day)}, "[refund:2.00 reversal:7.00 sale:9.00]"},
		"look-alike orders":                {[]sandbox.Row{held(row("A-12", "", 500, -day)), row("12", "", 900, -day), row("12", refund, 900, day)}, "[refund:9.00]"},
		"a refund of nothing known":        {[]sandbox.Row{row("a", refund, 900, day)}, "[refund:9.00]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, api := account(t, sandbox.Options{}, c.rows...)
			harness.Equal(t, "sums", sums(t, api), c.want)
			server.Inject(sandbox.Fault{Endpoint: "consult", Times: -1, Status: http.StatusBadRequest, Body: "{}"})
			harness.Equal(t, "sums without consult", sums(t, api), c.want)
		})
	}
}

func TestScanTracesManyReturnsToOlderPayments(t *testing.T) {
	t.Parallel()
	rows := []sandbox.Row{row("old", "", 900, -40*day), row("old", sandbox.RefundPrefix, 200, -30*day), row("old", sandbox.ReversalPrefix, 1, day)}
	for i := range 100 {
		rows = append(rows, held(row(fmt.Sprint(i), "", 100, -time.Duration(i+1)*time.Hour)), row(fmt.Sprint(i), sandbox.ReversalPrefix, 100, time.Hour))
	}
	server, api := account(t, sandbox.Options{}, rows...)
	harness.Equal(t, "sums", sums(t, api), "[release:100.00 reversal:7.00]")
	harness.Equal(t, "orders asked for", server.Calls("consult"), 1)
}

func TestScanSplitsACrowdedDay(t *testing.T) {
	t.Parallel()
	var rows []sandbox.Row
	for i := range 9000 { // More than one window takes, spread over a day and then all in one second.
		rows = append(rows, row(fmt.Sprint("a", i), "", 1, 20*day+time.Duration(i)*9*time.Second), row(fmt.Sprint("b", i), "", 1, 2*day+time.Minute))
	}
	_, api := account(t, sandbox.Options{}, rows...)
	harness.Equal(t, "sums", sums(t, api), "[sale:180.00]")
}

func TestScanFailsWithAnyWindow(t *testing.T) {
	t.Parallel()
	for _, body := range []string{
		`{"type":"200","response":null}`, `{"type":"403","message":"no"}`,
		`{"type":"200","response":[{"id":1,"code":"1","amount":"n/a","currency":"USD","date":"2027-02-02 10:00:00"}]}`,
	} {
		server, api := account(t, sandbox.Options{})
		server.Inject(sandbox.Fault{Endpoint: "consultTransactions", Times: 20})
		server.Inject(sandbox.Fault{Endpoint: "consultTransactions", Body: body})
		if _, err := ledger.Scan(t.Context(), api, inMarch, func(ledger.Movement) {}); err == nil {
			t.Errorf("a scan that met %s succeeded", body)
		}
	}
}

func TestARowThatNamesNoEnvironmentHasThatOfItsList(t *testing.T) {
	t.Parallel()
	server, api := account(t, sandbox.Options{}, row("a", "", 100, -day))
	server.Inject(sandbox.Fault{Endpoint: "consultTransactions", Times: 28 + 8}) // The live windows.
	server.Inject(sandbox.Fault{Endpoint: "consultTransactions", Body: `{"type":"200","response":[{"id":1,"code":"1","amount":"5","currency":"USD","date":"2027-02-02 10:00:00"}]}`})
	testRows, err := ledger.Scan(t.Context(), api, inMarch, func(m ledger.Movement) { t.Errorf("visited %+v", m) })
	if err != nil || testRows != 1 {
		t.Errorf("got %d test rows and %v", testRows, err)
	}
}

func TestACaptureAfterTheSpanIsSeenHoweverItIsWritten(t *testing.T) {
	t.Parallel()
	for _, number := range []string{
		`"orderNumber":"C-PFC000123-a"`, `"orderNumber": "C-PFC000123-a"`, `"orderNumber" : "C-PFC000123-a"`, `"orderNumber":"\u0043-PFC000123-a"`,
		`"details":{"orderNumber":"a"},"orderNumber":"C-PFC000123-a"`,
	} {
		server, api := account(t, sandbox.Options{}, row("a", "", 900, 27*day))
		server.Inject(sandbox.Fault{Endpoint: "consultTransactions", Body: `{"type":"200","response":[{"id":8,"orderNumber":"b"},
			{"id":9,` + number + `,"code":"1101","amount":"9","currency":"USD","date":"2027-03-05 10:00:00"}]}`})
		harness.Equal(t, number, sums(t, api), "[hold:9.00]")
	}
}

type memory map[string]string

func (m memory) Load(context.Context, string) (map[string]string, error) { return maps.Clone(m), nil }

func (m memory) Keep(_ context.Context, values map[string]string) error {
	maps.Copy(m, values)
	return nil
}

func TestFeesGoOnWhereTimeRanOut(t *testing.T) {
	t.Parallel()
	var rows []sandbox.Row
	for i := range 50 {
		rows = append(rows, row(fmt.Sprint("o", i), "", 4000, day))
	}
	server, api := account(t, sandbox.Options{}, rows...)
	kept := memory{}
	scan := func(ctx context.Context) (coverage ledger.Coverage, gross, fees money.Amount) {
		_, coverage, err := ledger.ScanWithFees(ctx, api, inMarch, kept, ledger.Effort{}, func(m ledger.Movement) { gross, fees = gross+m.Amount, fees+m.Fees.Total() })
		if err != nil {
			t.Fatal(err)
		}
		return coverage, gross, fees
	}

	short, runOut := context.WithCancel(t.Context())
	server.Inject(sandbox.Fault{Endpoint: "consult", Times: 20})
	server.Inject(sandbox.Fault{Endpoint: "consult", Times: -1, Before: runOut, Drop: true})
	first, gross, fees := scan(short)
	if first.Complete || first.Known == 0 || first.Known+first.Pending != 50 || first.Failure != "" || gross != 50*4000 || fees != money.Amount(first.Known)*514 {
		t.Fatalf("got %+v, gross %s and fees %s", first, gross, fees)
	}

	server.Heal()
	before := server.Calls("consult")
	second, _, fees := scan(t.Context())
	harness.Equal(t, "coverage", second, ledger.Coverage{Complete: true, Known: 50})
	harness.Equal(t, "fees", fees, 50*514)
	harness.Equal(t, "orders asked for", server.Calls("consult")-before, first.Pending)
}

func TestFeesGiveWay(t *testing.T) {
	t.Parallel()
	var rows []sandbox.Row
	for i := range 200 {
		rows = append(rows, row(fmt.Sprint("o", i), "", 4000, day))
	}
	for name, c := range map[string]struct {
		effort ledger.Effort
		whole  bool
	}{
		"to a caller that wants none":         {ledger.Effort{None: true}, false},
		"to the work that follows":            {ledger.Effort{PerRow: time.Minute}, false},
		"not when a trial shows time for all": {ledger.Effort{Trial: time.Nanosecond}, true},
	} {
		_, api := account(t, sandbox.Options{}, rows...)
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		_, coverage, err := ledger.ScanWithFees(ctx, api, inMarch, memory{}, c.effort, func(ledger.Movement) {})
		cancel()
		if err != nil || coverage.Complete != c.whole || coverage.Known+coverage.Pending != len(rows) {
			t.Errorf("%s: got %+v and %v", name, coverage, err)
		}
	}
}

func TestATrialGivesUpOnMoreOrdersThanACallCanFetch(t *testing.T) {
	t.Parallel()
	server, api := account(t, sandbox.Options{SalesPerDay: 1000})
	_, coverage, err := ledger.ScanWithFees(t.Context(), api, inMarch, memory{}, ledger.Effort{Trial: time.Nanosecond}, func(ledger.Movement) {})
	if asked := server.Calls("consult"); err != nil || coverage.Known == 0 || asked > 100 {
		t.Errorf("asked for %d orders, and got %+v and %v", asked, coverage, err)
	}
}

func TestFeesOfOtherShapes(t *testing.T) {
	t.Parallel()
	const (
		capture = `"id_tilopay":"7","orderNumber":"C-PFC000123-a","code":1101,"amount":40,"currency":"usd"`
		hold    = `"id_tilopay":6,"orderNumber":"PFC000123-a","code":"1","capture":"Authorize"`
		five    = `"commission":"1.70","iva_commission":0.22,"retention_iva":"2.12","retention_rent":0.7,"cost":0.35`
	)
	for consulted, want := range map[string]string{
		`{` + capture + `,` + five + `,"cost_iva":"0.05"}`:              "true 5.14",
		`{` + capture + `},{` + hold + `,` + five + `,"cost_iva":0.05}`: "true 5.14",
		`{` + capture + `,` + five + `,"cost_iva":null}`:                "false 0.00",
		``: "false 0.00",
		// Two captures cannot each bear the whole of the authorisation's.
		`{` + capture + `},{` + strings.Replace(capture, "7", "8", 1) + `},{` + hold + `,` + five + `,"cost_iva":0.05}`: "false 0.00",
	} {
		captured := row("a", sandbox.CapturePrefix, 4000, day)
		captured.ID = 7
		server, api := account(t, sandbox.Options{}, captured)
		server.Inject(sandbox.Fault{Endpoint: "consult", Body: `{"type":200,"response":[` + consulted + `]}`})
		var got ledger.Movement
		_, coverage, err := ledger.ScanWithFees(t.Context(), api, inMarch, memory{}, ledger.Effort{}, func(m ledger.Movement) { got = m })
		if fees := fmt.Sprint(got.HasFees, " ", got.Fees.Total()); err != nil || fees != want || coverage.Complete != got.HasFees || coverage.Pending > 0 {
			t.Errorf("%s: got %s, %+v and %v, want %s", consulted, fees, coverage, err, want)
		}
	}
}
