package gate

import (
	"context"
	"slices"

	"tilopay-mcp/audit"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

// Viewer decides what an operator sees of the gate's records, through a tool or in a terminal.
type Viewer struct {
	operators.Operator
	catalog *tools.Catalog
	// logged is their name as the audit log has it.
	logged string
}

// Viewer is for a command that only reads. It does not use the keyring.
func (g *Gate) Viewer(ctx context.Context, db database.Reader, name string) (Viewer, error) {
	operator, err := administrator(ctx, db, Change{Operator: name})
	return Viewer{operator, g.Registry.Catalog, name}, err
}

func (c *caller) viewer() Viewer {
	return Viewer{c.operator, c.gate.Registry.Catalog, c.plain(c.operator.Name)}
}

// Audience is the one rule for which of a commerce's operations they see. An owner sees all. Anyone else sees
// their own, and those of the tools that they may call: such a write can block or duplicate theirs, and its result
// shows nothing that the tool would not.
func (v Viewer) Audience() operations.Audience {
	if v.Role == operators.Owner {
		return operations.Audience{}
	}
	audience := operations.Audience{Operator: v.Name}
	for _, tool := range v.catalog.Tools() {
		if entitled(v.Operator, tool) == nil {
			audience.Tools = append(audience.Tools, tool.Name)
		}
	}
	return audience
}

// NarrowAudit limits a search of the log to what they may read: an owner
// everything, an admin their commerces' entries and their own, and an employee only their own.
func (v Viewer) NarrowAudit(filter audit.Filter) (audit.Filter, error) {
	switch v.Role {
	case operators.Owner:
	case operators.Admin:
		filter.Within = &audit.Reach{Operator: v.logged, Commerces: v.Commerces}
	default:
		if filter.Operator != "" && filter.Operator != v.Name {
			return filter, fault.New(fault.Forbidden, "an employee sees only their own entries; name no other operator")
		}
		filter.Operator = v.logged
	}
	return filter, nil
}

// Colleagues lists the operators: all but those who work only in other commerces.
func (v Viewer) Colleagues(ctx context.Context, db database.Reader) ([]operators.Operator, error) {
	all, err := operators.List(ctx, db)
	return slices.DeleteFunc(all, func(other operators.Operator) bool {
		unplaced := len(other.Commerces) == 0
		return other.Role != operators.Owner && !unplaced && !slices.ContainsFunc(other.Commerces, v.MayUse)
	}), err
}
