package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"tilopay-mcp/audit"
	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/state/settings"
	"tilopay-mcp/tools"
)

// call is one request on its way through the gate.
type call struct {
	Request
	gate *Gate
	id   string
	// answerBy is when the caller stops waiting for a write. Zero means never.
	answerBy time.Time

	// Set by admit.
	session  *installation.Session
	tool     *tools.Tool
	operator operators.Operator
	commerce operators.Commerce
	settings settings.Settings

	args   tools.Arguments
	period tools.Period
	// digest stands for the commerce, the tool and the normalised arguments.
	digest string
	plan   func(context.Context, *tools.Env) (*tools.Plan, error)
	// preapproved work was approved when it was scheduled, or is being run by a person at the terminal.
	preapproved bool
	// approval is the one that the call's proof belongs to, if it brought one.
	approval confirm.Approval

	// entry gathers what the audit log will say, and logged is set once it has.
	entry  audit.Entry
	logged bool

	page     *page
	png      []byte
	question *Question
}

func (g *Gate) newCall(request Request) *call {
	if request.Progress == nil {
		request.Progress = func(int, int) {}
	}
	return &call{Request: request, gate: g, id: tools.NewID("rq_"), entry: audit.Entry{Event: audit.Call}}
}

func (c *call) now() time.Time { return c.gate.Installation.Now() }

// respond runs work, logs the call, and renders the outcome. No result leaves unless it was logged.
func (c *call) respond(ctx context.Context, work func(context.Context) (*jsontree.Node, error)) Response {
	started := time.Now()
	var body *jsontree.Node
	err := c.gate.safely(func() (err error) {
		body, err = work(ctx)
		return err
	})
	if err != nil && c.entry.Operation == "" && ctx.Err() != nil && !fault.Is(err, fault.NotConfigured) {
		err = interrupted(ctx, err)
	}
	if logErr := c.log(ctx, err); logErr != nil && c.entry.Operation == "" {
		err = fmt.Errorf("the call could not be recorded in the audit log, so it was refused: %w", logErr)
	}
	response := c.render(body, err)
	c.gate.Logger.Info("call", "request", c.id, "tool", c.entry.Tool, "decision", c.entry.Decision, "reason", c.entry.Reason, "took", time.Since(started))
	return response
}

func interrupted(ctx context.Context, cause error) error {
	switch code := fault.From(cause).Code; {
	case code != fault.Internal && code != fault.ProviderError:
		return cause
	case errors.Is(ctx.Err(), context.Canceled):
		return fault.New(fault.Cancelled, "the call was cancelled")
	}
	return fault.New(fault.ProviderError, "the work did not finish in time (%v). Try again, or ask for less", cause)
}

// safely turns a panic into an error. Its text could hold anything, so only the operator's log gets it.
func (g *Gate) safely(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			g.Logger.Error("panic", "cause", g.Installation.Secrets.Scrub(fmt.Sprint(cause)), "stack", string(debug.Stack()))
			err = errors.New("tilopay-mcp hit a bug; --verbose shows where")
		}
	}()
	return work()
}

func (c *call) run(ctx context.Context) (*jsontree.Node, error) {
	if err := c.admit(ctx, true); err != nil {
		return nil, err
	}
	if err := c.decode(); err != nil {
		return nil, err
	}
	handler := c.gate.Registry.Handler(c.tool)
	if handler.Plan != nil {
		c.plan = func(ctx context.Context, env *tools.Env) (*tools.Plan, error) {
			return handler.Plan(ctx, env, c.args.Own)
		}
		return c.write(ctx)
	}
	result, err := handler.Read(ctx, c.env(), c.args.Own)
	if err != nil {
		return nil, err
	}
	for _, param := range c.tool.Params {
		if id := c.args.Public.Get(param.Name).Scalar(); param.Type == tools.ID && id != "" {
			c.entry.Resource = c.resource(tools.Resource{Kind: param.Name, ID: id})
			break
		}
	}
	return c.body(ctx, result)
}

func (c *call) decode() (err error) {
	if c.args, err = c.tool.Decode(c.Arguments, c.settings); err != nil {
		return err
	}
	if c.tool.Period != "" {
		if c.period, err = c.args.Resolve(c.tool.Period, c.now(), c.settings.Zone); err != nil {
			return err
		}
	}
	period, err := json.Marshal(c.args.PeriodArgs)
	c.digest = c.session.Vault.Keys.Digest("arguments", c.commerce.Name, c.tool.Name, string(c.args.Public.Bytes()), string(period))
	return err
}
