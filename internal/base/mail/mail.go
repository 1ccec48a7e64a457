// Package mail sends email through the merchant's own SMTP server.
package mail

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	netmail "net/mail"
	"net/url"
	"strconv"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"

	"tilopay-mcp/internal/base/addr"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
)

// Message is one email.
type Message struct {
	To string `json:"to"`
	// FromName is shown beside the sender's address.
	FromName    string       `json:"from_name,omitempty"`
	Subject     string       `json:"subject"`
	Text        string       `json:"text"`
	HTML        string       `json:"html,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
}

// Attachment is a file sent with a message.
type Attachment struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// Sender delivers messages. An error's fault.Fate says whether the message may have gone out.
type Sender interface {
	Send(ctx context.Context, message Message) error
}

// Address checks that text is one bare email address, and returns it in lower case.
func Address(text string) (string, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	parsed, err := netmail.ParseAddress(text)
	if err != nil || parsed.Address != text || len(text) > 254 || lang.OneLine(text) != text ||
		!strings.Contains(text[strings.LastIndexByte(text, '@'):], ".") {
		return "", errors.New("must be one email address, such as ana@example.com")
	}
	return text, nil
}

// Server is an SMTP server with the account to use on it.
type Server struct {
	host, user, password, from string
	port                       int
	implicitTLS                bool
}

const timeout = 15 * time.Second

// ParseURL reads smtp:// or smtps://user:password@host:port. The sender's address is the
// query's from, or else the user if that is an address, or else fallbackFrom.
func ParseURL(text, fallbackFrom string) (*Server, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "smtp" && parsed.Scheme != "smtps" {
		// The parser's own message would quote the password.
		return nil, errors.New("must look like smtps://user:password@host:465 or smtp://user:password@host:587, " +
			"with symbols in the password percent-encoded")
	}
	server := &Server{host: parsed.Hostname(), user: parsed.User.Username(), port: 587,
		implicitTLS: parsed.Scheme == "smtps"}
	server.password, _ = parsed.User.Password()
	if port, err := strconv.Atoi(parsed.Port()); err == nil {
		server.port = port
	} else if server.implicitTLS {
		server.port = 465
	}
	userAddress, _ := Address(server.user)
	if server.from, err = Address(cmp.Or(parsed.Query().Get("from"), userAddress, fallbackFrom)); err != nil {
		return nil, errors.New("needs the sender's address: add ?from=you@example.com")
	}
	return server, nil
}

// Password is for the caller to keep out of its output.
func (s *Server) Password() string { return s.password }

// Check connects and signs in, and sends nothing.
func (s *Server) Check(ctx context.Context) error {
	client, err := s.dial(ctx)
	if err == nil {
		client.Close()
	}
	return err
}

func (s *Server) dial(ctx context.Context) (*gomail.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	client, err := gomail.NewClient(s.host, s.options()...)
	if err == nil {
		err = client.DialWithContext(ctx)
	}
	return client, err
}

// Send implements Sender. Once connected, the library heeds only its own timeouts, which add up to a minute.
func (s *Server) Send(ctx context.Context, message Message) error {
	outcome := make(chan error, 1)
	go func() { outcome <- s.send(ctx, message) }()
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
		return s.doubt(ctx.Err())
	}
}

func (s *Server) doubt(cause error) error {
	return fault.New(fault.DeliveryFailed, "the mail server %s did not say whether it took the message (%v)", s.host,
		cause)
}

func (s *Server) send(ctx context.Context, message Message) error {
	unsent := func(err error) error {
		return fault.New(fault.DeliveryFailed,
			"the mail server %s took no message (%v). Check it with `tilopay-mcp doctor`", s.host,
			err).With(fault.Unsent)
	}
	email, err := s.compose(message)
	if err != nil {
		return unsent(err)
	}
	client, err := s.dial(ctx)
	if err != nil {
		return unsent(err)
	}
	defer client.Close()
	if err := ctx.Err(); err != nil { // The caller has been answered already.
		return unsent(err)
	}
	err = client.Send(email)
	if err == nil || email.IsDelivered() {
		return nil
	}
	// Only silence after the end of the message leaves its fate open.
	failure, ok := errors.AsType[*gomail.SendError](err)
	if ok && (failure.Reason != gomail.ErrSMTPDataClose || failure.ErrorCode() >= 400) {
		return unsent(err)
	}
	return s.doubt(err)
}

func (s *Server) options() []gomail.Option {
	// The library would greet with the computer's name, which is private, and which servers refuse if it has an accent.
	options := []gomail.Option{gomail.WithTimeout(timeout), gomail.WithPort(s.port), gomail.WithHELO("[127.0.0.1]")}
	// It would also prefer NTLM and CRAM-MD5, which servers offer even where they cannot work, and it tries only one.
	mechanisms := []gomail.SMTPAuthType{
		gomail.SMTPAuthPlain, gomail.SMTPAuthLogin,
		gomail.SMTPAuthSCRAMSHA256, gomail.SMTPAuthSCRAMSHA1, gomail.SMTPAuthCramMD5, gomail.SMTPAuthNTLM,
	}
	switch {
	case s.implicitTLS:
		options = append(options, gomail.WithSSL())
	case addr.IsLoopback(s.host):
		options = append(options, gomail.WithTLSPolicy(gomail.NoTLS))
		mechanisms[0] = gomail.SMTPAuthPlainNoEnc
		mechanisms[1] = gomail.SMTPAuthLoginNoEnc
	default:
		options = append(options, gomail.WithTLSPolicy(gomail.TLSMandatory))
	}
	if s.user != "" {
		options = append(options, gomail.WithOpportunisticSMTPAuth(mechanisms...),
			gomail.WithUsername(s.user), gomail.WithPassword(s.password))
	}
	return options
}

func (s *Server) compose(message Message) (*gomail.Msg, error) {
	email := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	email.FromMailAddress(&netmail.Address{Name: lang.OneLine(message.FromName), Address: s.from})
	if err := email.To(message.To); err != nil {
		return nil, err
	}
	_, domain, _ := strings.Cut(s.from, "@")
	email.SetMessageIDWithValue(rand.Text() + "@" + domain) // Left alone, it ends in the computer's name.
	email.Subject(lang.OneLine(message.Subject))
	email.SetBodyString(gomail.TypeTextPlain, message.Text)
	if message.HTML != "" {
		email.AddAlternativeString(gomail.TypeTextHTML, message.HTML)
	}
	for _, file := range message.Attachments {
		email.AttachReadSeeker(file.Name, bytes.NewReader(file.Data))
	}
	return email, nil
}
