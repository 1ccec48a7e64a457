// Package demo narrates the product's main job, as an agent does it over a real MCP session.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/sandbox"
)

// Stage is a sandbox, with the parts that people play in it.
type Stage struct {
	Out   io.Writer
	Serve func(ctx context.Context, in io.Reader, out io.Writer) error
	// Tilopay is where the customer pays.
	Tilopay *sandbox.Server
	// Code reads the code as the owner would, and Verify runs `audit verify`.
	Code   func() (string, error)
	Verify func() error
}

// Run plays the demo.
func Run(ctx context.Context, stage Stage) error {
	requests, requestWriter := io.Pipe()
	replies, replyWriter := io.Pipe()
	served := make(chan error, 1)
	go func() { served <- errors.Join(stage.Serve(ctx, requests, replyWriter), replyWriter.Close()) }()
	p := &play{Stage: stage, agent: client.NewClient(transport.NewIO(replies, requestWriter, nil))}
	p.err = p.agent.Start(ctx)
	if p.err == nil {
		_, p.err = p.agent.Initialize(ctx, mcp.InitializeRequest{
			Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "demo", Version: "1"}},
		})
	}
	p.script(ctx)
	return errors.Join(p.err, p.agent.Close(), <-served)
}

// play stops saying and doing things at its first error.
type play struct {
	Stage
	agent *client.Client
	err   error
}

func (p *play) script(ctx context.Context) {
	p.say("This is a pretend gym on a pretend Tilopay. No account, keyring or network is used.")

	p.scene(`1. The owner asks: "How were sales in the last 30 days?"`)
	sales := p.call(ctx, "tilopay_sales_summary", "period=last_30_days")
	for _, currency := range []string{"CRC", "USD"} {
		totals := sales.Get("currencies").Get(currency)
		p.say("   %s %s from %s sales; %s refunded.", currency, totals.Get("grossAmount").Scalar(),
			totals.Get("payments").Get("approved").Scalar(), totals.Get("refundedAmount").Scalar())
	}

	p.scene(`2. "Charge Ana 25,000 colones for the month."`)
	link := p.call(ctx, "tilopay_create_charge", "amount=25000", "currency=CRC", "client=Ana Mora",
		"description=Mensualidad").Get("url").Scalar()
	p.say("   The link is %s", link)
	var paid sandbox.Row
	p.do(func() (err error) {
		paid, err = p.Tilopay.Pay(link, sandbox.Payer{})
		return err
	})
	p.say("   Ana pays it. Tilopay files the order %s.", paid.Order)

	p.scene(`3. "She missed a week. Give her 5,000 back."`)
	refund := []string{"orderNumber=" + paid.Order, "action=refund", "amount=5000"}
	preview := p.call(ctx, "tilopay_modify_transaction", refund...)
	p.say("   Nothing has moved. The agent gets this preview, and the owner gets it with a code:\n   | %s",
		preview.Get("summary").Scalar())
	if details := preview.Get("details"); details != nil {
		for _, line := range details.Children {
			p.say("   | %s", line.Text)
		}
	}

	p.scene("4. The agent never sees the code. It tries a guess.")
	var code string
	p.do(func() (err error) {
		code, err = p.Code()
		return err
	})
	guess := "123456"
	if guess == code {
		guess = "654321"
	}
	refused := p.call(ctx, "tilopay_modify_transaction", append(refund, "confirmation_code="+guess)...)
	p.say("   Refused: %s.", p.expect(refused.Get("error").Get("code"), "confirmation_invalid"))

	p.scene("5. The owner reads the preview and hands the code over.")
	done := p.call(ctx, "tilopay_modify_transaction", append(refund, "confirmation_code="+code)...)
	p.say("   Status: %s. Read back from Tilopay: %s refunded, %s still refundable.",
		p.expect(done.Get("status"), "done"),
		done.Get("observed").Get("refunded").Scalar(), done.Get("observed").Get("refundable").Scalar())

	p.scene("6. The agent loses track and asks again. Tilopay would refund twice.")
	again := p.call(ctx, "tilopay_modify_transaction", append(refund, "idempotency_key=second-try")...)
	p.say("   Status: %s. Refund requests that reached Tilopay: %d.",
		p.expect(again.Get("status"), "duplicate"), p.Tilopay.Calls("processModification"))

	p.scene("7. tilopay-mcp audit verify")
	p.do(func() error {
		fmt.Fprint(p.Out, "   ")
		return p.Verify()
	})
	p.scene("Next: `tilopay-mcp setup` connects your AI client to the sandbox or to your own account.")
}

func (p *play) do(act func() error) {
	if p.err == nil {
		p.err = act()
	}
}

func (p *play) say(format string, args ...any) {
	p.do(func() error {
		_, err := fmt.Fprintf(p.Out, format+"\n", args...)
		return err
	})
}

func (p *play) scene(title string) { p.say("\n%s", title) }

// expect keeps the narration honest: a result that is not the one being told of ends the demo.
func (p *play) expect(got *jsontree.Node, want string) string {
	if got.Scalar() != want && p.err == nil {
		p.err = fmt.Errorf("the demo expected %s and got %q", want, got.Scalar())
	}
	return got.Scalar()
}

// call takes its arguments as key=value.
func (p *play) call(ctx context.Context, tool string, pairs ...string) (result *jsontree.Node) {
	p.say("   agent → %s %s", tool, strings.Join(pairs, " "))
	arguments := map[string]string{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		arguments[key] = value
	}
	p.do(func() error {
		answer, err := p.agent.CallTool(ctx,
			mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: arguments}})
		if err == nil {
			result, err = jsontree.Parse(answer.RawStructuredContent)
		}
		if failure := result.Get("error"); failure != nil && arguments["confirmation_code"] == "" {
			err = errors.New(failure.Get("message").Scalar())
		}
		return err
	})
	return result
}
