package addressbook

import (
	"context"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

// Save is the Local effect that stores contacts, whose phones and emails are already normalised.
//
// A contact with an ID is written as it is. One without never overwrites anything: it fills
// the blanks of a namesake whose phone and email do not differ from its own, or else is added.
// Saving the same contacts twice therefore changes nothing.
type Save struct {
	Contacts []Contact `json:"contacts"`
	// Strict takes a namesake for the same person only if a phone or an email is the same too.
	Strict bool `json:"strict,omitempty"`
}

// Saved counts what a Save does.
type Saved struct {
	Added     int `json:"added"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
}

// Kind implements tools.Effect.
func (Save) Kind() string { return "contact.save" }

// Needs implements tools.Effect.
func (Save) Needs() tools.Needs {
	return tools.Needs{Scope: operators.Write, As: "tilopay_save_contact"}
}

// Count says what Apply would do, for a dry run.
func (s Save) Count(ctx context.Context, env *tools.Env) (Saved, error) {
	_, counts, err := s.Needed(ctx, env)
	return counts, err
}

// Needed is Count, and also returns those of the contacts that would change anything.
func (s Save) Needed(ctx context.Context, env *tools.Env) (needed []Contact, counts Saved, err error) {
	changes, counts, err := s.merge(ctx, env.DB)
	for _, change := range changes {
		needed = append(needed, change.given)
	}
	return needed, counts, err
}

// Apply implements tools.Local, and returns a Saved.
func (s Save) Apply(ctx context.Context, tx *tools.Tx) (any, error) {
	changes, counts, err := s.merge(ctx, tx)
	if err != nil {
		return nil, err
	}
	rows := make([][5]string, len(changes))
	for i, change := range changes {
		c := change.saved
		rows[i] = [5]string{c.ID, c.Name, lang.Fold(c.Name), c.Phone, c.Email}
	}
	// One statement holds the write lock for a fraction of the time that one for each row would.
	return counts, tx.Exec(ctx, `INSERT OR REPLACE INTO contacts
		SELECT ?, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4 FROM json_each(?) ORDER BY key`,
		tx.Commerce, database.JSON[[][5]string]{V: rows})
}

// change is a contact as it was given, and the row that it makes.
type change struct{ given, saved Contact }

// merge returns the rows to write, in order.
func (s Save) merge(ctx context.Context, db database.Reader) (changes []change, counts Saved, err error) {
	stored, err := s.related(ctx, db)
	if err != nil {
		return nil, counts, err
	}
	book := newIndex()
	for _, contact := range stored {
		book.put(contact)
	}
	for _, given := range s.Contacts {
		saved := given
		if given.ID == "" {
			saved = book.place(given, s.Strict)
		}
		switch before, known := book.byID[saved.ID]; {
		case before == saved:
			counts.Unchanged++
			continue
		case known:
			counts.Updated++
		default:
			counts.Added++
		}
		book.put(saved)
		changes = append(changes, change{given: given, saved: saved})
	}
	return changes, counts, nil
}

// related returns the stored contacts that any of the given ones could be.
func (s Save) related(ctx context.Context, db database.Reader) (stored []Contact, err error) {
	var names, ids, addresses database.JSON[[]string]
	for _, contact := range s.Contacts {
		names.V = append(names.V, lang.Fold(contact.Name))
		for _, address := range []string{contact.Phone, contact.Email} {
			if address != "" {
				addresses.V = append(addresses.V, address)
			}
		}
		if contact.ID != "" {
			ids.V = append(ids.V, contact.ID)
		}
	}
	err = db.Select(ctx, &stored, `SELECT id, name, phone, email FROM contacts
		WHERE folded IN (SELECT value FROM json_each(?1))
		AND (NOT ?2 OR +phone IN (SELECT value FROM json_each(?3)) OR +email IN (SELECT value FROM json_each(?3)))
		UNION SELECT id, name, phone, email FROM contacts WHERE id IN (SELECT value FROM json_each(?4))`,
		names, s.Strict, addresses, ids)
	return stored, err
}

// NewID returns an id for a new contact.
func NewID() string { return tools.NewID("ct_") }
