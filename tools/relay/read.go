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
	fields *jsontree.Node
	png    []byte
}

func (p passed) MarshalJSON() ([]byte, error) { return redact.Foreign{Node: p.fields}.MarshalJSON() }

func (p passed) PNG() []byte { return p.png }

// listed is passed with a list, which the gate pages.
type listed struct {
	passed
	Items tools.List[redact.Foreign] `json:"items"`
}

// setAside renames the server's fields that would read as the gate's own words.
func setAside(fields *jsontree.Node, more ...string) *jsontree.Node {
	ours := append(more, "error", "requires_confirmation", "operation_id", "sandbox", "left_out", "coverage")
	for _, member := range fields.Children {
		// Tilopay's skills read commerce.liquidation, so an object stays.
		if slices.Contains(ours, member.Key) || member.Key == "commerce" && member.Kind != jsontree.Object {
			member.Key = "remote_" + member.Key
		}
	}
	return fields
}

func (r *request) read(ctx context.Context) (any, error) {
	if !r.tool.Paged {
		reply, err := r.session.Read(ctx, r.tool.Name, r.args)
		if err != nil {
			return nil, err
		}
		return passed{setAside(reply.Body), reply.PNG}, nil
	}
	started := time.Now()
	listing, err := r.session.List(ctx, r.tool.Name, r.args, func(rows []*jsontree.Node) bool {
		return len(rows) >= mostRows || time.Since(started) > listTime
	})
	unlisted := fault.Is(err, fault.UnexpectedResponse) && listing.First.Body != nil && listing.Rows == nil
	if err != nil && !unlisted {
		return nil, err
	}
	fields := setAside(listing.First.Body, "items", "total")
	if unlisted {
		fields.Set("coverage", jsontree.NewString("The hosted server's answer holds no list that could be paged. This is its answer as it came, and may be only a first page."))
		return passed{fields: fields}, nil
	}
	// The server's paging fields describe its first page, not ours.
	for _, key := range []string{"page", "limit", "offset", "has_more", "hasMore", "nextCursor", "pagination"} {
		fields.Remove(key)
	}
	if !listing.Complete {
		fields.Set("coverage", jsontree.NewString("The hosted server may have more than total counts. Narrow the call if it takes filters, or use Tilopay's portal."))
	}
	rows := tools.Map(tools.ListOf(listing.Rows), func(row *jsontree.Node) redact.Foreign { return redact.Foreign{Node: row} })
	return listed{passed{fields: fields}, rows}, nil
}

// deferred is a result that is not worked out until the gate encodes it, which is after approval.
type deferred func() (*jsontree.Node, error)

func (d deferred) MarshalJSON() ([]byte, error) {
	fields, err := d()
	if err != nil {
		return nil, err
	}
	return fields.Bytes(), nil
}

func (r *request) planReveal(ctx context.Context) (*tools.Plan, error) {
	return &tools.Plan{
		Resource: tools.Resource{Kind: "bank_account", ID: r.text(hosted.Account), Personal: true},
		Preview: confirm.Preview{
			Summary: lang.T("Show a bank account's whole number", "Mostrar el número completo de una cuenta bancaria"),
			Details: r.details(),
			Consequence: lang.T("The whole IBAN appears in this conversation, where the AI provider may keep it.",
				"El IBAN completo aparece en esta conversación, donde el proveedor de IA puede conservarlo."),
		},
		Result: deferred(func() (*jsontree.Node, error) {
			return look(ctx, r.Env, func(session *hosted.Session) (*jsontree.Node, error) {
				reply, err := session.Read(ctx, r.tool.Name, r.args)
				if err != nil {
					return nil, err
				}
				return redact.Foreign{Node: setAside(reply.Body), WholeAccounts: true}.Masked(), nil
			})
		}),
	}, nil
}
