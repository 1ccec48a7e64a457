// Package relay serves every tool whose source is hosted, by passing it to
// Tilopay's hosted MCP server. Reads need only their catalog entry. Writes also
// need a plan here, since the gate cannot guard what it does not understand.
package relay

import (
	"context"
	"encoding/json"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/tilopay/hosted"
	"tilopay-mcp/tools"
)

// Toolset lists the handlers.
func Toolset() tools.Toolset {
	return tools.Toolset{
		Relay:   handler,
		Pinned:  pinnedParams,
		Effects: []tools.Outward{transfer{}, verdict{}, couponChange{}},
	}
}

// Wants describes the catalog's hosted tools, and the list that the ledger reads, for `connect` to look for.
func Wants(catalog *tools.Catalog) (wants []hosted.Want) {
	for _, tool := range catalog.Tools() {
		if tool.Source != tools.FromHosted {
			continue
		}
		want := hosted.Want{
			Name:     tool.Name,
			Write:    tool.Access != tools.ReadOnly,
			Paged:    tool.Paged,
			Approved: tool.Approval != confirm.None,
			Assumed:  tool.Assumed,
		}
		for _, param := range tool.AllParams()[len(tool.Params):] {
			want.Reserved = append(want.Reserved, param.Name)
		}
		wants = append(wants, want)
	}
	return append(wants, hosted.Want{Name: hosted.ListTransactions, Paged: true})
}

// request is one call of a hosted tool, with its session open and its pin checked.
type request struct {
	*tools.Env
	tool    *tools.Tool
	session *hosted.Session
	pin     hosted.Pin
	args    *jsontree.Node
}

func (r *request) text(role hosted.Role) string { return r.args.Get(r.pin.Name(role)).Scalar() }

func handler(tool *tools.Tool) tools.Handler {
	h := tools.Handler{Tool: tool.Name}
	plans := map[string]func(*request, context.Context) (*tools.Plan, error){
		hosted.GetAccountNumber: (*request).planReveal,
		hosted.SendTransfer:     (*request).planTransfer,
		hosted.ConfirmTransfer:  (*request).planConfirmation,
		hosted.DecideApproval:   (*request).planDecision,
		hosted.CreateCoupon:     (*request).planCoupon,
		hosted.DeleteCoupon:     (*request).planCouponRemoval,
	}
	// A write with no plan is left as a read, which the registry refuses to load.
	if plan := plans[tool.Name]; plan != nil {
		h.Plan = connected(tool, plan)
	} else {
		h.Read = connected(tool, (*request).read)
	}
	return h
}

// connected opens a session and checks the tool's pin before serve runs.
func connected[R any](
	tool *tools.Tool, serve func(*request, context.Context) (R, error),
) func(context.Context, *tools.Env, json.RawMessage) (R, error) {
	return func(ctx context.Context, env *tools.Env, raw json.RawMessage) (none R, _ error) {
		args, err := jsontree.Parse(raw)
		if err != nil {
			return none, err
		}
		return inSession(ctx, env, func(session *hosted.Session) (R, error) {
			pin, err := session.Pin(tool.Name)
			if err != nil {
				return none, err
			}
			if err := pin.Check(args); err != nil {
				return none, err
			}
			return serve(&request{Env: env, tool: tool, session: session, pin: pin, args: args}, ctx)
		})
	}
}

// inSession runs use in a session of its own.
func inSession[R any](ctx context.Context, env *tools.Env, use func(*hosted.Session) (R, error)) (none R, err error) {
	session, err := env.Hosted.Open(ctx)
	if err != nil {
		return none, err
	}
	defer session.Close()
	return use(session)
}
