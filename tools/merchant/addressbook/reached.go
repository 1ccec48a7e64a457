package addressbook

import (
	"context"

	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/tools"
)

// ReachedAt returns the contacts that have any of these phones or emails.
func ReachedAt(ctx context.Context, env *tools.Env, addresses []string) (contacts []Contact, err error) {
	err = env.DB.Select(ctx, &contacts, `SELECT id, name, phone, email FROM contacts
		WHERE +phone IN (SELECT value FROM json_each(?1)) OR +email IN (SELECT value FROM json_each(?1))
		ORDER BY folded, id`, database.JSON[[]string]{V: addresses})
	return contacts, err
}
