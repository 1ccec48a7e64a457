package addressbook

import (
	"cmp"

	"tilopay-mcp/internal/base/lang"
)

// index finds the contact that a new one is, however many share its name.
type index struct {
	byID map[string]Contact
	// byDetails gives the first contact with those details, and byName all with that folded name.
	byDetails map[details]string
	byName    map[string][]string
}

// details is a folded name, with a phone and an email that may each be anything.
type details struct{ name, phone, email string }

const anything = "*"

func newIndex() index {
	return index{byID: map[string]Contact{}, byDetails: map[details]string{}, byName: map[string][]string{}}
}

func (x index) put(c Contact) {
	name := lang.Fold(c.Name)
	if before, known := x.byID[c.ID]; known {
		delete(x.byDetails, details{name, before.Phone, before.Email})
	} else {
		x.byName[name] = append(x.byName[name], c.ID)
	}
	x.byID[c.ID] = c
	for _, phone := range []string{c.Phone, anything} {
		for _, email := range []string{c.Email, anything} {
			key := details{name, phone, email}
			x.byDetails[key] = cmp.Or(x.byDetails[key], c.ID)
		}
	}
}

// place finds a contact among its namesakes, completes one of them, or gives it an id of its own.
func (x index) place(c Contact, strict bool) Contact {
	name := lang.Fold(c.Name)
	for _, key := range []details{
		{name, cmp.Or(c.Phone, anything), cmp.Or(c.Email, anything)},
		{name, c.Phone, ""},
		{name, "", c.Email},
	} {
		// A namesake with neither phone nor email shares none.
		if id, found := x.byDetails[key]; found && key != (details{name: name}) {
			return x.byID[id].completed(c)
		}
	}
	if !strict {
		for _, id := range x.byName[name] {
			if namesake := x.byID[id]; c.Agrees(namesake) {
				return namesake.completed(c)
			}
		}
	}
	c.ID = NewID()
	return c
}
