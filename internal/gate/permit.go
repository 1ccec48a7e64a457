package gate

import (
	"errors"
	"fmt"
	"slices"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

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
	included := slices.IndexFunc(tool.Includes, operator.Denies)
	switch {
	case included >= 0:
		return fault.New(fault.Forbidden, "this holds what %s shows, which the owner has denied to the operator %s",
			tool.Includes[included], operator.Name)
	case tool.DeniedTo(operator):
		return fault.New(fault.Forbidden, "the owner has denied this tool to the operator %s", operator.Name)
	case operator.Role == operators.Admin && !tool.Administrative:
		return fault.New(fault.Forbidden, "an admin manages operators and credentials, and can call no payment tool")
	}
	return operator.Require(tool.Scopes()...)
}

// permitPlan decides whether an operator may do what a plan does, whichever tool made it.
func (g *Gate) permitPlan(operator operators.Operator, plan *tools.Plan) error {
	for _, needs := range plan.AllNeeds() {
		if err := operator.Require(needs.Scope); err != nil {
			return err
		}
		if needs.As == "" {
			continue
		}
		tool := g.Registry.Tool(needs.As)
		switch {
		case tool == nil:
			return fmt.Errorf("an effect names the tool %s, which is not in the catalog", needs.As)
		case tool.DeniedTo(operator):
			return fault.New(fault.Forbidden,
				"this would do the work of %s, which the owner has denied to the operator %s", tool.Name, operator.Name)
		case needs.Incidental:
			continue
		}
		if err := g.offers(tool); err != nil {
			return fault.New(fault.Forbidden, "this would do the work of %s, and %v", tool.Name, err)
		}
	}
	return nil
}

// permitEndpoint decides whether an operator may read an endpoint's raw answer. That holds all that any tool shows
// of it, so none of those tools may be denied, and the operator must be able to call one of them here.
func (g *Gate) permitEndpoint(operator operators.Operator, endpoint string) error {
	readers := g.Registry.Readers(endpoint)
	if len(readers) == 0 {
		return errors.New("no tool in the catalog shows " + endpoint)
	}
	for _, tool := range readers {
		if tool.DeniedTo(operator) {
			return fault.New(fault.Forbidden, "%s holds what %s shows, which the owner has denied to the operator %s",
				endpoint, tool.Name, operator.Name)
		}
	}
	if slices.ContainsFunc(readers, func(tool *tools.Tool) bool { return g.permit(operator, tool) == nil }) {
		return nil
	}
	return fault.New(fault.Forbidden, "%s holds what %s shows, and %v",
		endpoint, readers[0].Name, g.permit(operator, readers[0]))
}
