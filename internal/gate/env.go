package gate

import (
	"context"

	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
)

func (c *call) caller() tools.Caller {
	return tools.Caller{Now: c.now(), Operator: c.operator, Commerce: c.commerce.Name, Settings: c.settings, Sealer: c.session.Vault.Keys}
}

// env is what a handler sees.
func (c *call) env() *tools.Env {
	return &tools.Env{
		Caller:   c.caller(),
		Period:   c.period,
		Tilopay:  tilopay.NewReader(c.session.Tilopay(c.commerce), c.settings.APIZone),
		Hosted:   c.session.Hosted(c.commerce.Name, c.gate.DNS).Reader(),
		DB:       c.session.DB,
		Memos:    tools.NewMemos(c.session.DB, c.commerce.Name),
		Exports:  c.session.Dir.Exports(),
		DNS:      c.gate.DNS,
		Progress: c.Progress,
		Gate:     inspector{c},
	}
}

// wire is what an effect sees when it is sent.
func (c *call) wire() *tools.Wire {
	return &tools.Wire{
		Env:       c.env(),
		API:       tilopay.NewWriter(c.session.Tilopay(c.commerce)),
		Relay:     c.session.Hosted(c.commerce.Name, c.gate.DNS).Writer(),
		Mail:      installation.Mailer{Session: c.session},
		MailOwner: installation.Mailer{Session: c.session, ToOwner: true},
		Unlink:    func(ctx context.Context) error { return c.session.RemoveCredentials(ctx, c.commerce.Name) },
	}
}

// tx is what an effect sees of the gate's transaction.
func (c *call) tx(tx *database.Tx) *tools.Tx {
	return &tools.Tx{Tx: tx, Caller: c.caller()}
}
