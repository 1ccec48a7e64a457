package tools

import (
	"context"

	"tilopay-mcp/audit"
	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
)

// Inspector lets a handler look at the gate's own records.
type Inspector interface {
	// Operation describes one write of this commerce, settling it first if its outcome is unknown.
	Operation(ctx context.Context, id string) (*jsontree.Node, error)
	// Approvals lists the operator's open approvals.
	Approvals(ctx context.Context) ([]OpenApproval, error)
	// UsedToday is the money that counts against the operator's daily caps.
	UsedToday(ctx context.Context) (money.Totals, error)
	Channels(ctx context.Context) (Channels, error)
	VerifyAudit(ctx context.Context) (audit.Report, error)
	// WritesStopped returns why the audit log lets no write through, if it does not.
	WritesStopped(ctx context.Context) error
	// HasCredentials reports whether the keyring holds the commerce's credentials.
	HasCredentials(ctx context.Context) (bool, error)
	// Catalog is every tool, whether or not the operator may call it.
	Catalog() *Catalog
}

// OpenApproval is an approval without its proof.
type OpenApproval struct {
	ID        string          `json:"approval_id"`
	Tool      string          `json:"tool"`
	Commerce  string          `json:"commerce"`
	Kind      confirm.Kind    `json:"kind"`
	Channel   confirm.Channel `json:"channel"`
	Summary   string          `json:"summary"`
	ExpiresIn int             `json:"expires_in_seconds"`
}

// Channels says how messages can leave, without saying to where.
type Channels struct {
	// Codes is empty if this operator's codes have no way to the owner.
	Codes confirm.Channel `json:"codes"`
	SMS   bool            `json:"sms"`
	Mail  bool            `json:"mail"`
}
