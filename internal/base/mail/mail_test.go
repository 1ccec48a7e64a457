package mail_test

import (
	"context"
	"net"
	"net/textproto"
	"regexp"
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

// transcribe plays a server that offers some ways to sign in, and returns all that one client said.
func transcribe(listener net.Listener, mechanisms string) string {
	conn, err := listener.Accept()
	if err != nil {
		return err.Error()
	}
	defer conn.Close()
	client := textproto.NewConn(conn)
	var said strings.Builder
	for reply := "220 ready"; client.PrintfLine("%s", reply) == nil; {
		line, err := client.ReadLine()
		said.WriteString(line + "\n")
		switch verb, _, _ := strings.Cut(line, " "); {
		case err != nil:
			return said.String()
		case verb == "EHLO":
			reply = "250-mail.example.com\r\n250 AUTH " + mechanisms
		case verb == "AUTH":
			reply = "235 welcome"
		case verb == "DATA":
			_ = client.PrintfLine("354 go on")
			message, _ := client.ReadDotBytes()
			said.Write(message)
			reply = "250 taken"
		case verb == "QUIT":
			reply = "221 bye"
		default:
			reply = "250 ok"
		}
	}
	return said.String()
}

func TestSendHidesTheComputersNameAndSignsInTheSurestWay(t *testing.T) {
	for offered, want := range map[string]string{
		"NTLM CRAM-MD5 LOGIN PLAIN": "PLAIN", "GSSAPI NTLM LOGIN": "LOGIN", "CRAM-MD5": "CRAM-MD5",
	} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		transcript := make(chan string, 1)
		go func() { transcript <- transcribe(listener, offered) }()
		server, err := mail.ParseURL("smtp://shop%40example.com:secret@"+listener.Addr().String(), "")
		if err != nil {
			t.Fatal(err)
		}
		if err := server.Send(t.Context(), mail.Message{To: "ana@example.com"}); err != nil {
			t.Fatal(err)
		}
		said := <-transcript
		for _, line := range []string{`EHLO \[127\.0\.0\.1\]$`, "AUTH " + want, `Message-ID: <\w+@example\.com>$`} {
			if !regexp.MustCompile("(?m)^" + line).MatchString(said) {
				t.Errorf("offered %s, the client never said %s:\n%s", offered, line, said)
			}
		}
	}
}
