package confirm

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/mail"
)

// DestinationsEntry is the vault entry that holds the Destinations.
const DestinationsEntry = "destinations"

// Destinations say where codes go. They live in the keyring, so that editing a file cannot redirect a code.
type Destinations struct {
	OwnerEmail string `json:"owner_email,omitempty"`
	SMTPURL    string `json:"smtp_url,omitempty"`
	// Codes is where the owner's own codes go. Left empty, they go by email if there is a mail server.
	Codes      Route  `json:"codes,omitempty"`
	OwnerPhone string `json:"owner_phone,omitempty"`
	Twilio
}

// Route is the owner's choice of where their own codes go.
type Route string

// The routes.
const (
	OnScreen Route = "screen"
	ByEmail  Route = "email"
)

// MailsEveryCode reports whether no code may be shown on this machine.
func (d Destinations) MailsEveryCode() bool { return d.SMTPURL != "" && d.Codes != OnScreen }

var e164 = regexp.MustCompile(`^\+[1-9]\d{6,14}$`)

// Check refuses destinations that are malformed or half given.
func (d Destinations) Check() error {
	if _, err := mail.Address(d.OwnerEmail); err != nil && (d.OwnerEmail != "" || d.SMTPURL != "") {
		return fmt.Errorf("owner_email %w", err)
	}
	if _, err := d.MailServer(); err != nil {
		return err
	}
	if d.Codes != "" && d.Codes != OnScreen && d.Codes != ByEmail {
		return errors.New(`codes must be "screen" or "email"`)
	}
	if d.Codes == ByEmail && d.SMTPURL == "" {
		return errors.New("codes by email need owner_email and smtp_url too")
	}
	if d.OwnerPhone == "" {
		return nil
	}
	if !e164.MatchString(d.OwnerPhone) {
		return errors.New("owner_phone must be in international form, such as +50688887777")
	}
	return d.check()
}

// MailServer returns the mail server, or nil if none is set.
func (d Destinations) MailServer() (*mail.Server, error) {
	if d.SMTPURL == "" {
		return nil, nil
	}
	server, err := mail.ParseURL(d.SMTPURL, d.OwnerEmail)
	if err != nil {
		return nil, fmt.Errorf("smtp_url %w", err)
	}
	return server, nil
}

// Secrets lists what must stay out of all output.
func (d Destinations) Secrets() []string {
	secrets := []string{d.SMTPURL, d.Token}
	if server, _ := d.MailServer(); server != nil {
		secrets = append(secrets, server.Password())
	}
	return secrets
}

// Dialog shows a message on this machine's desktop, without waiting for it to be closed.
type Dialog func(title, body string) error

// Courier takes codes to the owner.
type Courier struct {
	Destinations
	// Dialog is nil where there is no desktop.
	Dialog Dialog
}

// Channel picks the way to the owner. A code stays on this machine
// only when the owner is the one sitting at it, and has not asked for mail.
func (c Courier) Channel(ownerIsCalling bool) (Channel, error) {
	switch {
	case c.MailsEveryCode(), c.SMTPURL != "" && !ownerIsCalling:
		return Email, nil
	case !ownerIsCalling:
		return "", fault.New(fault.NotConfigured, "this needs the owner's code, and no mail server is set to send it. "+
			"The owner can add one with `tilopay-mcp setup`")
	case c.Dialog != nil:
		return Desktop, nil
	}
	return Terminal, nil
}

// Deliver sends a notice and returns the channel that it took: a desktop that
// cannot show it leaves it for the terminal.
func (c Courier) Deliver(ctx context.Context, channel Channel, notice Notice) (Channel, error) {
	switch channel {
	case Email:
		server, err := c.MailServer()
		if err != nil {
			return channel, err
		}
		return channel, server.Send(ctx, mail.Message{
			To:       c.OwnerEmail,
			FromName: "tilopay-mcp",
			Subject:  notice.Subject(),
			Text:     notice.Body(),
		})
	case Desktop:
		if c.Dialog("tilopay-mcp", fitDialog(notice.Body())) == nil {
			return Desktop, nil
		}
	}
	return Terminal, nil
}
