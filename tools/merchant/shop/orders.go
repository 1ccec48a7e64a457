package shop

import (
	"context"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/tools"
)

// TrackOrders opens a period in which purchases count as orders, or moves the open one's start earlier.
func TrackOrders(ctx context.Context, tx *tools.Tx, since clock.Stamp) error {
	open, err := tx.Change(ctx, "UPDATE order_periods SET since = min(since, ?) WHERE until = 0", since)
	if err != nil || open {
		return err
	}
	return tx.Exec(ctx, "INSERT INTO order_periods VALUES (?, ?, 0)", tx.Commerce, since)
}
