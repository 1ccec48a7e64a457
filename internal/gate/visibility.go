package gate

import (
	"slices"

	"tilopay-mcp/audit"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/state/operators"
)

// audience is the one rule for which of a commerce's operations the caller sees. An owner sees all. Anyone else sees
// their own, and those of the tools that they may call: such a write can block or duplicate theirs, and its result
// shows nothing that the tool would not.
func (c *caller) audience() operations.Audience {
	if c.operator.Role == operators.Owner {
		return operations.Audience{}
	}
	audience := operations.Audience{Operator: c.operator.Name}
	for _, tool := range c.gate.Registry.Tools() {
		if entitled(c.operator, tool) == nil {
			audience.Tools = append(audience.Tools, tool.Name)
		}
	}
	return audience
}

// narrowAudit limits a search of the log to what the caller may read: an owner
// everything, an admin their commerces' entries and their own, and an employee only their own.
func (c *caller) narrowAudit(filter audit.Filter) (audit.Filter, error) {
	me := c.plain(c.operator.Name)
	switch c.operator.Role {
	case operators.Owner:
	case operators.Admin:
		filter.Within = &audit.Reach{Operator: me, Commerces: c.operator.Commerces}
	default:
		if filter.Operator != "" && filter.Operator != c.operator.Name {
			return filter, fault.New(fault.Forbidden, "an employee sees only their own entries; leave operator out")
		}
		filter.Operator = me
	}
	return filter, nil
}

// knows reports whether the caller may see another operator: anyone but those who work only in other commerces.
func (c *caller) knows(other operators.Operator) bool {
	unplaced := len(other.Commerces) == 0
	return other.Role == operators.Owner || unplaced || slices.ContainsFunc(other.Commerces, c.operator.MayUse)
}
