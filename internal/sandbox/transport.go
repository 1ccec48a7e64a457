package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/mail"
)

// Host can never resolve, so a request meant for the sandbox cannot reach the network.
const Host = "sandbox.invalid"

// MainAccount holds the business. Every other account starts empty.
const MainAccount = "default"

// World is the whole sandbox of one folder: an account for each commerce, and an outbox.
type World struct {
	Dir string
	Now clock.Clock

	accounts sync.Map
}

// URL is the API address of a commerce's account.
func URL(account string) string { return "https://" + Host + "/" + account + "/api/v1" }

// Account returns a commerce's Tilopay.
func (w *World) Account(name string) *Server {
	server, known := w.accounts.Load(name)
	if !known {
		file := filepath.Join(w.Dir, "tilopay-"+filepath.Base(name)+".json")
		server, _ = w.accounts.LoadOrStore(name, New(Options{Now: w.Now, File: file, Empty: name != MainAccount}))
	}
	return server.(*Server)
}

// RoundTrip implements http.RoundTripper, for the first path segment's account.
func (w *World) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Host != Host {
		return nil, fmt.Errorf("the sandbox reaches no host but its own, and not %s", r.URL.Host)
	}
	account, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	return w.Account(account).RoundTrip(r)
}

// RoundTrip implements http.RoundTripper, with no socket in between.
func (s *Server) RoundTrip(r *http.Request) (response *http.Response, err error) {
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	defer func() {
		if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // A panic value, not a chain.
			response = nil
			err = io.ErrUnexpectedEOF
		} else if cause != nil {
			panic(cause)
		}
	}()
	served := r.Clone(r.Context())
	if served.Body == nil {
		served.Body = http.NoBody
	}
	recorder := httptest.NewRecorder()
	s.ServeHTTP(recorder, served)
	return recorder.Result(), nil
}

// Send implements mail.Sender: the message becomes a text file in the folder's outbox.
func (w *World) Send(_ context.Context, message mail.Message) error {
	outbox := filepath.Join(w.Dir, "outbox")
	if err := os.MkdirAll(outbox, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(outbox, w.Now().UTC().Format("20060102-150405")+"-*.txt")
	if err != nil {
		return err
	}
	defer file.Close()
	text := bytes.NewBufferString("To: " + message.To + "\nSubject: " + message.Subject + "\n\n" + message.Text + "\n")
	for _, attachment := range message.Attachments {
		fmt.Fprintf(text, "\nAttached: %s (%d bytes)\n", attachment.Name, len(attachment.Data))
	}
	_, err = text.WriteTo(file)
	return err
}
