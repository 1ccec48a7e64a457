package cards

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
)

// directory finds groups or affiliates by id, or else by a name that only one of them has.
type directory[T any] struct {
	items []T
	// kind is what they are called, and lister the tool that lists them.
	kind, lister string
	keys         func(T) (id, name string)
}

func groupDirectory(groups []tilopay.Group) directory[tilopay.Group] {
	keys := func(group tilopay.Group) (id, name string) { return group.ID, group.Name }
	return directory[tilopay.Group]{groups, "group", "tilopay_saved_cards_list_groups", keys}
}

func affiliateDirectory(affiliates []tilopay.Affiliate) directory[tilopay.Affiliate] {
	keys := func(affiliate tilopay.Affiliate) (id, name string) { return affiliate.ID, affiliate.Email }
	return directory[tilopay.Affiliate]{affiliates, "affiliate", "tilopay_saved_cards_list_affiliates", keys}
}

func (r directory[T]) find(given string) (none T, _ error) {
	var (
		named      []T
		candidates []string
	)
	for _, item := range r.items {
		id, name := r.keys(item)
		switch {
		case id == "":
			return none, fault.New(fault.UnexpectedResponse,
				"Tilopay lists a %s with no id that this program can read. Use Tilopay's panel for this", r.kind)
		case id == given:
			return item, nil
		case strings.EqualFold(name, given):
			named = append(named, item)
			candidates = append(candidates, fmt.Sprintf("%s (id %s)", name, id))
		}
	}
	switch len(named) {
	case 0:
		return none, fault.New(fault.NotFound, "Tilopay has no %s %s; %s lists them",
			r.kind, lang.Quote(given), r.lister)
	case 1:
		return named[0], nil
	}
	return none, fault.Among(candidates, "more than one %s goes by %s; give the id", r.kind, lang.Quote(given))
}

func complete[T any](list tilopay.CollectList[T], err error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	return list.All()
}

func findGroup(ctx context.Context, env *tools.Env, given string) (tilopay.Group, error) {
	groups, err := complete(env.Tilopay.Groups(ctx))
	if err != nil {
		return tilopay.Group{}, err
	}
	return groupDirectory(groups).find(given)
}

func findAffiliate(ctx context.Context, env *tools.Env, given string) (tilopay.Affiliate, error) {
	affiliates, err := complete(env.Tilopay.Affiliates(ctx, ""))
	if err != nil {
		return tilopay.Affiliate{}, err
	}
	return affiliateDirectory(affiliates).find(given)
}

// membersOf lists a group's affiliates. Tilopay's filter is not taken on trust,
// since if it were ignored, every customer would be charged.
func membersOf(ctx context.Context, env *tools.Env, group tilopay.Group) ([]tilopay.Affiliate, error) {
	members, err := complete(env.Tilopay.Affiliates(ctx, group.ID))
	if err != nil {
		return nil, err
	}
	doubtful := func(a tilopay.Affiliate) bool {
		belongs := a.Groups == nil || slices.Contains(a.Groups, group.ID) || slices.Contains(a.Groups, group.Name)
		return a.ID == "" || !belongs
	}
	if slices.ContainsFunc(members, doubtful) || group.Members != nil && *group.Members != len(members) {
		return nil, fault.New(fault.UnexpectedResponse,
			"Tilopay's list of the members of the group %s lacks ids or does not agree with the group, "+
				"so who would be charged is not certain. Name each affiliate under users instead", lang.Quote(group.ID))
	}
	return members, nil
}

// priced completes what was asked with the usual amount and currency of a group or an affiliate.
func priced(asked money.Money, usual *money.Amount, usualCurrency, whose string) (money.Money, error) {
	currency := cmp.Or(asked.Currency, usualCurrency)
	if asked.Amount != 0 && currency != "" {
		return money.Money{Amount: asked.Amount, Currency: currency}, nil
	}
	if usual == nil || usualCurrency == "" {
		return asked, fault.New(fault.UnexpectedResponse,
			"Tilopay does not say the usual amount and currency of %s; give both", whose)
	}
	if *usual == 0 || currency != usualCurrency {
		return asked, fault.New(fault.InvalidArguments, "%s has no usual amount in %s; give the amount",
			whose, currency)
	}
	return money.Money{Amount: *usual, Currency: currency}, nil
}

// nameOf is others' text that says who an affiliate is. The email is first, since a name can be edited to
// look like one.
func nameOf(a tilopay.Affiliate) string {
	return lang.OneLine(a.Email + " " + fullName(a))
}

func fullName(a tilopay.Affiliate) string {
	return lang.OneLine(value(a.Name) + " " + value(a.LastName))
}

func value[T any](pointer *T) (zero T) {
	if pointer == nil {
		return zero
	}
	return *pointer
}
