package tilopay

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"tilopay-mcp/internal/base/fault"
)

// lookTimeout bounds a brief read, from when it leaves.
const lookTimeout = 5 * time.Second

type brieflyKey struct{}

// Briefly marks the reads under ctx as looks at a write, whose outcome a slow Tilopay must not hold up.
// They wait for their turn as usual, but only seconds for an answer, and do not try again in an outage.
func Briefly(ctx context.Context) context.Context { return context.WithValue(ctx, brieflyKey{}, true) }

func isBrief(ctx context.Context) bool { return ctx.Value(brieflyKey{}) != nil }

// SharedReads lets many looks use one answer: a read that is repeated under its context is made once.
type SharedReads struct {
	answers sync.Map // By path and body.
	// asked counts the reads, and made those of them that were requests.
	asked, made atomic.Int64
}

type sharedKey struct{}

// ShareReads starts a set of shared reads, all of which must be for one commerce.
func ShareReads(ctx context.Context) (context.Context, *SharedReads) {
	shared := new(SharedReads)
	return context.WithValue(ctx, sharedKey{}, shared), shared
}

// Count returns how many reads have been asked for since the last count, and how many of them were made.
func (s *SharedReads) Count() (asked, made int) { return int(s.asked.Swap(0)), int(s.made.Swap(0)) }

// sharedAnswer is the body of a successful response. Whoever holds turn may fetch it.
type sharedAnswer struct {
	turn chan struct{}
	body []byte
}

// sendShared is send, unless ctx's SharedReads has the answer already.
func (c *Client) sendShared(
	ctx context.Context, endpoint Endpoint, request any, consume func(*http.Response) error,
) error {
	shared, sharing := ctx.Value(sharedKey{}).(*SharedReads)
	if !sharing {
		return c.send(ctx, endpoint, request, consume)
	}
	path, body, err := c.encode(endpoint, request)
	if err != nil {
		return fault.From(err).With(fault.Unsent)
	}
	entry, _ := shared.answers.LoadOrStore(path+" "+string(body), &sharedAnswer{turn: make(chan struct{}, 1)})
	answer := entry.(*sharedAnswer)
	answer.turn <- struct{}{}
	defer func() { <-answer.turn }()

	shared.asked.Add(1)
	if answer.body != nil {
		return consume(&http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(answer.body))})
	}
	shared.made.Add(1)
	return c.send(ctx, endpoint, request, func(response *http.Response) error {
		var kept bytes.Buffer
		response.Body = io.NopCloser(io.TeeReader(response.Body, &kept))
		err := consume(response)
		if err == nil && response.StatusCode == http.StatusOK {
			answer.body = kept.Bytes()
		}
		return err
	})
}
