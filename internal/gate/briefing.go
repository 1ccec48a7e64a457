package gate

import (
	"context"
	"time"

	"tilopay-mcp/audit"
	"tilopay-mcp/internal/state/operators"
)

// BackupAction is the audit log's name for the making of a backup.
const BackupAction = "backup"

func (i inspector) MayCall(name string) bool {
	tool := i.gate.Registry.Tool(name)
	return tool != nil && i.gate.permit(i.operator, tool) == nil
}

func (i inspector) LastBackup(ctx context.Context) (made time.Time, mayMake bool, _ error) {
	if i.operator.Role != operators.Owner {
		return made, false, nil
	}
	made, err := audit.LastTime(ctx, i.session.DB, audit.Filter{Tool: BackupAction, Decision: string(allowed)})
	return made, true, err
}
