package contacts_test

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

const remind, reminders, cancel = "tilopay_create_reminder", "tilopay_list_reminders", "tilopay_cancel_reminder"

// due is 08:30 in Costa Rica, the morning after the tests' clock starts.
var due = time.Date(2027, time.March, 18, 14, 30, 0, 0, time.UTC)

// owing makes a charge, and returns the arguments of a reminder about it.
func owing(c *harness.Client) args {
	c.T.Helper()
	charge := c.Call("tilopay_create_charge", args{"amount": "25000", "client": "Ana", "client_email": "ana@example.com", "allow_duplicate": true}).Done()
	return args{"charge_id": charge.Get("id"), "send_at": "2027-03-18 08:30"}
}

// fallenDue sets a reminder and moves the clock to its time.
func fallenDue(c *harness.Client) (id string, reminder args) {
	c.T.Helper()
	reminder = owing(c)
	id = c.Do(remind, reminder).Done().Get("id")
	c.SetClock(due)
	return id, reminder
}

// expect asserts the first reminder's state, and how many emails Ana has had.
func expect(c *harness.Client, state string, emails int) harness.Result {
	c.T.Helper()
	got := 0
	for _, email := range c.Mail.Messages() {
		if email.To[0] != harness.OwnerEmail {
			got++
		}
	}
	harness.Equal(c.T, "emails", got, emails)
	return c.Call(reminders, nil).Is("reminders.0.state", state)
}

func TestAReminderGoesOutOnceAtItsLocalTime(t *testing.T) {
	c := harness.Empty(t)
	reminder := owing(c).With("note", "Gracias <3\nEl equipo")
	c.Call(remind, reminder).Has("2027-03-18 08:30:00 (America/Costa_Rica)", "ana@example.com", "Gracias <3")
	id := c.Do(remind, reminder).Done().Is("send_at", "2027-03-18T14:30:00Z").Get("id")
	c.SetClock(due.Add(-time.Second))
	c.Run("run-due").Succeeds()
	expect(c, "scheduled", 0)

	c.SetClock(due)
	var schedulers sync.WaitGroup
	for range 5 {
		schedulers.Go(func() { c.Run("run-due") })
	}
	schedulers.Wait()
	c.Advance(48 * time.Hour)
	c.Run("run-due").Succeeds()
	expect(c, "sent", 1)
	email := c.Mail.Messages()[0]
	harness.Equal(t, "subject", email.Subject, "Recordatorio: pago de ₡25 000")
	harness.Equal(t, "has the note and the link", strings.Contains(email.HTML, "Gracias &lt;3<br>El equipo") && strings.Contains(email.Text, "https://tp.cr/l/"), true)
	c.Call("tilopay_list_messages", nil).Is("total", "1", "messages.0.ref", id, "messages.0.status", "accepted")
	c.Call(cancel, args{"id": id}).Fails("invalid_arguments", "sent")
	c.Run("audit", "verify").Succeeds()
}

func TestOnlyRealMoneyStopsAReminder(t *testing.T) {
	for name, want := range map[string]struct {
		payer  sandbox.Payer
		state  string
		emails int
	}{"paid": {sandbox.Payer{}, "skipped", 0}, "test card": {sandbox.Payer{Test: true}, "sent", 1}, "declined": {sandbox.Payer{Decline: "51"}, "sent", 1}} {
		t.Run(name, func(t *testing.T) {
			c := harness.Empty(t)
			_, reminder := fallenDue(c)
			c.Pay(reminder["charge_id"].(string), want.payer)
			c.Run("run-due").Succeeds()
			expect(c, want.state, want.emails)
		})
	}
}

func TestAReminderWaitsWhileTilopayCannotTell(t *testing.T) {
	c := harness.Empty(t)
	_, reminder := fallenDue(c)
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "getDetailLinkPayment", Body: `{"type":"403"}`})
	c.Run("run-due").Exits(1)
	c.Pay(reminder["charge_id"].(string), sandbox.Payer{})
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "consultTransactions", Times: -1, Body: `{"type":"200","response":[]}`})
	c.Advance(time.Hour)
	c.Run("run-due").Exits(1, "may be paid")
	expect(c, "scheduled", 0).Is("reminders.0.overdue", "true")
	c.Tilopay.Heal()
	c.Run("run-due").Succeeds()
	expect(c, "skipped", 0).Has("was paid")
}

func TestNoReminderOfADeletedCharge(t *testing.T) {
	c := harness.Empty(t)
	_, reminder := fallenDue(c)
	c.Do("tilopay_delete_payment_link", args{"id": reminder["charge_id"]}).Done()
	c.Run("run-due").Succeeds()
	expect(c, "skipped", 0).Has("was deleted")
}

func TestAReminderEndsWithItsCreatorsAccess(t *testing.T) {
	for _, change := range [][]string{{"disable", "clerk"}, {"remove", "clerk"}, {"set", "clerk", "--scopes", "read,write"}, {"set", "clerk", "--deny", remind}} {
		t.Run(strings.Join(change, " "), func(t *testing.T) {
			c := harness.Empty(t)
			c.Run("operators", "add", "clerk", "--scopes", "read,write,operate").Succeeds()
			fallenDue(c.Connect("--operator", "clerk"))
			c.Run(append([]string{"operators"}, change...)...).Succeeds()
			c.Run("run-due").Exits(1)
			c.Run("run-due").Succeeds()
			expect(c, "failed", 0).Has("its creator")
		})
	}
}

func TestRefusedMailIsTriedAgainButNotForever(t *testing.T) {
	for tries, state := range map[int]string{1: "sent", 6: "failed"} {
		t.Run(state, func(t *testing.T) {
			c := harness.Empty(t)
			fallenDue(c)
			c.Mail.OnData(func(harness.Email) error { return errors.New("mailbox full") })
			for range tries {
				c.Run("run-due").Exits(1, "mailbox full")
				c.Run("run-due").Succeeds() // It is too soon for another try.
				c.Advance(10 * time.Minute)
			}
			expect(c, "scheduled", 0).Has("mailbox full")
			c.Mail.OnData(nil)
			c.Run("run-due").Succeeds()
			expect(c, state, map[string]int{"sent": 1}[state])
		})
	}
}

func TestAReminderInDoubtWaitsForTheOwner(t *testing.T) {
	for verdict, emails := range map[string]int{"done": 1, "failed": 2} {
		t.Run(verdict, func(t *testing.T) {
			c := harness.Empty(t)
			id, _ := fallenDue(c)
			c.Mail.OnData(func(harness.Email) error { return harness.ErrDropAfterData })
			operation := c.Run("run-due").JSON().Is("0.result.status", "outcome_unknown").Get("0.result.operation_id")
			c.Mail.OnData(nil)
			c.Advance(30 * time.Hour)
			c.Run("run-due").Succeeds()
			expect(c, "unknown", 1)
			c.Call(cancel, args{"id": id}).Fails("blocked")
			c.Run("operations", "resolve", operation, verdict).Succeeds()
			c.Run("run-due").Succeeds()
			expect(c, "sent", emails)
		})
	}
}

func TestAfterTheMachineWasOff(t *testing.T) {
	c := harness.Empty(t)
	reminder := owing(c)
	c.Do(remind, reminder.With("send_at", "2027-03-21")).Done().Is("local_time", "2027-03-21 09:00:00")
	c.Do(remind, reminder.With("send_at", "2027-03-22T10:00", "language", "en")).Done()
	c.Do(remind, owing(c)).Done()
	c.SetClock(due.AddDate(0, 0, 5))
	c.Run("run-due").Succeeds()
	expect(c, "sent", 1).Is("reminders.1.state", "skipped", "reminders.2.state", "failed").Has("a later reminder", "within 3 days")
	harness.Equal(t, "subject", c.Mail.Messages()[0].Subject, "Reminder: payment of ₡25,000")
}

func TestCancellingAndSettingAgain(t *testing.T) {
	c := harness.Empty(t)
	reminder := owing(c).With("send_at", "2027-03-25 08:30")
	id := args{"id": c.Do(remind, reminder).Done().Get("id")}
	c.Advance(72 * time.Hour)
	c.Call(remind, reminder.With("note", "Reworded")).Is("status", "duplicate", "id", id["id"].(string))
	c.Do(cancel, id).Done()
	c.Call(cancel, id).Is("status", "duplicate")
	id["id"] = c.Do(remind, reminder).Done().Get("id")

	// The cancellation comes while the scheduler is checking the charge.
	c.SetClock(due.AddDate(0, 0, 7))
	approved := c.Approve(cancel, id)
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "getDetailLinkPayment", Before: func() { c.Call(cancel, approved) }})
	c.Run("run-due").Exits(1, "stale")
	c.Run("run-due").Succeeds()
	expect(c, "cancelled", 0)
	c.Call(reminders, args{"state": "cancelled"}).Is("total", "2")
}

func TestBadReminders(t *testing.T) {
	c := harness.Empty(t)
	reminder := owing(c)
	c.Run("config", "set", "timezone", "America/New_York").Succeeds()
	for when, why := range map[string]string{
		"tomorrow": "YYYY-MM-DD", "2027-02-30 10:00": "YYYY-MM-DD", "2027-03-17 09:00": "has passed", "2028-03-19": "a year", "2028-03-12 02:30": "does not exist",
	} {
		c.Call(remind, reminder.With("send_at", when)).Fails("invalid_arguments", why)
	}
	reusable := c.Call("tilopay_create_payment_link", args{"amount": "5"}).Get("id")
	c.Call(remind, reminder.With("charge_id", reusable)).Fails("invalid_arguments", "reusable")
	unaddressed := reminder.With("charge_id", c.Call("tilopay_create_charge", args{"amount": "5", "client": "Luis Mora"}).Get("url"))
	c.Call(remind, unaddressed).Fails("invalid_arguments", "email")
	c.Call(save, args{"name": "luis mora", "email": "luis@example.com"}).Done()
	c.Call(remind, unaddressed).Is("approval", "token").Has("luis@example.com")
	c.Pay(reminder["charge_id"].(string), sandbox.Payer{})
	c.Call(remind, reminder).Fails("invalid_arguments", "has been paid")
}
