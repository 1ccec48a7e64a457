package account

import (
	"cmp"
	"context"
	"strings"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

type employeeList struct {
	Employees tools.List[operators.Operator] `json:"employees"`
}

func listEmployees(ctx context.Context, env *tools.Env, _ listEmployeesArgs) (employeeList, error) {
	all, err := env.Gate.Operators(ctx)
	return employeeList{tools.ListOf(all)}, err
}

func addEmployee(ctx context.Context, env *tools.Env, args addEmployeeArgs) (*tools.Plan, error) {
	change, err := env.Gate.BeginChange(ctx, args.Name, true)
	if err != nil {
		return nil, err
	}
	if err := change.After.SetPreset(operators.Preset(args.Preset)); err != nil {
		return nil, err
	}
	given := updateEmployeeArgs{Role: args.Role, CapPerCall: &args.CapPerCall, CapPerDay: &args.CapPerDay}
	if len(args.Scopes) > 0 {
		given.Scopes = &args.Scopes
	}
	if err := edit(env, change.After, given); err != nil {
		return nil, err
	}
	return planChange(ctx, env, change, confirm.Preview{
		Summary: lang.T("Add the operator %s", "Agregar al operador %s", change.Name),
		Consequence: lang.T("An AI client started with --operator %s gets this access.",
			"Un cliente de IA iniciado con --operator %s tendrá este acceso.", change.Name),
	})
}

func updateEmployee(ctx context.Context, env *tools.Env, args updateEmployeeArgs) (*tools.Plan, error) {
	if args == (updateEmployeeArgs{Name: args.Name}) {
		return nil, fault.New(fault.InvalidArguments, "give something to change, such as scopes or enabled")
	}
	change, err := env.Gate.BeginChange(ctx, args.Name, false)
	if err == nil {
		err = edit(env, change.After, args)
	}
	if err != nil {
		return nil, err
	}
	return planChange(ctx, env, change, confirm.Preview{
		Summary: lang.T("Change the access of the operator %s", "Cambiar el acceso del operador %s", change.Name),
		Consequence: lang.T("It applies at once, and ends their open approvals.",
			"Aplica de inmediato y anula sus aprobaciones pendientes."),
	})
}

func removeEmployee(ctx context.Context, env *tools.Env, args removeEmployeeArgs) (*tools.Plan, error) {
	change, err := env.Gate.BeginChange(ctx, args.Name, false)
	if err != nil {
		return nil, err
	}
	change.After = nil
	plan, err := planChange(ctx, env, change, confirm.Preview{
		Summary: lang.T("Remove the operator %s", "Eliminar al operador %s", change.Name),
		Consequence: lang.T("Their access and open approvals end at once. %s",
			"Su acceso y sus aprobaciones pendientes terminan de inmediato. %s", otherMachines),
	})
	plan.Result = removal{otherMachines.EN}
	return plan, err
}

func edit(env *tools.Env, access *operators.Access, args updateEmployeeArgs) (err error) {
	access.Role = cmp.Or(operators.Role(args.Role), access.Role)
	access.Rate = cmp.Or(args.RatePerMinute, access.Rate)
	if args.Enabled != nil {
		access.Enabled = *args.Enabled
	}
	if args.Scopes != nil {
		access.Scopes = operators.Scopes(*args.Scopes)
	}
	if args.Commerces != nil {
		access.Commerces = *args.Commerces
	}
	if args.DeniedTools != nil {
		if err := env.Gate.Catalog().CheckNames(*args.DeniedTools); err != nil {
			return err
		}
		access.Denied = *args.DeniedTools
	}
	if args.CapPerCall != nil {
		access.CapCall, err = operators.ParseCaps(*args.CapPerCall)
		if err != nil {
			return err
		}
	}
	if args.CapPerDay != nil {
		access.CapDay, err = operators.ParseCaps(*args.CapPerDay)
	}
	return err
}

func planChange(
	ctx context.Context, env *tools.Env, change operators.Change, preview confirm.Preview,
) (*tools.Plan, error) {
	preview.Reversible = true
	for _, term := range accessTerms() {
		preview.Details = append(preview.Details, confirm.Detail{Label: term.label, Value: term.across(change)})
	}
	return &tools.Plan{
		Preview:  preview,
		Resource: tools.Resource{Kind: "operator", ID: change.Name},
		Steps:    []tools.Step{{Effect: changeOperator{change}}},
	}, env.Gate.CheckChange(ctx, change)
}

// accessTerm is one line of a preview of an operator's access.
type accessTerm struct {
	label lang.Text
	of    func(*operators.Access) lang.Text
}

func accessTerms() []accessTerm {
	type access = *operators.Access
	return []accessTerm{
		{lang.T("Role", "Rol"), func(a access) lang.Text { return lang.Plain(a.Role) }},
		{lang.T("Switched on", "Activo"), func(a access) lang.Text { return yesOrNo(a.Enabled) }},
		{lang.T("Scopes", "Permisos"), func(a access) lang.Text { return listOrNone(a.Scopes) }},
		{lang.T("Commerces", "Comercios"), func(a access) lang.Text { return listOrNone(a.Commerces) }},
		{lang.T("Denied tools", "Herramientas negadas"), func(a access) lang.Text { return listOrNone(a.Denied) }},
		{lang.T("Calls a minute", "Llamadas por minuto"), func(a access) lang.Text { return lang.Plain(a.Rate) }},
		{lang.T("Cap per call", "Tope por llamada"), func(a access) lang.Text { return orNone(a.CapCall) }},
		{lang.T("Cap per day", "Tope por día"), func(a access) lang.Text { return orNone(a.CapDay) }},
		{lang.T("Preset", "Perfil"), func(a access) lang.Text { return describePreset(a.Preset) }},
	}
}

// across gives the term's value, or both of its values if the change alters it.
func (t accessTerm) across(change operators.Change) lang.Text {
	if change.Before == nil {
		return t.of(change.After)
	}
	before := t.of(change.Before)
	if change.After == nil || t.of(change.After) == before {
		return before
	}
	return lang.T("%s → %s", "%s → %s", before, t.of(change.After))
}

func yesOrNo(yes bool) lang.Text {
	if yes {
		return lang.T("yes", "sí")
	}
	return lang.T("no", "no")
}

func listOrNone[T ~string](items []T) lang.Text {
	var texts []string
	for _, item := range items {
		texts = append(texts, string(item))
	}
	return orNone(strings.Join(texts, ", "))
}

func orNone(value any) lang.Text {
	return cmp.Or(lang.Plain(value), lang.T("none", "ninguno"))
}

func describePreset(preset operators.Preset) lang.Text {
	switch preset {
	case operators.Reception:
		return lang.T("reception: only charges, contacts and who has paid; no refunds, bank, totals or exports",
			"recepción: solo cobros, contactos y quién pagó; sin reembolsos, banco, totales ni exportaciones")
	case operators.Accountant:
		return lang.T("accountant: reads and exports", "contabilidad: consulta y exporta")
	}
	return lang.Text{}
}

type changeOperator struct{ operators.Change }

func (changeOperator) Kind() string { return "account.operator" }

// Needs follows the direction of the change. Cutting access must be easy, so the owner is told afterwards.
// Widening it, or ending an owner, is the owner's decision.
func (c changeOperator) Needs() tools.Needs {
	switch {
	case c.Widens() || c.EndsAnOwner():
		return tools.Needs{Scope: operators.AsAdmin, Approval: confirm.Code}
	case c.After == nil:
		return tools.Needs{Scope: operators.AsAdmin, Approval: confirm.Flag, TellOwner: true}
	}
	return tools.Needs{Scope: operators.AsAdmin, Approval: confirm.Token, TellOwner: true}
}

// changed is an operator after a change.
type changed struct {
	Name    string `json:"name"`
	Removed bool   `json:"removed,omitempty"`
	*operators.Access
	summary string
}

func (c changed) AuditSummary() string { return c.summary }

func (c changeOperator) Apply(ctx context.Context, tx *tools.Tx) (any, error) {
	return changed{c.Name, c.After == nil, c.After, c.Summary()}, tx.ChangeOperator(ctx, c.Change)
}
