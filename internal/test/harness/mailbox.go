package harness

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// Mailbox is an SMTP server on loopback that wants a password.
type Mailbox struct {
	URL string

	mu       sync.Mutex
	messages []Email
	onData   func(Email) error
}

// Email is a message as it arrived.
type Email struct {
	To                  []string
	Subject, Text, HTML string
}

func newMailbox(t testing.TB) *Mailbox {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	box := &Mailbox{URL: "smtp://shop%40example.com:" + SMTPPassword + "@" + listener.Addr().String()}
	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) {
		return &mailSession{box: box, conn: conn}, nil
	}))
	server.AllowInsecureAuth = true
	go server.Serve(listener) //nolint:errcheck // It ends with Close.
	t.Cleanup(func() { _ = server.Close() })
	return box
}

// Messages lists what has been accepted.
func (m *Mailbox) Messages() []Email {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.messages)
}

// ErrDropAfterData, returned from OnData, keeps the message and hangs up without saying so.
var ErrDropAfterData = errors.New("drop")

// OnData lets decide refuse each message with an error. Nil accepts all again.
func (m *Mailbox) OnData(decide func(Email) error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.onData = decide
}

type mailSession struct {
	box      *Mailbox
	conn     *smtp.Conn
	signedIn bool
	to       []string
}

func (s *mailSession) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *mailSession) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, password string) error {
		s.signedIn = password == SMTPPassword
		if !s.signedIn {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *mailSession) Mail(string, *smtp.MailOptions) error {
	if !s.signedIn {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *mailSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.to = append(s.to, to)
	return nil
}

func (s *mailSession) Reset()        { s.to = nil }
func (s *mailSession) Logout() error { return nil }

func (s *mailSession) Data(r io.Reader) error {
	raw, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	message, err := mail.ReadMessage(bytes.NewReader(raw))
	if err != nil {
		return err
	}
	email := Email{To: s.to}
	// A bad subject shows as empty.
	email.Subject, _ = new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	body := message.Body
	if message.Header.Get("Content-Transfer-Encoding") == "quoted-printable" {
		body = quotedprintable.NewReader(body)
	}
	email.read(message.Header.Get("Content-Type"), body)
	s.box.mu.Lock()
	defer s.box.mu.Unlock()
	if s.box.onData != nil {
		err = s.box.onData(email)
	}
	if errors.Is(err, ErrDropAfterData) {
		err = s.conn.Conn().Close()
	}
	if err == nil {
		s.box.messages = append(s.box.messages, email)
	}
	return err
}

func (e *Email) read(contentType string, body io.Reader) {
	kind, params, _ := mime.ParseMediaType(contentType) // An unknown part is skipped.
	if strings.HasPrefix(kind, "multipart/") {
		parts := multipart.NewReader(body, params["boundary"])
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			if part.FileName() == "" {
				e.read(part.Header.Get("Content-Type"), part)
			}
		}
		return
	}
	data, _ := io.ReadAll(body)
	switch text := strings.ReplaceAll(string(data), "\r\n", "\n"); kind {
	case "text/plain":
		e.Text = text
	case "text/html":
		e.HTML = text
	}
}
