package cards

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
)

func groupResource(id string) tools.Resource { return tools.Resource{Kind: "group", ID: id} }

func saveGroup(ctx context.Context, env *tools.Env, args savedCardsSaveGroupArgs) (*tools.Plan, error) {
	switch {
	case args.GroupID != "":
		return planGroupEdit(ctx, env, args)
	case args.Name == "" || args.Amount == 0:
		return nil, fault.New(fault.InvalidArguments,
			"name and amount are required for a new group; to edit one, give group_id")
	}
	existing, err := env.Tilopay.Groups(ctx)
	if err != nil {
		return nil, err
	}
	sum := money.Money{Amount: args.Amount, Currency: cmp.Or(args.Currency, env.Settings.Currency)}
	creation := groupCreation{Name: args.Name, Sum: sum, Listed: existing.Found}
	for _, group := range existing.Items {
		creation.Before = append(creation.Before, group.ID)
	}
	return &tools.Plan{
		Preview: confirm.Preview{
			Summary: lang.T("Create a group for charges of %s", "Crear un grupo para cobros de %s", creation.Sum),
			Details: []confirm.Detail{confirm.Quoted("Name", "Nombre", args.Name)},
			Consequence: lang.T("The group starts empty, and nobody is charged.",
				"El grupo empieza vacío y no se le cobra a nadie."),
		},
		Resource: groupResource(""),
		Steps: []tools.Step{
			{Effect: creation, Match: tools.SameCreation("group", strings.ToLower(args.Name), creation.Sum)},
		},
	}, nil
}

type savedGroup struct {
	ID   string `json:"group_id,omitempty"`
	Name string `json:"name"`
	money.Money
}

// groupCreation is the effect of making a group.
type groupCreation struct {
	Name string      `json:"name"`
	Sum  money.Money `json:"sum"`
	// Before lists the groups that there were, so that ours can be told from them. It is known only if Listed.
	Before []string `json:"before"`
	Listed bool     `json:"listed"`
}

func (groupCreation) Kind() string { return "collect.create_group" }

func (groupCreation) Needs() tools.Needs { return tools.Needs{Scope: operators.Write} }

func (c groupCreation) receipt(id string) tools.Receipt {
	receipt := tools.Receipt{Result: savedGroup{id, c.Name, c.Sum}}
	if id != "" {
		receipt.Evidence = "group-" + id
	}
	return receipt
}

func (c groupCreation) Send(ctx context.Context, wire *tools.Wire) (tools.Receipt, error) {
	id, err := wire.API.CreateGroup(ctx, c.Name, c.Sum)
	return c.receipt(id), err
}

func (c groupCreation) Observe(ctx context.Context, env *tools.Env, probe tools.Probe) (tools.Observation, error) {
	list, err := env.Tilopay.Groups(ctx)
	for _, group := range list.Items {
		receipt := c.receipt(group.ID)
		sameCurrency := group.Currency == "" || group.Currency == c.Sum.Currency
		same := group.Name == c.Name && value(group.Amount) == c.Sum.Amount && sameCurrency
		isNew := c.Listed && !slices.Contains(c.Before, group.ID)
		if same && isNew && !probe.Claimed(receipt.Evidence) {
			return tools.Observation{State: group, Summary: "listed", Done: &receipt}, nil
		}
	}
	return notListed(), err
}

func notListed() tools.Observation {
	return tools.Observation{Summary: "not listed", State: struct {
		Listed bool `json:"listed"`
	}{}}
}

// Stands is false once the group has been edited. One that is not listed may only be late.
func (c groupCreation) Stands(ctx context.Context, env *tools.Env, receipt tools.Receipt) (bool, error) {
	var made savedGroup
	if err := receipt.Into(&made); err != nil {
		return false, err
	}
	list, err := env.Tilopay.Groups(ctx)
	edited := slices.ContainsFunc(list.Items, func(group tilopay.Group) bool {
		return made.ID != "" && group.ID == made.ID && !(groupEdit{Group: made}).shows(group)
	})
	return !edited, err
}

func planGroupEdit(ctx context.Context, env *tools.Env, args savedCardsSaveGroupArgs) (*tools.Plan, error) {
	if args.Name == "" && args.Amount == 0 {
		return nil, fault.New(fault.InvalidArguments, "give the group's new name, its new amount, or both")
	}
	group, err := findGroup(ctx, env, args.GroupID)
	if err != nil {
		return nil, err
	}
	before := money.Money{Amount: value(group.Amount), Currency: group.Currency}
	after := savedGroup{
		group.ID,
		cmp.Or(args.Name, group.Name),
		money.Money{Amount: cmp.Or(args.Amount, before.Amount), Currency: group.Currency},
	}
	switch {
	case args.Currency != "" && group.Currency != "" && args.Currency != group.Currency:
		return nil, fault.New(fault.InvalidArguments,
			"the group is in %s, and Tilopay cannot change that; create another group", group.Currency)
	case after.Name == "" || args.Amount == 0 && group.Amount == nil:
		return nil, fault.New(fault.UnexpectedResponse,
			"Tilopay does not say the group's name or amount, and an edit replaces both; give both")
	}
	edit := groupEdit{Group: after, Reprices: after.Amount != before.Amount}
	edit.gifts, err = groupCut(ctx, env, group, after.Amount)
	if err != nil {
		return nil, err
	}
	plan := &tools.Plan{
		Preview: confirm.Preview{
			Summary: lang.T("Edit the group %s", "Editar el grupo %s", lang.Quote(group.ID)),
			Details: []confirm.Detail{
				confirm.Fact("Amount before", "Monto anterior", amountOrUnknown(group.Amount, group.Currency)),
				confirm.Fact("Amount after", "Monto nuevo", after.Money),
				confirm.Quoted("Group", "Grupo", group.Name),
			},
			Consequence: lang.T("Later charges of the group use this amount, for each member. Nobody is charged now.",
				"Los próximos cobros del grupo usarán este monto, por cada miembro. No se le cobra a nadie ahora."),
			Reversible: true,
		},
		Resource: groupResource(group.ID),
		Steps: []tools.Step{
			{
				Effect: edit,
				Match:  tools.SameCreation("edit group", after.ID, after.Name, after.Amount),
				Locks:  []string{"group " + group.ID},
			},
		},
	}
	plan.Edit(tools.Edit{Field: "name", Label: lang.T("Name", "Nombre"), Old: group.Name, New: after.Name})
	if edit.shows(group) {
		plan.Refusal = fault.New(fault.InvalidArguments, "the group has that name and amount already")
	}
	return plan, nil
}

func amountOrUnknown(amount *money.Amount, currency string) lang.Text {
	if amount == nil {
		return lang.T("not reported by Tilopay", "Tilopay no lo informa")
	}
	return lang.Plain(money.Money{Amount: *amount, Currency: currency})
}

// editNeeds asks for a yes when an edit changes what customers will be charged.
func editNeeds(reprices bool) tools.Needs {
	if reprices {
		return tools.Needs{Scope: operators.Write, Approval: confirm.Token}
	}
	return tools.Needs{Scope: operators.Write}
}

// groupEdit is the effect of setting a group's name and amount.
type groupEdit struct {
	Group    savedGroup `json:"group"`
	Reprices bool       `json:"reprices"`

	gifts []tools.Gift
}

func (groupEdit) Kind() string { return "collect.edit_group" }

func (e groupEdit) Needs() tools.Needs { return editNeeds(e.Reprices) }

func (e groupEdit) shows(group tilopay.Group) bool {
	return group.Name == e.Group.Name && value(group.Amount) == e.Group.Amount
}

func (e groupEdit) Send(ctx context.Context, wire *tools.Wire) (tools.Receipt, error) {
	return tools.Receipt{Result: e.Group}, wire.API.EditGroup(ctx, e.Group.ID, e.Group.Name, e.Group.Amount)
}

func (e groupEdit) Observe(ctx context.Context, env *tools.Env, _ tools.Probe) (tools.Observation, error) {
	group, err := findGroup(ctx, env, e.Group.ID)
	if err != nil {
		return tools.Observation{}, err
	}
	seen := tools.Observation{State: group, Summary: "amount=" + value(group.Amount).String()}
	if e.shows(group) {
		seen.Done = &tools.Receipt{Result: e.Group}
	}
	return seen, nil
}

func (e groupEdit) Stands(ctx context.Context, env *tools.Env, _ tools.Receipt) (bool, error) {
	seen, err := e.Observe(ctx, env, tools.Probe{})
	return seen.Done != nil, err
}
