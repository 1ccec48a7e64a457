package controls

import (
	"context"
	"slices"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

type approvalList struct {
	Approvals tools.List[tools.OpenApproval] `json:"approvals"`
}

func listPendingConfirmations(
	ctx context.Context, env *tools.Env, _ listPendingConfirmationsArgs,
) (approvalList, error) {
	open, err := env.Gate.Approvals(ctx)
	return approvalList{tools.ListOf(open)}, err
}

func cancelConfirmation(ctx context.Context, env *tools.Env, args cancelConfirmationArgs) (*tools.Plan, error) {
	open, err := env.Gate.Approvals(ctx)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(open, func(a tools.OpenApproval) bool { return a.ID == args.ApprovalID }) {
		return nil, fault.New(fault.NotFound,
			"this operator has no open approval %s; tilopay_list_pending_confirmations lists them",
			lang.Quote(args.ApprovalID))
	}
	return &tools.Plan{
		Resource: tools.Resource{Kind: "approval", ID: args.ApprovalID},
		Steps:    []tools.Step{{Effect: withdraw{args.ApprovalID}}},
	}, nil
}

type withdraw struct {
	ID string `json:"approval_id"`
}

func (withdraw) Kind() string       { return "approval.cancel" }
func (withdraw) Needs() tools.Needs { return tools.Needs{Scope: operators.Read} }

// Apply reads the state back, since the approval may have been spent a moment ago.
func (w withdraw) Apply(ctx context.Context, tx *tools.Tx) (any, error) {
	state, err := tx.CancelApproval(ctx, w.ID)
	observed := struct {
		withdraw
		State confirm.State `json:"state"`
	}{w, state}
	return observed, err
}
