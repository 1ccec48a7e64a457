package gate

import (
	"context"
	"errors"

	"tilopay-mcp/audit"
	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/state/settings"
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
	return g.administer(ctx, change, func(c *call) error {
		if change.Keyring != nil {
			if err := change.Keyring(ctx, c.session); err != nil {
				return err
			}
		}
		err := c.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) (err error) {
			if change.Apply != nil {
				err = change.Apply(ctx, tx, c.operator)
			}
			if err == nil {
				c.settings, err = settings.Load(ctx, tx, change.Commerce)
			}
			if err != nil {
				return err
			}
			if change.Summary != nil {
				c.entry.Observed = shaped(c.session, change.Summary(), phrase, 400)
			}
			return c.append(ctx, tx, allowed)
		})
		c.logged = err == nil
		return err
	})
}

func (g *Gate) administer(ctx context.Context, change Change, work func(*call) error) (err error) {
	c := g.newCall(Request{Operator: change.Operator, Client: CommandLine})
	if c.session, err = g.Installation.Create(ctx); err != nil {
		return err
	}
	c.entry = audit.Entry{Event: audit.Admin, Tool: change.Action, Scope: string(change.Needs), Commerce: plain(c.session, change.Commerce), Resource: c.resource(change.Resource)}
	c.settings, _ = settings.Load(ctx, c.session.DB, change.Commerce) // A bad setting must not keep anyone from correcting it.
	c.operator, err = active(ctx, c.session.DB, change.Operator)
	switch {
	case errors.Is(err, installation.ErrNotSetUp):
		c.operator, err = operators.FirstOwner(), nil
	case fault.Is(err, fault.OperatorDisabled) && c.operator.Role == operators.Owner:
		err = nil // The switch stops an owner's agent. The owner must still be able to turn it back on.
	}
	if err == nil {
		err = c.operator.Require(change.Needs)
	}
	if err == nil {
		err = work(c)
	}
	return errors.Join(err, c.log(ctx, err))
}

// Acknowledge lets writes resume after a break in the audit log, and voids the open approvals.
func (g *Gate) Acknowledge(ctx context.Context, operator string) (found audit.Break, err error) {
	err = g.administer(ctx, Change{Operator: operator, Action: "audit acknowledge", Needs: operators.AsOwner}, func(c *call) error {
		found, err = c.session.Log.Acknowledge(ctx, c.now(), c.stamped(c.entry), confirm.CancelAll)
		c.logged = err == nil
		return err
	})
	return found, err
}

// Resolve records the owner's word on an operation's unknown steps: all of them, or only step (from 1) if that is not 0.
func (g *Gate) Resolve(ctx context.Context, operator, id string, step int, happened bool) (resolved int, err error) {
	change := Change{Operator: operator, Action: "operations resolve", Needs: operators.AsOwner, Resource: tools.Resource{Kind: "operation", ID: id}}
	learned := result{state: operations.Done, reason: "resolved_by_owner"}
	if !happened {
		learned.state, learned.failure = operations.Failed, fault.New(fault.ProviderError, "the owner checked, and it did not happen")
	}
	err = g.administer(ctx, change, func(c *call) error {
		operation, err := c.unsettled(ctx, id)
		if err != nil {
			return err
		}
		for i := range operation.Steps {
			if operation.Steps[i].State != operations.Unknown || step != 0 && step != i+1 {
				continue
			}
			effect, _, err := c.unseal(operation.Steps[i])
			if err == nil {
				err = c.conclude(ctx, &operation.Steps[i], effect, learned)
			}
			if err != nil {
				return err
			}
			resolved++
		}
		if resolved == 0 {
			return fault.New(fault.InvalidArguments, "%s has no such unknown step: Tilopay's own records settle it, or it is still being sent. Its status is %s", id, operation.Status())
		}
		return nil
	})
	return resolved, err
}

// unsettled returns an operation after one more look at Tilopay, whose word comes before the owner's.
func (c *call) unsettled(ctx context.Context, id string) (operations.Operation, error) {
	operation, found, err := operations.Get(ctx, c.session.DB, id)
	if err != nil {
		return operation, err
	}
	if !found {
		return operation, fault.New(fault.NotFound, "there is no operation %s; `tilopay-mcp operations list` shows them", lang.Quote(id))
	}
	c.entry.Operation, c.entry.Commerce = id, operation.Commerce
	if c.commerce, err = c.operator.Choose(ctx, c.session.DB, operation.Commerce); err != nil {
		return operation, err
	}
	if c.settings, err = settings.Load(ctx, c.session.DB, operation.Commerce); err != nil {
		return operation, err
	}
	return c.settle(ctx, operation)
}
