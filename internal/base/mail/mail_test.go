package mail_test

import (
	"context"
	"net"
	"strings"
	"testing"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/mail"
)

func TestSendStopsWaitingWithItsCaller(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		if conn, err := silent.Accept(); err == nil {
			defer conn.Close()
			_, _ = conn.Write([]byte("220 ready\r\n"))
			_, _ = conn.Read(make([]byte, 1)) // The greeting, which gets no answer.
			cancel()
			<-t.Context().Done()
		}
	}()
	server, err := mail.ParseURL("smtp://"+silent.Addr().String(), "shop@example.com")
	if err != nil {
		t.Fatal(err)
	}
	err = server.Send(ctx, mail.Message{To: "ana@example.com"})
	if err == nil || !strings.Contains(err.Error(), "canceled") || fault.From(err).Fate != fault.InDoubt {
		t.Errorf("got %v, want a doubt caused by the cancellation", err)
	}
}
