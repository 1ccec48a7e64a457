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

// roll finds groups or affiliates by id, or else by a name that only one of them has.
type roll[T any] struct {
	items []T
	// kind is what they are called, and lister the tool that lists them.
	kind, lister string
	keys         func(T) (id, name string)
}

func groupRoll(groups []tilopay.Group) roll[tilopay.Group] {
	return roll[tilopay.Group]{groups, "group", "tilopay_saved_cards_list_groups", func(g tilopay.Group) (string, string) { return g.ID, g.Name }}
}

func affiliateRoll(affiliates []tilopay.Affiliate) roll[tilopay.Affiliate] {
	return roll[tilopay.Affiliate]{affiliates, "affiliate", "tilopay_saved_cards_list_affiliates", func(a tilopay.Affiliate) (string, string) { return a.ID, a.Email }}
}

func (r roll[T]) find(given string) (none T, _ error) {
	var (
		named      []T
		candidates []string
	)
	for _, item := range r.items {
		switch id, name := r.keys(item); {
		case id == "":
			return none, fault.New(fault.UnexpectedResponse, "Tilopay lists a %s with no id that this program can read. Use Tilopay's panel for this", r.kind)
		case id == given:
			return item, nil
		case strings.EqualFold(name, given):
			named, candidates = append(named, item), append(candidates, fmt.Sprintf("%s (id %s)", name, id))
		}
	}
	switch len(named) {
	case 0:
		return none, cmp.Or[error](refuseCardNumber(given), fault.New(fault.NotFound, "Tilopay has no %s %s; %s lists them", r.kind, lang.Quote(given), r.lister))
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
	return groupRoll(groups).find(given)
}

func findAffiliate(ctx context.Context, env *tools.Env, given string) (tilopay.Affiliate, error) {
	affiliates, err := complete(env.Tilopay.Affiliates(ctx, ""))
	if err != nil {
		return tilopay.Affiliate{}, err
	}
	return affiliateRoll(affiliates).find(given)
}

// membersOf lists a group's affiliates. Tilopay's filter is not taken on trust,
// since if it were ignored, every customer would be charged.
func membersOf(ctx context.Context, env *tools.Env, group tilopay.Group) ([]tilopay.Affiliate, error) {
	members, err := complete(env.Tilopay.Affiliates(ctx, group.ID))
	if err != nil {
		return nil, err
	}
	doubtful := func(a tilopay.Affiliate) bool {
		return a.ID == "" || a.Groups != nil && !slices.Contains(a.Groups, group.ID) && !slices.Contains(a.Groups, group.Name)
	}
	if slices.ContainsFunc(members, doubtful) || group.Members != nil && *group.Members != len(members) {
		return nil, fault.New(fault.UnexpectedResponse, "Tilopay's list of the members of the group %s lacks ids or does not agree with the group, "+
			"so who would be charged is not certain. Name each affiliate under users instead", lang.Quote(group.ID))
	}
	return members, nil
}

// priced completes what was asked with the usual amount and currency of a group or an affiliate.
func priced(asked money.Money, usual *money.Amount, currency, whose string) (money.Money, error) {
	switch {
	case asked.Amount == 0 && usual == nil, asked.Currency == "" && currency == "", asked.Amount == 0 && currency == "":
		return asked, fault.New(fault.UnexpectedResponse, "Tilopay does not say the usual amount and currency of %s; give both", whose)
	case asked.Amount == 0 && (*usual == 0 || cmp.Or(asked.Currency, currency) != currency):
		return asked, fault.New(fault.InvalidArguments, "%s has no usual amount in %s; give the amount", whose, cmp.Or(asked.Currency, currency))
	case asked.Amount == 0:
		asked.Amount = *usual
	}
	asked.Currency = cmp.Or(asked.Currency, currency)
	return asked, nil
}

// nameOf is others' text that says who an affiliate is.
func nameOf(a tilopay.Affiliate) string {
	return lang.OneLine(value(a.Name) + " " + value(a.LastName) + " " + a.Email)
}

func value[T any](pointer *T) (zero T) {
	if pointer == nil {
		return zero
	}
	return *pointer
}
