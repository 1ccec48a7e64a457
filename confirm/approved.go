package confirm

import (
	"context"

	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/secrets"
)

// Approved returns the preview that was shown for an approval. A write that needed none has no id, and gets none.
func Approved(ctx context.Context, db database.Reader, keys *secrets.Keys, id string) (Preview, bool, error) {
	approval, found, err := Get(ctx, db, id)
	if !found || err != nil {
		return Preview{}, false, err
	}
	preview, err := approval.Unseal(keys)
	return preview, true, err
}
