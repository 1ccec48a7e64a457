package reports_test

import (
	"encoding/csv"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

var asJournal = args{"format": "journal"}

// hledger runs a command on the journals, read as one.
func hledger(t *testing.T, journals []harness.Result, command ...string) string {
	t.Helper()
	program, err := exec.LookPath("hledger")
	harness.Require(t, err == nil, "hledger")
	var all strings.Builder
	for _, journal := range journals {
		all.WriteString("include " + journal.Done().Get("path") + "\n")
	}
	process := exec.CommandContext(t.Context(), program, append([]string{"-f", "-"}, command...)...)
	process.Env = append(os.Environ(), "LC_ALL=C.UTF-8")
	process.Stdin = strings.NewReader(all.String())
	out, err := process.CombinedOutput()
	if err != nil {
		t.Fatalf("hledger %s: %v\n%s", command, err, out)
	}
	return string(out)
}

// balancesOf checks the journals strictly, and gives their balances by currency and account.
func balancesOf(t *testing.T, journals ...harness.Result) map[string]money.Amount {
	t.Helper()
	hledger(t, journals, "check", "--strict", "ordereddates")
	out := hledger(t, journals, "balance", "--no-total", "--layout=bare", "-O", "csv")
	records, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	balances := map[string]money.Amount{}
	for _, record := range records[1:] {
		balances[record[1]+" "+record[0]] = amountOf(t, record[2])
	}
	return balances
}

func TestTheJournalsBalancesAreTheSummarys(t *testing.T) {
	c := connected(t, harness.Options{Far: sandbox.Typical})
	journal := c.Call(books, asJournal).Is("reconciled", "true")
	balances := balancesOf(t, journal)
	sums := c.Call(summary, lastMonth).OK()

	rows := map[string]money.Amount{}
	for _, record := range readCSV(c, c.Call(books, args{"format": "journal_csv"}), ',')[1:] {
		account := record[7] + " " + record[4]
		if debit, credit := record[5], record[6]; debit == "" {
			rows[account] -= amountOf(t, credit)
		} else {
			rows[account] += amountOf(t, debit)
		}
	}
	for _, currency := range []string{"CRC", "USD"} {
		of := func(field string) money.Amount { return amountOf(t, sums.Get("currencies."+currency+"."+field)) }
		bridge := func(field string) money.Amount {
			return amountOf(t, journal.Get("currencies."+currency+".bridge."+field))
		}
		for account, want := range map[string]money.Amount{
			"revenues:sales":              -of("grossAmount"),
			"revenues:refunds":            of("refundedAmount"),
			"expenses:tilopay:commission": of("commission"),
			"taxes:vat withheld":          of("retention_iva"),
			"taxes:income tax withheld":   of("rent"),
			"assets:bank":                 bridge("less_deposits"),
		} {
			harness.Equal(t, currency+" "+account, balances[currency+" "+account], want)
			harness.Equal(t, currency+" "+account+" in the rows", rows[currency+" "+account], want)
		}
		var costs money.Amount
		for _, account := range []string{
			"expenses:tilopay:fixed cost", "expenses:tilopay:transfer fees", "taxes:vat on fees",
		} {
			costs += balances[currency+" "+account]
		}
		harness.Equal(t, "the other costs", costs,
			of("cost")+of("iva_tilopay")+of("iva_commission")+of("refundCosts")+bridge("less_transfer_fees"))
		change := of("netAfterRefunds") - bridge("less_deposits") - bridge("less_transfer_fees")
		harness.Equal(t, "what is owed", balances[currency+" assets:tilopay"], bridge("owed_at_start")+change)
		harness.Equal(t, "its change in the rows", rows[currency+" assets:tilopay"], change)
	}
}

func TestJournalsOfSuccessivePeriodsOpenOnce(t *testing.T) {
	c := connected(t)
	february := c.Call(books, asJournal.With("language", "es"))
	march := c.Call(books, asJournal.With("language", "es", "period", "this_month"))
	balances := balancesOf(t, february, march)
	harness.Equal(t, "the opening", (-balances["USD patrimonio:saldos iniciales"]).String(),
		february.Get(usd+"bridge.owed_at_start"))
	harness.Equal(t, "the end", balances["USD activos:tilopay"].String(), march.Get(usd+"bridge.owed_at_end"))
}

func TestAccountNamesAreSettings(t *testing.T) {
	c := harness.Empty(t)
	colones := sale("B", "ana", 500000, "02-11 10:00")
	colones.Currency = "CRC"
	c.Add(sale("A", "ana", 4000, "02-10 10:00"), colones)
	c.Run("config", "set", "account_sales", "4-01   Ventas ñ").Succeeds()
	c.Run("config", "set", "account_sales.usd", "4-02 Dólares").Succeeds()
	for _, name := range []string{"(virtual)", "a ; b", "* cleared"} {
		c.Run("config", "set", "account_bank", name).Exits(1, "letter or a digit")
	}
	journal := c.Call(books, asJournal).Has("no deposits")
	c.Call(books, asJournal.With("include_test", true)).Fails("invalid_arguments", "include_test")
	c.Run("config", "set", "account_bank", "assets:tilopay").Succeeds()
	c.Call(books, asJournal).Fails("not_configured", "account_bank")

	balances := balancesOf(t, journal)
	harness.Equal(t, "colones", balances["CRC 4-01 Ventas ñ"], -500000)
	harness.Equal(t, "dollars", balances["USD 4-02 Dólares"], -4000)
	harness.Equal(t, "owed", balances["USD assets:tilopay"].String(), journal.Get(usd+"netAfterRefunds"))
}

func TestOthersTextIsNeverAnEntryAndUnknownFeesAreMarked(t *testing.T) {
	c := harness.Empty(t)
	c.Add(sale("A; date:2020-01-01\n    assets:bank  9 USD\ninclude x", "ana", 4000, "02-10 10:00"))
	c.Tilopay.Inject(consultDown)
	journal := c.Call(books, asJournal).Is("complete", "false").Has("never import both")
	record := readCSV(c, c.Call(books, args{"format": "journal_csv"}), ',')[1]
	harness.Equal(t, "the row's note", record[8], "Deductions unknown")
	harness.Equal(t, "accounts", len(balancesOf(t, journal)), 2)
	harness.Contains(t, hledger(t, []harness.Result{journal}, "print", "--pending"), "2027-02-10 !", "include x")
}

func TestAVeryBusyJournalAddsUpEachDay(t *testing.T) {
	t.Parallel()
	c := harness.New(t, harness.Options{Tilopay: sandbox.Options{SalesPerDay: 900, ListFees: true}}).Connect()
	journal := c.Call(books, asJournal).Has("each day's are added up")
	if entries, _ := strconv.Atoi(journal.Get("entries")); entries < 28*2 || entries > 28*2*4 {
		t.Errorf("28 days in 2 currencies, with up to 4 kinds of movement, have %d entries", entries)
	}
	balances := balancesOf(t, journal)
	harness.Equal(t, "sales", (-balances["USD revenues:sales"]).String(), journal.Get(usd+"grossAmount"))
	harness.Equal(t, "owed", balances["USD assets:tilopay"].String(), journal.Get(usd+"netAfterRefunds"))
}
