package gate

import (
	"context"
	"fmt"
	"time"

	"tilopay-mcp/audit"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/operators"
)

// BackupAction is the audit log's name for the making of a backup.
const BackupAction = "backup"

func (i inspector) MayCall(name string) bool { return i.CheckTool(name) == nil }

func (i inspector) CheckTool(name string) error {
	tool := i.gate.Registry.Tool(name)
	if tool == nil {
		return fmt.Errorf("the tool %s is not in the catalog", name)
	}
	if err := i.gate.permit(i.operator, tool); err != nil {
		return fault.New(fault.Forbidden, "it takes %s, and %v", name, err)
	}
	return nil
}

func (i inspector) LastBackup(ctx context.Context) (made time.Time, mayMake bool, _ error) {
	if i.operator.Role != operators.Owner {
		return made, false, nil
	}
	made, err := audit.LastTime(ctx, i.session.DB, audit.Filter{Tool: BackupAction, Decision: string(allowed)})
	return made, true, err
}
