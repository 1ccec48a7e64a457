package hosted

import (
	"context"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
)

// Reader opens sessions that can only read.
type Reader struct{ link *Link }

// Reader returns the link's reading side.
func (l *Link) Reader() Reader { return Reader{l} }

// Open starts a session, which the caller must close. Unconnected, it fails with not_configured.
func (r Reader) Open(ctx context.Context) (*Session, error) { return r.link.open(ctx) }

// Writer calls the tools that change something.
type Writer struct{ link *Link }

// Writer returns the link's writing side.
func (l *Link) Writer() Writer { return Writer{l} }

// Write calls one of our tools, once, provided that its pin is still the one that the write was planned with.
// The reply may only be a request for confirmation: see [Reply.AsksConfirmation].
func (w Writer) Write(ctx context.Context, tool string, planned Pin, args *jsontree.Node) (Reply, error) {
	s, err := w.link.open(ctx)
	if err != nil {
		return Reply{}, fault.From(err).With(fault.Unsent)
	}
	defer s.Close()
	pin, err := s.Pin(tool)
	if err == nil && pin.Version != planned.Version {
		err = fault.New(fault.Stale, "the commerce has just been connected again; call again")
	}
	var remote *jsontree.Node
	if err == nil {
		remote, err = pin.translate(args)
	}
	if err != nil {
		return Reply{}, fault.From(err).With(fault.Unsent)
	}
	return s.call(ctx, pin.Remote, remote, pin.secrets(args)...)
}
