package gate

import (
	"context"
	"slices"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/redact"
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
	// Before the first login, and for a name that is no operator, everything is listed so that a call can say
	// what to do.
	if db == nil {
		return g.Offered(), nil
	}
	operator, err := active(ctx, db, name)
	switch {
	case fault.Is(err, fault.Internal):
		return nil, err
	case fault.Is(err, fault.OperatorDisabled):
		return nil, nil
	case err != nil:
		return g.Offered(), nil
	}
	forbidden := func(tool *tools.Tool) bool { return g.permit(operator, tool) != nil }
	visible := slices.DeleteFunc(g.Registry.Tools(), forbidden)
	// With no commerce, the catalog's parameters stand.
	if commerce, err := g.chooseCommerce(ctx, db, operator, ""); err == nil {
		visible, err = g.Registry.InForce(ctx, db, commerce.Name, visible...)
		if err != nil {
			return nil, err
		}
	}
	usable, err := operator.Usable(ctx, db)
	if len(usable) > 1 {
		for i, tool := range visible {
			visible[i] = tool.WithCommerce()
		}
	}
	return visible, err
}

// active returns an operator who exists and is switched on.
func active(ctx context.Context, db database.Reader, name string) (operators.Operator, error) {
	operator, err := operators.Get(ctx, db, name)
	if fault.Is(err, fault.NotFound) {
		return operator, unknownOperator(ctx, db, name)
	}
	if err == nil && !operator.Enabled {
		err = fault.New(fault.OperatorDisabled,
			"the operator %s is switched off. The owner can switch them on with `tilopay-mcp operators enable %[1]s`",
			name)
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
			"`tilopay-mcp operators list` shows the names, and the owner can add one", lang.Quote(redact.Cards(name)))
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
	named, err := namedCommerce(request, tool)
	if err != nil {
		return nil, err
	}
	commerce, err := g.chooseCommerce(ctx, db, operator, named)
	if err != nil {
		if named == "" {
			g.switched.Delete(operator.Name) // They have lost the commerce that they switched to, and are told so once.
		}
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
	tool = inForce[0].WithCommerce()
	progress := request.Progress
	if progress == nil {
		progress = func(int, int) {}
	}
	return &call{caller: admitted, tool: tool, trail: t, progress: progress, namesCommerce: named != ""}, nil
}
