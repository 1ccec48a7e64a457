package controls

import (
	"context"

	"tilopay-mcp/audit"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

type operationList struct {
	Operations tools.List[operations.Summary] `json:"operations"`
}

func listOperations(_ context.Context, env *tools.Env, args listOperationsArgs) (operationList, error) {
	filter := operations.Filter{Commerce: env.Commerce, OnlyUnknown: args.OnlyUnknown}
	if env.Operator.Role != operators.Owner {
		filter.Operator = env.Operator.Name
	}
	return operationList{tools.Fetched(func(ctx context.Context, offset, limit int) ([]operations.Summary, int, error) {
		return operations.List(ctx, env.DB, filter, offset, limit)
	})}, nil
}

func getOperation(ctx context.Context, env *tools.Env, args getOperationArgs) (*jsontree.Node, error) {
	return env.Gate.Operation(ctx, args.OperationID)
}

type entryList struct {
	Entries tools.List[audit.Numbered] `json:"entries"`
}

func auditSearch(_ context.Context, env *tools.Env, args auditSearchArgs) (entryList, error) {
	filter := audit.Filter{Span: env.Period.Span, Operator: args.Operator, Tool: args.ToolName, Decision: args.Decision, Operation: args.OperationID}
	if env.Operator.Role == operators.Employee {
		if args.Operator != "" && args.Operator != env.Operator.Name {
			return entryList{}, fault.New(fault.Forbidden, "an employee sees only their own entries; leave operator out")
		}
		filter.Operator = env.Operator.Name
	}
	return entryList{tools.Fetched(func(ctx context.Context, offset, limit int) ([]audit.Numbered, int, error) {
		return audit.Search(ctx, env.DB, filter, offset, limit)
	})}, nil
}

type verification struct {
	Intact bool `json:"intact"`
	audit.Report
	WritesStopped bool   `json:"writes_stopped"`
	Message       string `json:"message,omitempty"`
}

func auditVerify(ctx context.Context, env *tools.Env, _ auditVerifyArgs) (verification, error) {
	report, err := env.Gate.VerifyAudit(ctx)
	result := verification{Intact: report.Intact(), Report: report}
	if found, open := report.Open(); open {
		result.WritesStopped, result.Message = true, "Tell the owner: the log is broken at "+found.String()+". They should run `tilopay-mcp audit verify` in a terminal."
	}
	return result, err
}
