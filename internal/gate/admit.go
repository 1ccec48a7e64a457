package gate

import (
	"context"
	"math"
	"slices"
	"time"

	"tilopay-mcp/audit"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/state/settings"
	"tilopay-mcp/tools"
)

// Offered lists the tools that this process's flags leave in, whoever the operator is.
func (g *Gate) Offered() []*tools.Tool {
	return slices.DeleteFunc(g.Registry.Tools(), func(tool *tools.Tool) bool { return g.offers(tool) != nil })
}

// Visible lists the tools that an operator can call in this process, each with
// the parameters in force. It creates nothing and does not use the keyring.
func (g *Gate) Visible(ctx context.Context, name string) ([]*tools.Tool, error) {
	db, err := g.Installation.Database(ctx)
	if err != nil {
		return nil, err
	}
	// Before the first login everything is listed, so that the first call can say what to do.
	operator, commerce := operators.FirstOwner(), operators.Commerce{}
	if db != nil {
		found, err := active(ctx, db, name)
		switch {
		case err == nil:
			operator = found
			commerce, _ = operator.Choose(ctx, db, "") // With no commerce, the catalog's parameters stand.
		case fault.Is(err, fault.Internal):
			return nil, err
		case !fault.Is(err, fault.NotConfigured):
			return nil, nil
		}
	}
	var visible []*tools.Tool
	for _, tool := range g.Registry.Tools() {
		if g.permit(operator, tool) != nil {
			continue
		}
		if commerce.Name != "" {
			if tool, err = g.shaped(ctx, db, commerce.Name, tool); err != nil {
				return nil, err
			}
		}
		visible = append(visible, tool)
	}
	return visible, nil
}

// shaped returns the tool with the parameters that are in force for a commerce.
func (g *Gate) shaped(ctx context.Context, db database.Reader, commerce string, tool *tools.Tool) (*tools.Tool, error) {
	reshape := g.Registry.Handler(tool).Params
	if reshape == nil {
		return tool, nil
	}
	params, err := reshape(ctx, db, commerce)
	if params == nil {
		return tool, err
	}
	copied := *tool
	copied.Params = params
	return &copied, err
}

// active returns an operator who exists and is switched on.
func active(ctx context.Context, db database.Reader, name string) (operators.Operator, error) {
	operator, err := operators.Get(ctx, db, name)
	if fault.Is(err, fault.NotFound) {
		if all, err := operators.List(ctx, db); err == nil && len(all) == 0 {
			return operator, installation.ErrNotSetUp
		}
		return operator, fault.New(fault.Forbidden, "there is no operator %s. The owner can add one with `tilopay-mcp operators add`", lang.Quote(name))
	}
	if err == nil && !operator.Enabled {
		err = fault.New(fault.OperatorDisabled, "the operator %s is switched off. The owner can switch them on with `tilopay-mcp operators enable %[1]s`", name)
	}
	return operator, err
}

// permit decides whether an operator may call a tool in this process.
func (g *Gate) permit(operator operators.Operator, tool *tools.Tool) error {
	if err := g.offers(tool); err != nil {
		return err
	}
	return entitled(operator, tool)
}

// offers decides whether this process's flags leave a tool in.
func (g *Gate) offers(tool *tools.Tool) error {
	switch {
	case g.ReadOnly && tool.Access != tools.ReadOnly:
		return fault.New(fault.Forbidden, "this server was started with --read-only")
	case len(g.Toolsets) > 0 && !slices.Contains(g.Toolsets, tool.Toolset):
		return fault.New(fault.Forbidden, "this server was started without the toolset %s; add it to --toolsets", tool.Toolset)
	}
	return nil
}

// entitled decides whether an operator may call a tool at all.
func entitled(operator operators.Operator, tool *tools.Tool) error {
	administrative := tool.Source == tools.FromLocal && (tool.Toolset == "account" || tool.Toolset == "controls")
	switch {
	case slices.Contains(operator.Denied, tool.Name):
		return fault.New(fault.Forbidden, "the owner has denied this tool to the operator %s", operator.Name)
	case operator.Role == operators.Admin && !administrative:
		return fault.New(fault.Forbidden, "an admin manages operators and credentials, and can call no payment tool")
	}
	return operator.Require(tool.Scope)
}

// admit opens the installation and checks the operator, the rate limit, the tool and the commerce.
func (c *call) admit(ctx context.Context, limitRate bool) (err error) {
	if c.session, err = c.gate.Installation.Open(ctx); err != nil {
		return err
	}
	db := c.session.DB
	c.tool = c.gate.Registry.Tool(c.Tool)
	c.operator, err = active(ctx, db, c.Operator)
	if limitRate && !fault.Is(err, fault.Internal) {
		// Refused calls count too, or a switched-off operator could fill the audit log.
		if limited := c.limitRate(ctx); limited != nil {
			return limited
		}
	}
	if err != nil {
		return err
	}
	if c.tool == nil {
		return fault.New(fault.NotFound, "there is no tool %s", lang.Quote(lang.Clip(c.Tool, 80)))
	}
	if err := c.gate.permit(c.operator, c.tool); err != nil {
		return err
	}
	if c.commerce, err = c.operator.Choose(ctx, db, c.Commerce); err != nil {
		return err
	}
	if c.settings, err = settings.Load(ctx, db, c.commerce.Name); err != nil {
		return err
	}
	c.tool, err = c.gate.shaped(ctx, db, c.commerce.Name, c.tool)
	return err
}

func (c *call) limitRate(ctx context.Context) error {
	operator := c.operator
	if operator.Name == "" {
		operator = operators.New(c.Operator)
	}
	var wait time.Duration
	err := c.session.DB.Note(ctx, func(ctx context.Context, tx *database.Tx) (err error) {
		wait, err = operator.CountCall(ctx, tx, c.now())
		return err
	})
	if err != nil || wait == 0 {
		return err
	}
	c.gate.flooders.Store(operator.Name, true)
	c.logged = true // The whole flood becomes one entry.
	refusal := fault.New(fault.RateLimited, "the operator %s may make %d calls in a minute; wait, then try again", operator.Name, operator.Rate)
	refusal.RetryAfter = int(math.Ceil(wait.Seconds()))
	return refusal
}

func (g *Gate) logFlood(ctx context.Context, session *installation.Session, operator string) error {
	return session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		return appendFlood(ctx, tx, session, operator)
	})
}

// appendFlood logs the rate-limit refusals that the operator has had since their last entry.
func appendFlood(ctx context.Context, tx *database.Tx, session *installation.Session, operator string) error {
	count, err := operators.TakeRefusals(ctx, tx, operator)
	if count == 0 || err != nil {
		return err
	}
	return session.Log.Append(ctx, tx, session.Now(), audit.Entry{
		Event: audit.Call, Operator: plain(session, operator), Decision: refused, Reason: string(fault.RateLimited), Count: int64(count),
	})
}
