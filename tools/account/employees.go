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
	before, after := describe(change.Before), describe(change.After)
	for i, label := range []lang.Text{
		lang.T("Role", "Rol"), lang.T("Switched on", "Activo"), lang.T("Scopes", "Permisos"),
		lang.T("Commerces", "Comercios"),
		lang.T("Denied tools", "Herramientas negadas"), lang.T("Calls a minute", "Llamadas por minuto"),
		lang.T("Cap per call", "Tope por llamada"), lang.T("Cap per day", "Tope por día"),
		lang.T("Preset", "Perfil"),
	} {
		value := cmp.Or(after[i], before[i])
		if change.Before != nil && change.After != nil && before[i] != after[i] {
			value = lang.T("%s → %s", "%s → %s", before[i], after[i])
		}
		preview.Details = append(preview.Details, confirm.Detail{Label: label, Value: value})
	}
	return &tools.Plan{
		Preview: preview, Resource: tools.Resource{Kind: "operator", ID: change.Name},
		Steps: []tools.Step{{Effect: changeOperator{change}}},
	}, env.Gate.CheckChange(ctx, change)
}

// describe gives an operator's access in the order of the preview's labels.
func describe(a *operators.Access) (values [9]lang.Text) {
	if a == nil {
		return values
	}
	orNone := func(text string) lang.Text {
		if text == "" {
			return lang.T("none", "ninguno")
		}
		return lang.Plain(text)
	}
	var scopes []string
	for _, scope := range a.Scopes {
		scopes = append(scopes, string(scope))
	}
	enabled := lang.T("no", "no")
	if a.Enabled {
		enabled = lang.T("yes", "sí")
	}
	return [...]lang.Text{
		lang.Plain(a.Role), enabled, orNone(strings.Join(scopes, ", ")), orNone(strings.Join(a.Commerces, ", ")),
		orNone(strings.Join(a.Denied, ", ")), lang.Plain(a.Rate), orNone(a.CapCall.String()), orNone(a.CapDay.String()),
		describePreset(a.Preset),
	}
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
