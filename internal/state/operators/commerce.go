package operators

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/state/database"
)

// DefaultCommerce names the commerce of a first login that gives no name.
const DefaultCommerce = "default"

// Commerce is one set of Tilopay credentials.
type Commerce struct {
	Name string
	// Revision changes with the credentials. It is empty once they are removed.
	Revision string
}

// Linked reports whether the commerce has credentials.
func (c Commerce) Linked() bool { return c.Revision != "" }

// Commerces lists the installation's commerces. The first is the default.
func Commerces(ctx context.Context, db database.Reader) ([]Commerce, error) {
	var all []Commerce
	err := db.Select(ctx, &all, "SELECT name, revision FROM commerces ORDER BY rowid")
	return all, err
}

// Usable lists the commerces that the operator may act for.
func (o Operator) Usable(ctx context.Context, db database.Reader) ([]Commerce, error) {
	all, err := Commerces(ctx, db)
	return slices.DeleteFunc(all, func(c Commerce) bool { return !o.MayUse(c.Name) }), err
}

// Choose returns the named commerce or, for no name, the operator's first.
func (o Operator) Choose(ctx context.Context, db database.Reader, name string) (Commerce, error) {
	usable, err := o.Usable(ctx, db)
	if err != nil {
		return Commerce{}, err
	}
	for _, commerce := range usable {
		if commerce.Name == name {
			return commerce, nil
		}
	}
	switch {
	case name != "":
		return Commerce{}, fault.New(fault.Forbidden, "the operator %s has no commerce %s. Theirs are: %s",
			o.Name, lang.Quote(lang.Clip(name, 60)), cmp.Or(strings.Join(Names(usable), ", "), "none"))
	case len(usable) == 0:
		return Commerce{}, o.noCommerce(ctx, db)
	}
	return usable[0], nil
}

// noCommerce names only the first commerce in its remedy, since the operator is not to learn of the others.
func (o Operator) noCommerce(ctx context.Context, db database.Reader) error {
	all, err := Commerces(ctx, db)
	switch {
	case err != nil:
		return err
	case len(all) == 0:
		return fault.New(fault.Forbidden, "there is no commerce. The owner can add one with `tilopay-mcp setup`")
	}
	return fault.New(fault.Forbidden, "the operator %s has no commerce. "+
		"The owner can grant one, as `tilopay-mcp operators set %[1]s --commerce %s` does", o.Name, all[0].Name)
}

// Link records that a commerce has new credentials. An installation with no operator gets its first owner.
func Link(ctx context.Context, tx *database.Tx, name string) error {
	err := tx.Exec(ctx,
		"INSERT INTO commerces (name, revision) VALUES (?, ?) ON CONFLICT DO UPDATE SET revision = excluded.revision",
		name, rand.Text())
	if err != nil {
		return err
	}
	return tx.Exec(ctx, "INSERT INTO operators (name, access) SELECT ?, ? WHERE NOT EXISTS (SELECT 1 FROM operators)",
		DefaultName, database.JSON[Access]{V: FirstOwner().Access})
}

// Unlink records that a commerce's credentials are gone, and ends its open approvals. Its records stay.
func Unlink(ctx context.Context, tx *database.Tx, name string) error {
	err := tx.Exec(ctx, "UPDATE approvals SET state = 'cancelled' WHERE commerce = ? AND state = 'open'", name)
	if err != nil {
		return err
	}
	return tx.Exec(ctx, "UPDATE commerces SET revision = '' WHERE name = ?", name)
}

// NoteAccount records the Tilopay account in which a commerce is moving money.
func NoteAccount(ctx context.Context, tx *database.Tx, name, account string) error {
	return tx.Exec(ctx, "UPDATE commerces SET account = ?1 WHERE name = ?2 AND account <> ?1", account, name)
}

// LastUsing names the commerces that last moved money in an account, whether or not they still have its credentials.
func LastUsing(ctx context.Context, db database.Reader, account string) ([]string, error) {
	var names []string
	err := db.Select(ctx, &names, "SELECT name FROM commerces WHERE account = ?", account)
	return names, err
}

// Names lists the commerces' names.
func Names(commerces []Commerce) []string {
	var names []string
	for _, commerce := range commerces {
		names = append(names, commerce.Name)
	}
	return names
}
