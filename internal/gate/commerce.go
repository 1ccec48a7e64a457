package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

// namedCommerce returns the commerce that a request names, on the command line or in its arguments, if it names one.
func namedCommerce(request Request, tool *tools.Tool) (string, error) {
	argument := tool.NamedCommerce(request.Arguments)
	if argument != "" && request.Commerce != "" && argument != request.Commerce {
		return "", fault.New(fault.InvalidArguments, "the call names two commerces, %s and %s; give one",
			lang.Quote(request.Commerce), lang.Quote(lang.Clip(argument, 60)))
	}
	return cmp.Or(argument, request.Commerce), nil
}

// chooseCommerce returns the commerce that is named, or else the one switched to in this process, or else the first.
func (g *Gate) chooseCommerce(
	ctx context.Context, db database.Reader, operator operators.Operator, named string,
) (operators.Commerce, error) {
	switched, hasSwitched := g.switched.Load(operator.Name)
	if named != "" || !hasSwitched {
		return operator.Choose(ctx, db, named)
	}
	return operator.Choose(ctx, db, switched.(string))
}

// keepSwitch makes a finished plan's switch of commerce hold in this process.
func (w *write) keepSwitch(plan *tools.Plan) {
	for _, step := range plan.Steps {
		if effect, ok := step.Effect.(tools.Switch); ok {
			w.gate.switched.Store(w.operator.Name, effect.SwitchesTo())
		}
	}
}

// checkCommerceIsKnown stops a write that could land in the wrong business unseen. A preview names the commerce, so
// a write that has one may go on. A switch is not enough: all of a client's conversations share one process.
func (w *write) checkCommerceIsKnown(ctx context.Context, d *draft) error {
	onlyLooks := w.tool.Scope == operators.Read // Such as an export.
	if onlyLooks || len(d.Steps) == 0 || w.needed(d) != confirm.None {
		return nil
	}
	candidates, err := w.couldMean(ctx)
	if candidates == nil {
		return err
	}
	return fault.Among(candidates, "this operator has several commerces, and the call names none. "+
		"Ask the person which one it is for, unless they have said, and repeat the call with commerce")
}

// checkTaskCommerce is checkCommerceIsKnown for a task, which has no preview.
func (c *call) checkTaskCommerce(ctx context.Context) error {
	candidates, err := c.couldMean(ctx)
	if candidates == nil {
		return err
	}
	return fault.Among(candidates, "there are several commerces; give --commerce, one of: %s",
		strings.Join(candidates, ", "))
}

// couldMean lists the commerces that the call could be meant for, or none if there is no doubt.
func (c *call) couldMean(ctx context.Context) ([]string, error) {
	if c.namesCommerce {
		return nil, nil
	}
	usable, err := c.operator.Usable(ctx, c.session.DB)
	linked := slices.DeleteFunc(usable, func(commerce operators.Commerce) bool { return !commerce.Linked() })
	if err != nil || len(linked) < 2 {
		return nil, err
	}
	return operators.Names(linked), nil
}
