package relay

import (
	"context"
	"slices"
	"time"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/tilopay/hosted"
	"tilopay-mcp/tools"
)

// A list is gathered whole, so that its total is true, unless it is longer or slower than this.
const (
	mostRows = 10_000
	listTime = 15 * time.Second
)

// passed is a result that holds the server's fields.
type passed struct {
	redact.Foreign
	png []byte
}

func (p passed) PNG() []byte { return p.png }

// listed is passed with a list, which the gate pages.
type listed struct {
	passed
	Items tools.List[redact.Foreign] `json:"items"`
}

// setAside passes the server's fields on, renaming those that would read as the gate's own words.
func setAside(fields *jsontree.Node, more ...string) redact.Foreign {
	ours := append(more, "error", "requires_confirmation", "operation_id", "sandbox", "left_out", "coverage", "path")
	for _, member := range fields.Children {
		// Tilopay's skills read commerce.liquidation, so an object stays.
		if slices.Contains(ours, member.Key) || member.Key == "commerce" && member.Kind != jsontree.Object {
			member.Key = "remote_" + member.Key
		}
	}
	return redact.Foreign{Node: fields}
}

func (r *request) read(ctx context.Context) (any, error) {
	if r.tool.Paged {
		return r.list(ctx)
	}
	reply, err := r.session.Read(ctx, r.tool.Name, r.args)
	if err != nil {
		return nil, err
	}
	return passed{setAside(reply.Body), reply.PNG}, nil
}

func (r *request) list(ctx context.Context) (any, error) {
	started := time.Now()
	listing, err := r.session.List(ctx, r.tool.Name, r.args, func(rows []*jsontree.Node) bool {
		return len(rows) >= mostRows || time.Since(started) > listTime
	})
	holdsNoList := fault.Is(err, fault.UnexpectedResponse) && listing.First.Body != nil && listing.Rows == nil
	if err != nil && !holdsNoList {
		return nil, err
	}
	fields := listing.First.Body
	result := passed{Foreign: setAside(fields, "items", "total")}
	if holdsNoList {
		fields.Set("coverage",
			jsontree.NewString("The hosted server's answer holds no list that could be paged. "+
				"This is its answer as it came, and may be only a first page."))
		return result, nil
	}
	// The server's paging fields describe its first page, not ours.
	for _, key := range []string{"page", "limit", "offset", "has_more", "hasMore", "nextCursor", "pagination"} {
		fields.Remove(key)
	}
	if !listing.Complete {
		fields.Set("coverage",
			jsontree.NewString("The hosted server may have more than total counts. "+
				"Narrow the call if it takes filters, or use Tilopay's portal."))
	}
	passOn := func(row *jsontree.Node) redact.Foreign { return redact.Foreign{Node: row} }
	return listed{result, tools.Map(tools.ListOf(listing.Rows), passOn)}, nil
}

func (r *request) planReveal(context.Context) (*tools.Plan, error) {
	return &tools.Plan{
		Resource: tools.Resource{Kind: "bank_account", ID: r.text(hosted.Account), Personal: true},
		Preview: confirm.Preview{
			Summary: lang.T("Show a bank account's whole number", "Mostrar el número completo de una cuenta bancaria"),
			Details: r.details(),
			Consequence: lang.T("The whole IBAN appears in this conversation, where the AI provider may keep it.",
				"El IBAN completo aparece en esta conversación, donde el proveedor de IA puede conservarlo."),
		},
		Fetch: r.reveal,
	}, nil
}

// reveal opens a session of its own, since the request's is closed by the time of approval.
func (r *request) reveal(ctx context.Context) (any, error) {
	reply, err := inSession(ctx, r.Env, func(session *hosted.Session) (hosted.Reply, error) {
		return session.Read(ctx, r.tool.Name, r.args)
	})
	if err != nil {
		return nil, err
	}
	account := setAside(reply.Body)
	account.WholeAccounts = true
	return account, nil
}
