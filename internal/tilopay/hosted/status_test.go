package hosted

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/redact"
)

// A call that breaks half way must not borrow the "refused" of another call on the same session.
func TestEachCallHasItsOwnStatus(t *testing.T) {
	arrived, proceed := make(chan struct{}), make(chan struct{})
	remote := server.NewStreamableHTTPServer(server.NewMCPServer("remote", "1", server.WithToolCapabilities(false)))
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		switch {
		case bytes.Contains(body, []byte(`"broken"`)):
			close(arrived)
			<-proceed
			w.WriteHeader(http.StatusInternalServerError)
		case bytes.Contains(body, []byte(`"forbidden"`)):
			w.WriteHeader(http.StatusForbidden)
		default:
			remote.ServeHTTP(w, r)
		}
	}))
	defer listener.Close()
	link := &Link{Secrets: new(redact.Secrets), Now: time.Now}
	session, err := link.handshake(t.Context(), Grant{URL: listener.URL}, mcp.LATEST_LEGACY_PROTOCOL_VERSION)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	broken := make(chan error)
	go func() {
		_, err := session.call(t.Context(), "broken", Object())
		broken <- err
	}()
	<-arrived
	_, forbidden := session.call(t.Context(), "forbidden", Object())
	close(proceed)
	if fault.From(forbidden).Fate != fault.Refused {
		t.Errorf("the 403 is not a refusal: %v", forbidden)
	}
	if err := <-broken; fault.From(err).Fate != fault.InDoubt {
		t.Errorf("the 500 is not in doubt: %v", err)
	}
}
