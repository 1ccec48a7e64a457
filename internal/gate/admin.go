package gate

import (
	"context"
	"errors"
	"slices"

	"tilopay-mcp/audit"
	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/state/settings"
	"tilopay-mcp/internal/tilopay/pace"
	"tilopay-mcp/tools"
)

// CommandLine is the client name of calls and changes made from a terminal.
const CommandLine = "tilopay-mcp"

// Change is an administrative change made from the command line.
type Change struct {
	Operator string
	// Action names the command, as in "config set".
	Action   string
	Needs    operators.Scope
	Commerce string
	Resource tools.Resource
	// Summary, if set, gives the new state for the audit log: names and numbers, and no one's text.
	Summary func() string
	// Keyring runs first, outside the transaction. Apply runs inside it. Either may be nil.
	Keyring func(context.Context, *installation.Session) error
	Apply   func(ctx context.Context, tx *database.Tx, actor operators.Operator) error
}

// Administer checks who is asking, makes the change, and logs it or its refusal.
// It creates the installation if there is none.
func (g *Gate) Administer(ctx context.Context, change Change) error {
	return g.administer(ctx, change, func(t *trail, actor operators.Operator) error {
		if change.Keyring != nil {
			if err := change.Keyring(ctx, t.session); err != nil {
				return err
			}
		}
		return t.record(ctx, allowed, func(ctx context.Context, tx *database.Tx) error {
			if change.Apply != nil {
				if err := change.Apply(ctx, tx, actor); err != nil {
					return err
				}
			}
			rules, err := settings.Load(ctx, tx, change.Commerce)
			if err != nil {
				return err
			}
			t.rules = rules
			if change.Summary != nil {
				t.entry.Observed = t.summary(change.Summary())
			}
			return nil
		})
	})
}

// administer runs work for someone who may make the change, and logs what came of it.
func (g *Gate) administer(ctx context.Context, change Change, work func(*trail, operators.Operator) error) error {
	session, err := g.Installation.Create(ctx)
	if err != nil {
		return err
	}
	from := g.newOrigin(session, CommandLine)
	t := from.newTrail(change.Operator, audit.Entry{
		Event:    audit.Admin,
		Tool:     change.Action,
		Scope:    string(change.Needs),
		Commerce: from.plain(change.Commerce),
		Resource: from.resource(change.Resource),
	})
	// A bad setting must not keep anyone from correcting it.
	t.rules, _ = settings.Load(ctx, session.DB, change.Commerce)
	actor, err := administrator(ctx, session.DB, change)
	if err == nil {
		err = work(t, actor)
	}
	return errors.Join(err, t.finish(ctx, err))
}

// administrator returns the operator who asks for a change, if they may make it.
func administrator(ctx context.Context, db database.Reader, change Change) (operators.Operator, error) {
	actor, err := active(ctx, db, change.Operator)
	switch {
	case errors.Is(err, installation.ErrNotSetUp):
		actor = operators.FirstOwner()
	case fault.Is(err, fault.OperatorDisabled) && actor.Role == operators.Owner:
		// The switch stops an owner's agent. The owner must still be able to turn it back on.
	case err != nil:
		return actor, err
	}
	if err := actor.Require(change.Needs); err != nil {
		return actor, err
	}
	known, err := operators.Commerces(ctx, db)
	if err == nil && slices.Contains(operators.Names(known), change.Commerce) { // A login may add a new one.
		_, err = actor.Choose(ctx, db, change.Commerce)
	}
	return actor, err
}

// Acknowledge lets writes resume after a break in the audit log, and voids the open approvals.
func (g *Gate) Acknowledge(ctx context.Context, operator string) (found audit.Break, err error) {
	change := Change{Operator: operator, Action: "audit acknowledge", Needs: operators.AsOwner}
	err = g.administer(ctx, change, func(t *trail, _ operators.Operator) (err error) {
		found, err = t.session.Log.Acknowledge(ctx, t.now(), t.stamped(t.entry, t.rules), confirm.CancelAll)
		t.logged = err == nil
		return err
	})
	return found, err
}

// Resolve records the owner's word on an operation's unknown steps:
// all of them, or only step (from 1) if that is not 0.
func (g *Gate) Resolve(ctx context.Context, operator, id string, step int, happened bool) (resolved int, err error) {
	change := Change{
		Operator: operator,
		Action:   "operations resolve",
		Needs:    operators.AsOwner,
		Resource: tools.Resource{Kind: "operation", ID: id},
	}
	learned := finding{state: operations.Done, reason: "resolved_by_owner"}
	if !happened {
		learned.state = operations.Failed
		learned.failure = fault.New(fault.ProviderError, "the owner checked, and it did not happen")
	}
	err = g.administer(ctx, change, func(t *trail, owner operators.Operator) error {
		operation, err := t.findOperation(ctx, id)
		if err != nil {
			return err
		}
		commerce, err := owner.Choose(ctx, t.session.DB, operation.Commerce)
		if err != nil {
			return err
		}
		c, err := t.newCaller(ctx, owner, commerce)
		if err != nil {
			return err
		}
		t.rules = c.settings
		resolved, err = settler{c}.resolve(ctx, operation, step, learned)
		return err
	})
	return resolved, err
}

// Approved returns the preview that an operation was approved on, with what the agent was not shown.
func (g *Gate) Approved(ctx context.Context, operator, id string) (shown confirm.Shown, err error) {
	change := Change{
		Operator: operator,
		Action:   "operations show",
		Needs:    operators.AsOwner,
		Resource: tools.Resource{Kind: "operation", ID: id},
	}
	err = g.administer(ctx, change, func(t *trail, _ operators.Operator) error {
		operation, err := t.findOperation(ctx, id)
		if err != nil {
			return err
		}
		preview, found, err := confirm.Approved(ctx, t.session.DB, t.keys(), operation.Approval)
		if err != nil {
			return err
		}
		if !found {
			return fault.New(fault.NotFound, "%s needed no token or code, so no preview of it is kept", id)
		}
		shown = preview.ForOwner(t.rules.Language)
		return nil
	})
	return shown, err
}

// findOperation returns the operation that a command is about.
func (t *trail) findOperation(ctx context.Context, id string) (operations.Operation, error) {
	operation, found, err := operations.Get(ctx, t.session.DB, id)
	if err != nil {
		return operation, err
	}
	if !found {
		return operation, fault.New(fault.NotFound,
			"there is no operation %s; `tilopay-mcp operations list` shows them", lang.Quote(id))
	}
	t.entry.Operation = id
	t.entry.Commerce = operation.Commerce
	return operation, nil
}

// resolve gives unknown steps the owner's finding, after one more look at Tilopay, whose word comes first.
func (s settler) resolve(ctx context.Context, operation operations.Operation, only int, learned finding) (int, error) {
	operation, err := s.settle(ctx, operation)
	if err != nil {
		return 0, err
	}
	resolved := 0
	for i := range operation.Steps {
		step := &operation.Steps[i]
		chosen := only == 0 || only == step.N+1
		if !chosen || step.State != operations.Unknown {
			continue
		}
		effect, _, err := s.unseal(*step)
		if err != nil {
			return resolved, err
		}
		seen, err := s.lastLook(ctx, effect)
		if err != nil {
			return resolved, err
		}
		if seen.state != operations.Unknown {
			if err := s.conclude(ctx, step, effect, seen); err != nil {
				return resolved, err
			}
		}
		if step.State != operations.Unknown {
			continue
		}
		if err := s.conclude(ctx, step, effect, learned); err != nil {
			return resolved, err
		}
		resolved++
	}
	if resolved == 0 {
		return 0, fault.New(fault.InvalidArguments,
			"%s has no such unknown step: Tilopay's own records settle it, or it is still being sent. Its status is %s",
			operation.ID, operation.Status())
	}
	return resolved, nil
}

// lastLook waits its turn at Tilopay, where other looks give up: after a wrong "failed" the money can move again.
// If Tilopay cannot be read for any other reason, the owner's word is all there is.
func (s settler) lastLook(ctx context.Context, effect tools.Effect) (finding, error) {
	outward, ok := effect.(tools.Outward)
	if !ok {
		return finding{state: operations.Unknown}, nil
	}
	seen, err := s.observe(ctx, outward, nil, patientLook)
	if fault.Is(err, fault.RateLimited) && pace.Outwait(ctx, err) {
		seen, err = s.observe(ctx, outward, nil, patientLook)
	}
	switch {
	case fault.Is(err, fault.RateLimited):
		return finding{}, err
	case err != nil:
		return finding{state: operations.Unknown}, nil
	}
	return inferred(seen, nil), nil
}
