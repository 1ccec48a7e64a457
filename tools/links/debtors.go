package links

import (
	"context"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/debt"
)

type debtorList struct {
	By      string                   `json:"by"`
	Owed    money.Totals             `json:"owed"`
	Gaps    []string                 `json:"may_miss,omitempty"`
	Covers  string                   `json:"covers"`
	Debtors tools.List[*debt.Debtor] `json:"customers"`
	// Paused are past their expiry, and are not chased, since the owner paused them.
	Paused []debt.Paused `json:"paused_left_out,omitempty"`
}

func listUnpaid(ctx context.Context, env *tools.Env, args listUnpaidChargesArgs) (any, error) {
	if args.By != "customer" {
		return listUnpaidCharges(ctx, env, args)
	}
	balance, err := debt.Everyone(ctx, env)
	if err != nil {
		return nil, err
	}
	words := lang.Words(args.Search)
	balance.Debtors = slices.DeleteFunc(balance.Debtors, func(debtor *debt.Debtor) bool {
		texts := []string{debtor.Name, debtor.Email, debtor.Phone}
		for _, owed := range debtor.Debts {
			texts = append(texts, owed.For, owed.Description, owed.ID)
		}
		return !lang.Mentions(strings.Join(texts, " "), words)
	})
	balance.Paused = slices.DeleteFunc(balance.Paused, func(member debt.Paused) bool {
		return !lang.Mentions(member.Name+" "+member.Email, words)
	})
	return debtorList{
		By:      args.By,
		Owed:    balance.Owed(),
		Gaps:    balance.Gaps,
		Covers:  debt.Covers,
		Debtors: tools.ListOf(balance.Debtors),
		Paused:  balance.Paused,
	}, nil
}
