package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"golang.org/x/term"
)

// ErrNoAnswer means that the person left a question with Ctrl-C, or closed the terminal.
var ErrNoAnswer = errors.New("stopped before an answer was given")

// Ask reads one line from the person at the terminal. A hidden answer is not echoed.
// Editing writes escape sequences, which a Windows console obeys because go-pretty turns them on as it loads.
func (c Console) Ask(ctx context.Context, question string, hidden bool) (string, error) {
	fd := int(c.In.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return "", fmt.Errorf("this needs a terminal: %w", err)
	}
	defer term.Restore(fd, before) //nolint:errcheck // Nothing more can be done for a terminal that has gone.
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{byteAtATime{c.In}, c.Err}, question)
	_ = terminal.SetSize(c.Width(), 0) // It only affects where long answers wrap.
	answers := make(chan string, 1)
	go func() {
		defer close(answers)
		read := terminal.ReadLine
		if hidden {
			read = func() (string, error) { return terminal.ReadPassword(question) }
		}
		if line, err := read(); err == nil || errors.Is(err, term.ErrPasteIndicator) {
			answers <- strings.TrimSpace(line)
		}
	}()
	select {
	case answer, given := <-answers:
		if given {
			return answer, nil
		}
	case <-ctx.Done():
	}
	return "", ErrNoAnswer
}

// byteAtATime keeps one question from swallowing the pasted answer to the next.
type byteAtATime struct{ io.Reader }

// afterReturn outlasts a question, as the process's one keyboard does.
var afterReturn atomic.Bool

// Read drops the line feed of a pasted CR LF, which would give the next question its usual answer.
func (b byteAtATime) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p[:1])
	if n == 1 && afterReturn.Swap(p[0] == '\r') && p[0] == '\n' {
		return b.Read(p)
	}
	return n, err
}

// Agree asks a question whose answer is no unless the person says yes, in either language.
func (c Console) Agree(ctx context.Context, question string) (bool, error) {
	answer, err := c.Ask(ctx, question, false)
	switch strings.ToLower(answer) {
	case "y", "yes", "s", "si", "sí":
		return true, nil
	}
	return false, err
}
