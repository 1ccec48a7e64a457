package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Args are a tool's arguments.
type Args map[string]any

// With returns a copy with more arguments, given as name, value, name, value.
func (a Args) With(pairs ...any) Args {
	copied := Args{}
	maps.Copy(copied, a)
	for pair := range slices.Chunk(pairs, 2) {
		copied[pair[0].(string)] = pair[1]
	}
	return copied
}

// Client is the official SDK's client, connected to a server process of its own.
type Client struct {
	*mcp.ClientSession
	*World
	Process *exec.Cmd
	// Commerce, if set, is named in every call that names none.
	Commerce string
}

// Dial varies a Client.
type Dial struct {
	// Name is what the client calls itself.
	Name string
	// Protocol is the version to speak. The default is the newest.
	Protocol string
	Options  *mcp.ClientOptions
	// KillAt makes the server die at a gate.Point.
	KillAt string
}

// Connect starts a server with these flags.
func (w *World) Connect(flags ...string) *Client {
	w.T.Helper()
	return w.Dial(Dial{}, flags...)
}

// Gym connects the owner to the sandbox's business, and makes the test parallel.
func Gym(t *testing.T) *Client {
	t.Helper()
	t.Parallel()
	return New(t).Connect()
}

// Empty is Gym for an account with no history.
func Empty(t *testing.T) *Client {
	t.Helper()
	t.Parallel()
	return New(t, Options{Tilopay: sandbox.Options{Empty: true}}).Connect()
}

// Dial is Connect with options.
func (w *World) Dial(dial Dial, flags ...string) *Client {
	w.T.Helper()
	process := w.Command(append([]string{"serve", "--verbose"}, flags...)...)
	process.Env = append(process.Env, "KILL_AT="+dial.KillAt)
	process.Stderr = w
	client := mcp.NewClient(&mcp.Implementation{Name: cmp.Or(dial.Name, "test-client"), Version: "1"}, dial.Options)
	session, err := client.Connect(context.Background(),
		&mcp.CommandTransport{Command: process, TerminateDuration: time.Minute},
		&mcp.ClientSessionOptions{ProtocolVersion: dial.Protocol})
	w.Check(err)
	w.T.Cleanup(func() { _ = session.Close() }) // Some tests kill the server.
	return &Client{ClientSession: session, World: w, Process: process}
}

// Try calls a tool, and returns an error only if no result came.
func (c *Client) Try(ctx context.Context, tool string, args Args) (Result, error) {
	c.T.Helper()
	if c.Commerce != "" && args["commerce"] == nil {
		args = args.With("commerce", c.Commerce)
	}
	answer, err := c.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args.With()})
	if err != nil {
		return Result{}, err
	}
	text := answer.Content[0].(*mcp.TextContent).Text
	_, _ = c.Write([]byte(text + "\n"))
	var fromText any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&fromText)
	if err != nil || !reflect.DeepEqual(fromText, answer.StructuredContent) || len(text) > 40_000 {
		c.T.Errorf("%s: the text (%d bytes) must be JSON of at most 40 KB, and the same as the structured content",
			tool, len(text))
	}
	result := Parse(c.T, text)
	result.IsError = answer.IsError
	for _, content := range answer.Content {
		if image, ok := content.(*mcp.ImageContent); ok {
			result.Image = image.Data
		}
	}
	return result, nil
}

// Call calls a tool once.
func (c *Client) Call(tool string, args Args) Result {
	c.T.Helper()
	result, err := c.Try(context.Background(), tool, args)
	c.Check(err)
	return result
}

// Approve previews a call as the person would, and returns its arguments with the proof added.
// Where the clock can be moved, it waits out the limit of three codes.
func (c *Client) Approve(tool string, args Args) Args {
	c.T.Helper()
	return c.Prove(c.preview(tool, args).Is("requires_confirmation", "true"), args)
}

func (c *Client) preview(tool string, args Args) Result {
	c.T.Helper()
	preview := c.Call(tool, args)
	if preview.Get("error.code") == "too_many_codes" && c.clock.Load() != 0 {
		c.Advance(10 * time.Minute)
		preview = c.Call(tool, args)
	}
	return preview
}

// Prove adds to args the proof that a preview asks for.
func (c *Client) Prove(preview Result, args Args) Args {
	c.T.Helper()
	switch preview.Get("approval") {
	case "code":
		return args.With("confirmation_code", c.Code())
	case "token":
		return args.With("confirmation_token", preview.Get("confirmation_token"))
	case "fingerprint":
		return args.With("confirm", true, "fingerprint", preview.Get("fingerprint"))
	case "bank":
		return args.With("code", c.Code())
	}
	return args.With("confirm", true)
}

// Do calls a tool, and approves it if it asks.
func (c *Client) Do(tool string, args Args) Result {
	c.T.Helper()
	result := c.preview(tool, args)
	if result.Get("requires_confirmation") == "true" {
		return c.Call(tool, c.Prove(result, args))
	}
	return result
}

var codeLine = regexp.MustCompile(`(?m)^(?:Code|Confirmation code|Código de confirmación): (\d{6})\b`)

// Code is the latest code that reached the owner: by mail or, in the sandbox, through `codes`.
func (w *World) Code() string {
	w.T.Helper()
	var texts []string
	if w.Mail == nil {
		texts = append(texts, w.Run("codes").Succeeds().Stdout)
	} else {
		for _, email := range slices.Backward(w.Mail.Messages()) {
			texts = append(texts, email.Text)
		}
	}
	for _, text := range texts {
		if match := codeLine.FindStringSubmatch(text); match != nil {
			return match[1]
		}
	}
	w.T.Fatal("no code has reached the owner")
	return ""
}
