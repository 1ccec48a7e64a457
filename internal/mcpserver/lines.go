package mcpserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

// MaxLine is the longest request.
const MaxLine = 1 << 20

// lineReader passes on lines up to MaxLine. It answers a longer one itself and
// skips the rest of it, which the library would hold in memory whole.
type lineReader struct {
	in       *bufio.Reader
	out      io.Writer
	inFlight *inFlight
	forms    *openForms
	// ended is called when the input ends, before the wait for the last answers.
	ended func()

	line    []byte
	pending []byte
	err     error
}

func (r *lineReader) Read(p []byte) (int, error) {
	for len(r.pending) == 0 && r.err == nil {
		r.err = r.next()
	}
	if len(r.pending) == 0 {
		r.ended()
		r.inFlight.await()
		return 0, r.err
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}

// byteOrderMark starts what PowerShell pipes into a program.
const byteOrderMark = "\uFEFF"

func (r *lineReader) next() error {
	tail, err := r.readLine()
	message := bytes.TrimSpace(bytes.TrimPrefix(r.line, []byte(byteOrderMark)))
	switch {
	case len(bytes.TrimRight(r.line, "\r\n")) > MaxLine:
		const refusal = `{"jsonrpc":"2.0","id":%s,"error":{"code":-32600,` +
			`"message":"The request is over the limit of 1 MiB, and nothing was done. Send less at a time."}}`
		_, writeErr := fmt.Fprintf(r.out, refusal+"\n", requestID(message, tail))
		if err != nil {
			return err
		}
		return writeErr
	case len(message) > 0:
		r.route(message)
	}
	return err
}

// envelope is what a message says of itself.
type envelope struct {
	ID            mcp.RequestId
	Method        mcp.MCPMethod
	Result, Error json.RawMessage
}

// route gives a response to the form that waits for it, and anything else to the library.
func (r *lineReader) route(line []byte) {
	var message envelope
	if json.Unmarshal(line, &message) == nil { // The library explains a line that is not JSON.
		if message.Result != nil || message.Error != nil {
			r.forms.deliver(message.ID, message.Result)
			return
		}
		r.inFlight.read(message)
	}
	r.pending = append(line, '\n')
}

// readLine keeps the start of a line in r.line, and returns its end.
func (r *lineReader) readLine() (tail []byte, err error) {
	r.line = r.line[:0]
	for {
		part, err := r.in.ReadSlice('\n')
		if len(r.line) <= MaxLine+len("\r\n") {
			r.line = append(r.line, part...)
		}
		tail = append(tail[max(0, len(tail)-tailSize):], part[max(0, len(part)-tailSize):]...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return tail, err
		}
	}
}

// tailSize is enough of a line's end to hold an id.
const tailSize = 256

// requestID finds the id of an overlong request, so that its client need not
// wait for a timeout. Some clients write it before the arguments, and some last.
func requestID(head, tail []byte) jsontext.Value {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(head))
	_, err := decoder.ReadToken()
	for err == nil {
		var name jsontext.Value
		name, err = decoder.ReadValue()
		if string(name) == `"id"` {
			return idValue(decoder)
		} else if err == nil {
			err = decoder.SkipValue()
		}
	}
	if at := bytes.LastIndex(tail, []byte(`"id":`)); at >= 0 && bytes.Count(tail[at:], []byte("}")) == 1 {
		return idValue(jsontext.NewDecoder(bytes.NewBuffer(tail[at+len(`"id":`):])))
	}
	return jsontext.Value("null")
}

func idValue(decoder *jsontext.Decoder) jsontext.Value {
	id, err := decoder.ReadValue()
	if err != nil || len(id) > tailSize || id.Kind() != '"' && id.Kind() != '0' {
		return jsontext.Value("null")
	}
	return id
}

// errWithdrawn ends a call that the client cancelled. MCP wants no answer to one,
// and the library always writes one, so lineWriter drops this.
var errWithdrawn = errors.New("tilopay-mcp: withdrawn")

// lineWriter keeps our own replies from landing inside one of the library's, each of which is one Write.
type lineWriter struct {
	mu       sync.Mutex
	w        io.Writer
	inFlight *inFlight
}

func (l *lineWriter) Write(line []byte) (int, error) {
	// Before the write, since the client may reuse the id as soon as it has the answer.
	l.inFlight.written(line)
	if bytes.HasSuffix(line, []byte(`"message":"`+errWithdrawn.Error()+`"}}`+"\n")) {
		return len(line), nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(line)
}
