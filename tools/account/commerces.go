package account

import (
	"context"
	"slices"
	"strings"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

type commerceChoice struct {
	Active    string   `json:"active"`
	Commerces []string `json:"commerces"`
	// Commerce keeps the gate from naming the one that the call began in.
	Commerce string `json:"commerce"`
	Note     string `json:"note,omitempty"`
}

const switchNote = "This holds until this server stops. Still give commerce with each write."

func switchCommerce(ctx context.Context, env *tools.Env, args switchCommerceArgs) (*tools.Plan, error) {
	names, err := env.Gate.Commerces(ctx)
	if err != nil {
		return nil, err
	}
	if args.Commerce == "" {
		return &tools.Plan{Result: commerceChoice{Active: env.Commerce, Commerces: names, Commerce: env.Commerce}}, nil
	}
	chosen := strings.ToLower(args.Commerce)
	if !slices.Contains(names, chosen) {
		return nil, fault.New(fault.NotFound, "this operator has no commerce %s. Choose among: %s",
			lang.Quote(args.Commerce), strings.Join(names, ", "))
	}
	return &tools.Plan{
		Resource: tools.Resource{Kind: "commerce", ID: chosen},
		Steps:    []tools.Step{{Effect: switchTo{chosen}}},
		Result:   commerceChoice{Active: chosen, Commerces: names, Commerce: chosen, Note: switchNote},
	}, nil
}

type switchTo struct {
	Active string `json:"active"`
}

func (switchTo) Kind() string       { return "account.switch" }
func (switchTo) Needs() tools.Needs { return tools.Needs{Scope: operators.Read} }

func (s switchTo) SwitchesTo() string { return s.Active }

// Apply stores nothing: another client of the same operator must not be moved.
func (s switchTo) Apply(context.Context, *tools.Tx) (any, error) { return s, nil }

var otherMachines = lang.T("Another machine that holds the credentials is cut off only by changing them at Tilopay.",
	"Otra computadora que tenga las credenciales solo pierde el acceso si usted las cambia en Tilopay.")

type removal struct {
	Note string `json:"note"`
}

func unlinkAccount(_ context.Context, env *tools.Env, _ unlinkAccountArgs) (*tools.Plan, error) {
	return &tools.Plan{
		Preview: confirm.Preview{
			Summary: lang.T("Remove the credentials of %s from this machine",
				"Quitar de esta computadora las credenciales de %s", env.Commerce),
			Details: []confirm.Detail{confirm.Quoted("Business", "Negocio", env.Settings.BusinessName)},
			Consequence: lang.T(
				"Nothing reaches this account until someone runs `tilopay-mcp login`. Its records stay. %s",
				"Nada llegará a esta cuenta hasta que alguien ejecute `tilopay-mcp login`. "+
					"Sus registros se conservan. %s",
				otherMachines),
			Reversible: true,
		},
		Resource: tools.Resource{Kind: "commerce", ID: env.Commerce},
		Steps:    []tools.Step{{Effect: unlink{}}},
		Result:   removal{otherMachines.EN},
	}, nil
}

// unlink takes the commerce's credentials out of the keyring.
type unlink struct{}

func (unlink) Kind() string { return "account.unlink" }

func (unlink) Needs() tools.Needs {
	return tools.Needs{Scope: operators.AsOwner, Approval: confirm.Flag, TellOwner: true}
}

func (unlink) Send(ctx context.Context, wire *tools.Wire) (tools.Receipt, error) {
	return tools.Receipt{}, wire.Unlink(ctx)
}

func (unlink) Observe(ctx context.Context, env *tools.Env, _ tools.Probe) (tools.Observation, error) {
	linked, err := env.Gate.HasCredentials(ctx)
	seen := tools.Observation{State: struct {
		Linked bool `json:"linked"`
	}{linked}}
	if !linked {
		seen.Done = &tools.Receipt{}
		seen.Summary = "unlinked"
	}
	return seen, err
}

func (unlink) Record(ctx context.Context, tx *tools.Tx, _ tools.Receipt) error {
	return tx.UnlinkCommerce(ctx)
}
