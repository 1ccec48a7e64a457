package payments

import "tilopay-mcp/internal/base/money"

// Asks implements tools.Asker.
func (p newPage) Asks() money.Money { return p.Page.Money }
