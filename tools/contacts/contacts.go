// Package contacts keeps the address book, reminds customers of what they owe, and lists what was sent to them.
package contacts

import (
	"context"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/addressbook"
)

// Toolset lists the handlers.
func Toolset() tools.Toolset {
	return tools.Toolset{
		Handlers: []tools.Handler{
			tools.Read(listContacts),
			tools.Read(listReminders),
			tools.Read(listMessages),
			tools.Planned(saveContact),
			tools.Planned(createReminder),
			tools.Planned(deleteContact),
			tools.Planned(cancelReminder),
		},
		Effects: []tools.Outward{reminding{}},
		Jobs:    []func(context.Context, *tools.Env) ([]tools.Job, error){dueReminders},
		Seed:    seed,
	}
}

func seed(ctx context.Context, tx *tools.Tx) error {
	var members addressbook.Save
	for _, customer := range sandbox.Customers() {
		members.Contacts = append(members.Contacts, addressbook.Contact{Name: customer.Name(), Phone: customer.Phone, Email: customer.Email})
	}
	_, err := members.Apply(ctx, tx)
	return err
}
