package interop_test

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

type args = harness.Args

// chat is a client that shows the server's view in Chromium.
type chat struct {
	*harness.Client
	browser  func(scene any) harness.Result
	language string
	html     string
}

// speak sets the owner's language, and fetches the view as a host would.
func (c *chat) speak(language string) {
	c.Run("config", "set", "language", language).Succeeds()
	read, err := c.ReadResource(context.Background(), &mcp.ReadResourceParams{URI: "ui://tilopay/view"})
	c.Check(err)
	c.language, c.html = language, read.Contents[0].Text
}

func (c *chat) result(tool string, given args) *mcp.CallToolResult {
	result, err := c.CallTool(context.Background(), &mcp.CallToolParams{Name: "tilopay_" + tool, Arguments: given.With()})
	c.Check(err)
	return result
}

// show draws a result on a phone: in the dark for Spanish and the light for English, unless scene says otherwise.
// With $VIEW_PICTURES set, that folder gets a screenshot.
func (c *chat) show(name string, result *mcp.CallToolResult, scene ...any) harness.Result {
	c.T.Helper()
	theme := map[string]string{"es": "dark", "en": "light"}[c.language]
	shown := args{"html": c.html, "result": result, "width": 360, "theme": theme}.With(scene...)
	if folder := os.Getenv("VIEW_PICTURES"); folder != "" {
		shown["picture"] = filepath.Join(folder, c.language+"-"+name+".png")
	}
	seen := c.browser(shown).Is("problems", "[]", "theme", shown["theme"].(string))
	return seen.Lacks("undefined", "NaN", "[object", "null", "Invalid")
}

// digits keeps what two ways of writing an amount have in common.
func digits(text string) string {
	return strings.NewReplacer(",", "", ".", "", " ", "").Replace(text)
}

func textOf(c *chat, result *mcp.CallToolResult) harness.Result {
	return harness.Parse(c.T, result.Content[0].(*mcp.TextContent).Text)
}

func TestTheViewDrawsRealResults(t *testing.T) {
	requireNode(t)
	w := harness.New(t)
	browser := converse(w, node(w, "view.mjs", harness.Chromium(t)))
	c := &chat{Client: w.Dial(harness.Dial{Options: harness.ShowsViews()}), browser: browser.ask}

	const markup = `<img src=x onerror="alert(1)"></script><b>Ana</b>`
	unbroken := strings.Repeat("W", 90)
	charge := c.result("create_charge", args{"amount": "25000.50", "client": markup, "description": unbroken})
	link := textOf(c, charge).Get("url")
	c.Call("tilopay_recurring_get_plan", args{"plan_id": "801"}).OK()
	whatsApp := c.result("send_payment_link_whatsapp", args{"link_url": link, "phone": "8888 7777"})
	preview := c.result("recurring_settle_batch", nil)
	renewals := c.result("recurring_settle_batch", c.Prove(textOf(c, preview), nil))
	summary := c.result("sales_summary", args{"period": "last_month"})

	for _, in := range []struct{ language, price, sales, owes, attention, waiting string }{
		{"en", "₡25,000.50", "Sales", "Who owes you", "Needs attention", "Nothing has happened"},
		{"es", "₡25 000,50", "Ventas", "Quién le debe", "Requiere atención", "no se ha hecho nada"},
	} {
		c.speak(in.language)
		seen := c.show("summary", summary).Is("bars", "14").Has(in.sales, "₡", "$")
		for _, figure := range []string{"CRC.grossAmount", "CRC.netAfterRefunds", "USD.totalDeductions"} {
			amount := strings.TrimSuffix(textOf(c, summary).Get("currencies."+figure), ".00")
			harness.Contains(t, digits(seen.Get("text")), digits(amount))
		}
		c.show("summary-wide", summary, "width", 720, "theme", "light")
		week := c.result("sales_chart", args{"period": "last_week", "currency": "CRC"})
		c.show("chart", week, "theme", "dark").Is("bars", "7")
		c.show("chart-long", c.result("sales_chart", args{"period": "last_30_days"})).Is("bars", "60")
		c.show("qr", c.result("payment_link_qr", args{"link_url": link})).Is("pictures", "1").Has(link, ".png")
		c.show("briefing", c.result("account_status", nil)).Has(in.attention).Lacks("tilopay_")
		c.show("renewals", renewals).Is("buttons", textOf(c, renewals).Get("links.#"))
		c.show("preview", preview).Is("buttons", "0").Has(in.waiting).Lacks("tlp_")

		seen = c.show("debtors", c.result("list_unpaid_charges", nil)).Is("pictures", "0").Has(in.owes, in.price)
		harness.Contains(t, seen.Get("text"), markup)
	}

	address := textOf(c, whatsApp).Get("whatsapp_url")
	c.show("tapped", whatsApp, "tap", "WhatsApp").Is("opened.#", "1", "opened.0", address).Has("Abierto")
	harness.Contains(t, c.show("refused", whatsApp, "tap", "WhatsApp", "refuseLinks", true).Get("text"), address)
	for range 7 {
		c.Call("tilopay_create_charge", args{"amount": "5000", "allow_duplicate": true}).Done()
	}
	many := c.result("list_unpaid_charges", nil)
	total := textOf(c, many).Get("total")
	c.show("many", many, "tap", "Ver los "+total).Is("rows", total)
	c.show("some", c.result("list_unpaid_charges", args{"limit": 2})).Is("rows", "2").Has("No están todos")
	c.show("charge", charge).Has(link)
	c.show("error", c.result("sales_summary", args{"period": "never"})).Has("No se pudo")
	c.show("hours", c.result("sales_chart", args{"by": "hour"})).Has("0:00", "23:00")
	c.show("no-sales", c.result("sales_chart", args{"startDate": "2020-01-01", "endDate": "2020-01-02"})).Has("0 ventas")
	c.showOwnersDay()
}

// showOwnersDay draws a billing run, the debtors that it adds to, and a briefing with something of each kind.
func (c *chat) showOwnersDay() {
	sale := sandbox.Row{Order: "TWICE-1", Amount: 4000, Currency: "USD", Code: "1", Email: "rita@example.com"}
	sale.Date = c.Now().Add(-time.Hour)
	again := sale
	again.Order = "TWICE-2"
	hold := sale
	hold.Order = "KAYAK"
	hold.Hold = true
	hold.Date = c.Now().Add(-6*24*time.Hour - 20*time.Hour)
	c.Add(sale, again, hold)
	c.Advance(time.Hour)

	rita := args{"client": "Rita Vega", "client_email": "rita@example.com", "client_phone": "8888 1111"}
	run := c.result("create_charge", args{"amount": "25000", "description": "Marzo", "items": []args{
		rita, rita.With("amount", "30", "currency", "USD", "description", "Kayak"), {"client": "Sin Teléfono"},
	}})
	var class []args
	for n := range 26 {
		class = append(class, args{"client": "Alumno " + strconv.Itoa(n)})
	}
	longRun := c.result("create_charge", args{"amount": "100", "items": class})

	for _, in := range []struct{ language, price, page, hold, overdue string }{
		{"en", "₡25,000", "page", "hold", "overdue"},
		{"es", "₡25 000", "página", "retención", "atraso"},
	} {
		c.speak(in.language)
		c.show("run", run).Is("rows", "3", "buttons", "3").Has("Rita Vega", "Kayak", in.price)
		c.show("run-long", longRun).Is("rows", "8").Has(in.page, textOf(c, longRun).Get("path"))
		debtors := c.result("list_unpaid_charges", args{"by": "customer", "limit": 8})
		c.show("debtors-by-customer", debtors).Is("rows", "8").
			Has(textOf(c, debtors).Get("customers.0.name"), in.price, in.overdue)
		hers := c.result("list_unpaid_charges", args{"by": "customer", "search": "rita@"})
		c.show("one-debtor", hers).Is("rows", "1").Has("Rita Vega", "rita@example.com", in.price)
		c.show("briefing-full", c.result("account_status", nil)).Has(in.hold, "KAYAK", "US$40.00").Lacks("tilopay_", "→")
	}
}
