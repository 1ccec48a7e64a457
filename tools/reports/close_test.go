package reports_test

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

const cashClose = "tilopay_cash_close"

// scheduled has a sale today, which is the 17th, and a close set.
func scheduled(t *testing.T, set args) (*harness.World, *harness.Client) {
	w := harness.New(t, empty)
	w.Add(sale("A", "ana", 4000, "03-17 10:00"))
	c := w.Connect()
	c.Call(cashClose, c.Approve(cashClose, set.With("action", "set"))).Done().Is("observed.scheduled", "true")
	return w, c
}

// mailed lists the days whose closes have reached the owner.
func mailed(w *harness.World) string {
	var days []string
	for _, email := range w.Mail.Messages() {
		harness.Equal(w.T, "the recipient", strings.Join(email.To, ","), harness.OwnerEmail)
		days = append(days, email.Subject[len(email.Subject)-2:])
	}
	return strings.Join(days, " ")
}

func runDueAt(w *harness.World, when string) string {
	w.SetClock(at(when))
	w.Run("run-due")
	return mailed(w)
}

func TestClosingADayAgain(t *testing.T) {
	t.Parallel()
	w := harness.New(t, empty)
	w.Add(sale("A", "ana", 4000, "03-17 10:00"))
	c := w.Connect()
	c.Call(cashClose, args{"action": "run"}).Done().Is("date", "2027-03-17", "final", "false", usd+"netToLiquidate", "34.86", "replaces", "")
	w.Add(sale("B", "ana", 1000, "03-17 22:30"))
	w.SetClock(at("03-18 08:00"))
	again := args{"action": "run", "date": "2027-03-17"}
	c.Call(cashClose, again).Done().Is("final", "true", "replaces.figures_changed", "true")
	c.Call(cashClose, again).Done().Is("replaces.figures_changed", "false")
	c.Call(cashClose, nil).Is("total", "1", "closes.0."+usd+"grossAmount", "50.00", "closes.0."+usd+"commission", "2.13", "scheduled", "false")
	w.AddCommerce("other")
	w.Run("call", "--commerce", "other", cashClose).JSON().Is("total", "0")
}

func TestBadCloses(t *testing.T) {
	t.Parallel()
	w := harness.New(t, harness.Options{Tilopay: sandbox.Options{Empty: true}, NoMail: true})
	c := w.Connect()
	for _, bad := range []args{{"action": "run", "date": "2027-03-18"}, {"action": "set"}, {"action": "set", "time": "9pm"}, {"time": "21:00"}, {"date": "2027-03-01"}} {
		c.Call(cashClose, bad).Fails("invalid_arguments")
	}
	c.Call(cashClose, args{"action": "set", "time": "21:00"}).Fails("not_configured", "mail server")
	w.Run("operators", "add", "clerk", "--scopes", "read,write,operate").Succeeds()
	clerk := w.Connect("--operator", "clerk")
	clerk.Call(cashClose, args{"action": "set", "time": "21:00"}).Fails("forbidden", "owner")
	clerk.Call(cashClose, args{"action": "off"}).Fails("forbidden", "owner")
	clerk.Call(cashClose, args{"action": "run"}).Done()
}

func TestTheScheduledCloseIsSentOnce(t *testing.T) {
	t.Parallel()
	w, c := scheduled(t, args{"time": "21:00"})
	harness.Equal(t, "before its time", runDueAt(w, "03-17 20:59"), "")
	w.Advance(time.Minute)
	var processes sync.WaitGroup
	for range 5 {
		processes.Go(func() { w.Run("run-due") })
	}
	processes.Wait()
	harness.Equal(t, "after five processes at once", runDueAt(w, "03-17 23:00"), "17")
	if text := w.Mail.Messages()[0].Text; !strings.Contains(text, "US$34.86") {
		t.Errorf("the close says: %s", text)
	}

	w.Add(sale("late", "ana", 1000, "03-17 22:30"))
	harness.Equal(t, "the next day", runDueAt(w, "03-18 21:00"), "17 18")
	if text := w.Mail.Messages()[1].Text; !strings.Contains(text, "after its close") || !strings.Contains(text, "US$50.00") {
		t.Errorf("the late sale is not in: %s", text)
	}
	harness.Equal(t, "after two days off", runDueAt(w, "03-21 09:00"), "17 18 19 20")
	c.Call(cashClose, nil).Is("total", "4", "next", "2027-03-21 21:00:00").Find("closes", "date", "2027-03-17").Is("final", "true")
	c.Call(cashClose, args{"action": "off"}).Done().Is("observed.scheduled", "false")
	w.SetClock(at("03-22 22:00"))
	w.Run("run-due")
	later := w.Mail.Messages()[4:]
	if len(later) != 1 || !strings.HasPrefix(later[0].Subject, "Done by the assistant") {
		t.Errorf("once it is off, want only the notice to the owner, got %v", later)
	}
}

func TestAMorningCloseCoversTheDayBefore(t *testing.T) {
	t.Parallel()
	w, _ := scheduled(t, args{"time": "7:30", "days": []string{"wed", "thu", "sat"}})
	harness.Equal(t, "by Sunday", runDueAt(w, "03-21 09:00"), "17 19")
}

func TestACloseIsTriedAgainOnlyIfItWasNotSent(t *testing.T) {
	t.Parallel()
	w, _ := scheduled(t, args{"time": "21:00"})
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "consultTransactions", Times: -1, Body: "{}"})
	harness.Equal(t, "while Tilopay is down", runDueAt(w, "03-17 21:00"), "")
	w.Tilopay.Heal()
	w.Mail.OnData(func(harness.Email) error { return errors.New("try later") })
	harness.Equal(t, "while mail is refused", runDueAt(w, "03-17 21:01"), "")
	w.Mail.OnData(func(harness.Email) error { return harness.ErrDropAfterData })
	harness.Equal(t, "when the reply is lost", runDueAt(w, "03-17 21:20"), "17")
	w.Mail.OnData(nil)
	harness.Equal(t, "afterwards", runDueAt(w, "03-17 23:00"), "17")
}

func TestACloseStopsWithItsOwner(t *testing.T) {
	t.Parallel()
	w := harness.New(t, empty)
	w.Run("operators", "add", "partner", "--role", "owner", "--scopes", "read,write").Succeeds()
	w.Connect("--operator", "partner").Do(cashClose, args{"action": "set", "time": "21:00"}).Done()
	w.Run("operators", "set", "partner", "--role", "employee", "--commerce", "default").Succeeds()
	harness.Equal(t, "closes sent", runDueAt(w, "03-17 21:00"), "")
	w.Connect().Call(cashClose, nil).Is("scheduled", "false").Has("stopped_because")
}
