package addressbook

import (
	"context"
	"slices"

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
func (Save) Needs() tools.Needs { return tools.Needs{Scope: operators.Write} }

// Count says what Apply would do, for a dry run.
func (s Save) Count(ctx context.Context, env *tools.Env) (Saved, error) {
	_, counts, err := s.merge(ctx, env.DB, env.Commerce)
	return counts, err
}

// Apply implements tools.Local, and returns a Saved.
func (s Save) Apply(ctx context.Context, tx *tools.Tx) (any, error) {
	changed, counts, err := s.merge(ctx, tx, tx.Commerce)
	if err != nil {
		return nil, err
	}
	for _, c := range changed {
		if err := tx.Exec(ctx, "INSERT OR REPLACE INTO contacts VALUES (?, ?, ?, ?, ?, ?)", tx.Commerce, c.ID, c.Name, lang.Fold(c.Name), c.Phone, c.Email); err != nil {
			return nil, err
		}
	}
	return counts, nil
}

// merge returns the rows to write, in order.
func (s Save) merge(ctx context.Context, db database.Reader, commerce string) (changed []Contact, counts Saved, err error) {
	names, ids := make([]string, len(s.Contacts)), []string{}
	for i, contact := range s.Contacts {
		if names[i] = lang.Fold(contact.Name); contact.ID != "" {
			ids = append(ids, contact.ID)
		}
	}
	var stored []Contact
	err = db.Select(ctx, &stored, selectContacts+"folded IN (SELECT value FROM json_each(?2)) UNION "+
		selectContacts+"id IN (SELECT value FROM json_each(?3))", commerce, database.JSON[[]string]{V: names}, database.JSON[[]string]{V: ids})
	byID, namesakes := map[string]Contact{}, map[string][]Contact{}
	for _, contact := range stored {
		name := lang.Fold(contact.Name)
		byID[contact.ID], namesakes[name] = contact, append(namesakes[name], contact)
	}
	for i, contact := range s.Contacts {
		if contact.ID == "" {
			contact, namesakes[names[i]] = place(contact, namesakes[names[i]])
		}
		switch before, known := byID[contact.ID]; {
		case before == contact:
			counts.Unchanged++
			continue
		case known:
			counts.Updated++
		default:
			counts.Added++
		}
		byID[contact.ID], changed = contact, append(changed, contact)
	}
	return changed, counts, err
}

// place finds a contact among its namesakes, completes one of them, or joins them.
func place(c Contact, namesakes []Contact) (Contact, []Contact) {
	if at := slices.IndexFunc(namesakes, func(known Contact) bool { return known.Holds(c) }); at >= 0 {
		return namesakes[at], namesakes
	}
	if at := slices.IndexFunc(namesakes, c.Agrees); at >= 0 {
		namesakes[at] = namesakes[at].completed(c)
		return namesakes[at], namesakes
	}
	c.ID = NewID()
	return c, append(namesakes, c)
}

// NewID returns an id for a new contact.
func NewID() string { return tools.NewID("ct_") }
