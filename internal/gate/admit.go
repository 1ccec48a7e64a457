package gate

import (
	"context"
	"slices"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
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
	// Before the first login, and for a name that is no operator, everything is listed so that a call can say what to do.
	operator := operators.FirstOwner()
	var commerce operators.Commerce
	if db != nil {
		found, err := active(ctx, db, name)
		switch {
		case err == nil:
			operator = found
			commerce, _ = operator.Choose(ctx, db, "") // With no commerce, the catalog's parameters stand.
		case fault.Is(err, fault.Internal):
			return nil, err
		case fault.Is(err, fault.OperatorDisabled):
			return nil, nil
		}
	}
	forbidden := func(tool *tools.Tool) bool { return g.permit(operator, tool) != nil }
	visible := slices.DeleteFunc(g.Registry.Tools(), forbidden)
	if commerce.Name == "" {
		return visible, nil
	}
	return g.Registry.InForce(ctx, db, commerce.Name, visible...)
}

// active returns an operator who exists and is switched on.
func active(ctx context.Context, db database.Reader, name string) (operators.Operator, error) {
	operator, err := operators.Get(ctx, db, name)
	if fault.Is(err, fault.NotFound) {
		return operator, unknownOperator(ctx, db, name)
	}
	if err == nil && !operator.Enabled {
		err = fault.New(fault.OperatorDisabled,
			"the operator %s is switched off. The owner can switch them on with `tilopay-mcp operators enable %[1]s`", name)
	}
	return operator, err
}

func unknownOperator(ctx context.Context, db database.Reader, name string) error {
	all, err := operators.List(ctx, db)
	switch {
	case err != nil:
		return err
	case len(all) == 0:
		return installation.ErrNotSetUp
	}
	return fault.New(fault.Forbidden,
		"there is no operator %s. Correct the name in the extension's settings or the client's --operator: "+
			"`tilopay-mcp operators list` shows the names, and the owner can add one", lang.Quote(name))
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
		return fault.New(fault.Forbidden,
			"this server was started without the toolset %s; add it to --toolsets", tool.Toolset)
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

// admit checks the operator, the tool and the commerce.
func (g *Gate) admit(ctx context.Context, request Request, t *trail) (*call, error) {
	db := t.session.DB
	operator, err := active(ctx, db, request.Operator)
	if err != nil {
		return nil, err
	}
	tool := g.Registry.Tool(request.Tool)
	if tool == nil {
		return nil, fault.New(fault.NotFound, "there is no tool %s", lang.Quote(lang.Clip(request.Tool, 80)))
	}
	if err := g.permit(operator, tool); err != nil {
		return nil, err
	}
	commerce, err := operator.Choose(ctx, db, request.Commerce)
	if err != nil {
		return nil, err
	}
	t.entry.Commerce = commerce.Name
	admitted, err := t.newCaller(ctx, operator, commerce)
	if err != nil {
		return nil, err
	}
	t.rules = admitted.settings
	inForce, err := g.Registry.InForce(ctx, db, commerce.Name, tool)
	if err != nil {
		return nil, err
	}
	progress := request.Progress
	if progress == nil {
		progress = func(int, int) {}
	}
	return &call{caller: admitted, tool: inForce[0], trail: t, progress: progress}, nil
}
