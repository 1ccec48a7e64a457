package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/state/operations"
)

const unknownAdvice = "It is not known yet whether this happened. Do not repeat it and do not report it as done or failed. Check with tilopay_get_operation; " +
	"if it stays unknown, the owner looks in Tilopay's panel and runs `tilopay-mcp operations resolve`."

// answer gives the result of the operation that this call has just made.
func (c *call) answer(ctx context.Context, id string) (*jsontree.Node, error) {
	operation, _, err := operations.Get(ctx, c.session.DB, id)
	if err != nil {
		// Something may have been sent, so this must not read as a refusal.
		return jsontree.From(map[string]string{"status": string(operations.OutcomeUnknown), "operation_id": id, "message": unknownAdvice})
	}
	body, failure, err := c.describe(operation)
	if failure != nil {
		return body, failure
	}
	return body, err
}

// patience is how long a repeat waits for the first write, if that is being sent at this moment.
const patience = 3 * time.Second

// answerFrom gives an earlier operation's result, to a call that replays or duplicates it.
func (c *call) answerFrom(ctx context.Context, id, decision string) (*jsontree.Node, error) {
	c.entry.Operation, c.entry.Decision = id, decision
	operation, _, err := operations.Get(ctx, c.session.DB, id)
	for deadline := time.Now().Add(patience); err == nil; time.Sleep(20 * time.Millisecond) {
		operation, err = c.settle(ctx, operation)
		if !operation.Has(operations.Pending, operations.Sending) || time.Now().After(deadline) || ctx.Err() != nil {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	body, failure, err := c.describe(operation)
	if err != nil {
		return nil, err
	}
	// Another process may have used this call's own proof or key since they were looked up.
	if operation.Approval != "" && operation.Approval == c.approval.ID || operation.Key != "" && operation.Key == c.key() {
		decision, c.entry.Decision = replayed, replayed
	}
	if decision == replayed {
		body.Set("replayed", jsontree.NewBool(true))
	}
	if status := operation.Status(); status == operations.AllDone || status == operations.Partial {
		message := fmt.Sprintf("Nothing was sent by this call. This is the result of the same write, made at %s local time.", c.caller().LocalTime(operation.Created.Time()))
		if status == operations.Partial {
			message += " Only part of it was done; tell the person which."
		}
		if decision == duplicate {
			body.Set("status", jsontree.NewString(duplicate))
			if c.tool.Repeatable {
				message += " Pass allow_duplicate only if the person wants it done a second time."
			}
		}
		body.Set("message", jsontree.NewString(message))
	}
	if failure != nil {
		return body, failure
	}
	return body, nil
}

// describe renders an operation. If none of it was done, it also returns why.
func (c *call) describe(operation operations.Operation) (body *jsontree.Node, failure *fault.Error, err error) {
	status := operation.Status()
	body = &jsontree.Node{Kind: jsontree.Object}
	if status != operations.NoneDone {
		if err := c.session.Vault.Keys.Open(operation.Result, body); err != nil {
			return nil, nil, err
		}
	}
	observed := &jsontree.Node{Kind: jsontree.Object}
	counts, items := map[operations.State]int{}, &jsontree.Node{Kind: jsontree.Array}
	for _, step := range notDoneFirst(operation) {
		var outcome operations.Outcome
		if err := c.session.Vault.Keys.Open(step.Outcome, &outcome); err != nil {
			return nil, nil, err
		}
		counts[step.State]++
		failure = cmp.Or(failure, outcome.Error)
		item, err := jsontree.From(struct {
			N      int              `json:"n"`
			Line   string           `json:"line,omitempty"`
			Status operations.State `json:"status"`
			Error  *fault.Error     `json:"error,omitempty"`
		}{step.N + 1, outcome.Line, step.State, outcome.Error})
		if err != nil {
			return nil, nil, err
		}
		result, seen := parsed(outcome.Result), parsed(outcome.Observed)
		if operation.Batch {
			result.Remove("status")
			item.Merge(result)
			item.Set("observed", seen)
		} else {
			body.Merge(result)
			observed.Merge(seen)
		}
		items.Children = append(items.Children, item)
	}
	if operation.Batch {
		if observed, err = jsontree.From(counts); err != nil {
			return nil, nil, err
		}
		body.Set("items", items)
	} else if len(operation.Steps) > 1 {
		body.Set("steps", items)
	}
	body.Set("observed", observed)
	if body = headed(body, operation, failure); status != operations.NoneDone {
		failure = nil
	}
	return body, failure, nil
}

// headed puts the status first, where a reader looks, and keeps a handler's fields from replacing it.
func headed(body *jsontree.Node, operation operations.Operation, firstFailure *fault.Error) *jsontree.Node {
	status := operation.Status()
	head := &jsontree.Node{Kind: jsontree.Object}
	head.Set("status", jsontree.NewString(string(status)))
	head.Set("operation_id", jsontree.NewString(operation.ID))
	switch status {
	case operations.OutcomeUnknown:
		head.Set("message", jsontree.NewString(unknownAdvice))
	case operations.Partial:
		head.Set("message", jsontree.NewString("Only part of this was done. Tell the person which. "+
			"The same call with no proof or idempotency_key offers the steps that were not sent, and never one that was done."))
	}
	if firstFailure != nil && status != operations.Partial {
		head.Set("cause", jsontree.NewString(firstFailure.Message))
	}
	for _, member := range head.Children {
		body.Remove(member.Key)
	}
	head.Merge(body)
	return head
}

// notDoneFirst orders a batch so that, if its result is cut short, what needs attention stays.
func notDoneFirst(operation operations.Operation) []operations.Step {
	if !operation.Batch {
		return operation.Steps
	}
	isDone := func(step operations.Step) bool { return step.State == operations.Done }
	return slices.Concat(
		slices.DeleteFunc(slices.Clone(operation.Steps), isDone),
		slices.DeleteFunc(slices.Clone(operation.Steps), func(step operations.Step) bool { return !isDone(step) }),
	)
}

// parsed reads JSON that this program stored. Nothing stored is null.
func parsed(stored []byte) *jsontree.Node {
	node, err := jsontree.Parse(stored)
	if err != nil {
		return &jsontree.Node{}
	}
	return node
}
