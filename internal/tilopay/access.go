package tilopay

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"tilopay-mcp/internal/base/fault"
)

const (
	readTimeout = 20 * time.Second
	readTries   = 3
	retryPause  = 100 * time.Millisecond
)

// Parallel is how many reads a caller with many to make usually has in flight.
const Parallel = 6

// Source returns the client to use. It runs at each request, so that a call
// that never reaches Tilopay never needs credentials.
type Source func(context.Context) (*Client, error)

// Reader calls read endpoints.
type Reader struct {
	source Source
	// Zone is the one that Tilopay's timestamps are taken to be in.
	Zone *time.Location
}

// NewReader returns a reader of source's commerce.
func NewReader(source Source, zone *time.Location) *Reader { return &Reader{source, zone} }

// Read calls a read endpoint. The request is any value that encodes as a JSON
// object; the key is added to it. Tilopay also reports errors under HTTP 200,
// so the caller still has to apply the endpoint's own test to the reply.
func (r *Reader) Read(ctx context.Context, endpoint Endpoint, request any) (reply Reply, err error) {
	err = r.stream(ctx, endpoint, request, func(client *Client, response *http.Response) error {
		reply, err = client.decode(endpoint.Name(), response)
		return err
	})
	return reply, err
}

// stream hands each attempt's response to consume, until one is read or the failure is one that will last.
func (r *Reader) stream(ctx context.Context, endpoint Endpoint, request any, consume func(*Client, *http.Response) error) error {
	if endpoint.IsWrite() {
		return fmt.Errorf("%s is not a read endpoint", endpoint.Name())
	}
	client, err := r.source(ctx)
	if err != nil {
		return err
	}
	attempt := func() (status int, err error) {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		response, err := client.send(ctx, endpoint, request)
		if err != nil {
			return 0, err
		}
		defer response.Body.Close()
		return response.StatusCode, consume(client, response)
	}
	for try := 1; ; try++ {
		status, err := attempt()
		if err == nil || try == readTries || !mayPass(status, fault.From(err)) {
			return err
		}
		select {
		case <-time.After(time.Duration(try*try) * retryPause):
		case <-ctx.Done():
			return err
		}
	}
}

func mayPass(status int, err *fault.Error) bool {
	return status == http.StatusUnauthorized || status == http.StatusTooManyRequests ||
		err.Code == fault.ProviderError && err.Fate != fault.Refused
}

// Writer calls write endpoints.
type Writer struct{ source Source }

// NewWriter returns a writer for source's commerce.
func NewWriter(source Source) *Writer { return &Writer{source} }

// Write sends a request once. As with Read, a reply is not yet a success.
func (w *Writer) Write(ctx context.Context, endpoint Endpoint, request any) (Reply, error) {
	client, err := w.source(ctx)
	if err != nil {
		return Reply{}, fault.From(err).With(fault.Unsent)
	}
	response, err := client.send(ctx, endpoint, request)
	if err != nil {
		return Reply{}, err
	}
	return client.decode(endpoint.Name(), response)
}
