package gate

import (
	"context"

	"tilopay-mcp/audit"
	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

// inspector implements tools.Inspector.
type inspector struct{ *caller }

func (i inspector) Operation(ctx context.Context, id string) (*jsontree.Node, error) {
	operation, found, err := operations.Get(ctx, i.session.DB, id)
	if err != nil {
		return nil, err
	}
	// Someone else's write can hold a result that only its own tool may show.
	tool := i.gate.Registry.Tool(operation.Tool)
	mayLook := operation.Operator == i.operator.Name || tool != nil && entitled(i.operator, tool) == nil || i.operator.Role == operators.Owner
	if !found || operation.Commerce != i.commerce.Name || !mayLook {
		return nil, fault.New(fault.NotFound, "there is no operation %s that this operator may see here; tilopay_list_operations lists them", lang.Quote(id))
	}
	operation, err = settler(i).settle(ctx, operation)
	if err != nil {
		return nil, err
	}
	described, err := describe(i.keys(), operation)
	if err != nil {
		return nil, err
	}
	body, err := described.node()
	if err != nil {
		return nil, err
	}
	body.Set("tool", jsontree.NewString(operation.Tool))
	body.Set("operator", jsontree.NewString(operation.Operator))
	body.Set("operation_created", jsontree.NewString(operation.Created.String()))
	return body, nil
}

func (i inspector) WritesStopped(ctx context.Context) error { return i.session.Log.Guard(ctx) }

func (i inspector) HasCredentials(ctx context.Context) (bool, error) {
	entry, err := i.session.Vault.Get(ctx, installation.CredentialsEntry(i.commerce.Name))
	return entry != "", err
}

func (i inspector) Approvals(ctx context.Context) ([]tools.OpenApproval, error) {
	pending, err := confirm.Pending(ctx, i.session.DB, i.now())
	if err != nil {
		return nil, err
	}
	var open []tools.OpenApproval
	for _, approval := range pending {
		if approval.Operator != i.operator.Name {
			continue
		}
		preview, err := approval.Unseal(i.keys())
		if err != nil {
			return nil, err
		}
		open = append(open, tools.OpenApproval{
			ID: approval.ID, Tool: approval.Tool, Commerce: approval.Commerce, Kind: approval.Kind, Channel: approval.Channel,
			Summary: preview.In(i.settings.Language).Summary, ExpiresIn: int(approval.Expires().Sub(i.now()).Seconds()),
		})
	}
	return open, nil
}

func (i inspector) UsedToday(ctx context.Context) (money.Totals, error) {
	return i.usedToday(ctx, i.session.DB)
}

func (i inspector) Channels(ctx context.Context) (tools.Channels, error) {
	courier, err := i.courier(ctx)
	codes, _ := courier.Channel(i.ownerIsCalling()) // No channel is an answer too.
	return tools.Channels{Codes: codes, SMS: courier.OwnerPhone != "", Mail: courier.SMTPURL != "" || i.session.Sandbox != nil}, err
}

func (i inspector) VerifyAudit(ctx context.Context) (audit.Report, error) {
	return i.session.Log.Verify(ctx)
}

func (i inspector) Catalog() *tools.Catalog { return i.gate.Registry.Catalog }
