package customer

import (
	"context"
	"maps"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/subscription"
)

// Names returns the name that goes with each known email. It asks Tilopay nothing.
// The contacts outrank the subscribers of the plans, and those every other record.
func Names(ctx context.Context, env *tools.Env, plans []*subscription.Plan) (map[string]string, error) {
	return namesWhere(ctx, env, plans, "email <> ?", "")
}

// NameOf is Names for one email. It does not read the whole address book.
func NameOf(ctx context.Context, env *tools.Env, plans []*subscription.Plan, email string) (string, error) {
	if email == "" {
		return "", nil
	}
	names, err := namesWhere(ctx, env, plans, "email = ?", email)
	return names[email], err
}

// namesWhere reads only the stored records that meet a condition on their email.
func namesWhere(
	ctx context.Context, env *tools.Env, plans []*subscription.Plan, condition, email string,
) (map[string]string, error) {
	var mentions []Customer
	err := env.DB.Select(ctx, &mentions, `SELECT * FROM (SELECT client AS name, email FROM links WHERE NOT reusable
		UNION SELECT name, email FROM pages UNION SELECT name, email FROM saved_cards) WHERE `+condition, email)
	if err != nil {
		return nil, err
	}
	var subscribers []Customer
	for _, s := range subscription.SubscribersOf(plans) {
		subscribers = append(subscribers, Customer{Name: s.Name, Email: s.Email})
	}
	var contacts []Customer
	if err := env.DB.Select(ctx, &contacts, "SELECT name, email FROM contacts WHERE "+condition, email); err != nil {
		return nil, err
	}
	names := byEmail(mentions)
	maps.Copy(names, byEmail(subscribers))
	maps.Copy(names, byEmail(contacts))
	return names, nil
}

// byEmail gives an empty name to an email that different names share, since it names no one person.
func byEmail(people []Customer) map[string]string {
	names := make(map[string]string, len(people))
	for _, c := range people {
		if c.Email == "" || c.Name == "" {
			continue
		}
		if other, seen := names[c.Email]; !seen {
			names[c.Email] = c.Name
		} else if lang.Fold(other) != lang.Fold(c.Name) {
			names[c.Email] = ""
		}
	}
	return names
}
