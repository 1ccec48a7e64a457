package relay

import (
	"context"
	"slices"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/tilopay/hosted"
	"tilopay-mcp/tools"
)

// call is the part of an effect that is sent.
type call struct {
	Tool string         `json:"tool"`
	Pin  hosted.Pin     `json:"pin"`
	Args *jsontree.Node `json:"args"`
	// Proofs are the codes and tokens among the arguments. A stored effect is only ever observed, so it does without.
	Proofs *jsontree.Node `json:"-"`
}

// splitArgs sets the codes and tokens apart from the other arguments.
func (r *request) splitArgs() (public, proofs *jsontree.Node) {
	public = hosted.Object()
	proofs = hosted.Object()
	for _, arg := range r.pin.Args {
		value := r.args.Get(arg.Name)
		if value == nil {
			continue
		}
		if arg.Role.Secret() {
			proofs.Set(arg.Name, value)
		} else {
			public.Set(arg.Name, value)
		}
	}
	return public, proofs
}

func (r *request) call() call {
	c := call{Tool: r.tool.Name, Pin: r.pin}
	c.Args, c.Proofs = r.splitArgs()
	// A write is never resent, so a key is of no use unless the server insists on one.
	if key := r.pin.Arg(hosted.Key); key != nil && key.Required {
		c.Args.Set(key.Name, jsontree.NewString(tools.NewID("tm_")))
	}
	return c
}

func (c call) text(role hosted.Role) string { return c.Args.Get(c.Pin.Name(role)).Scalar() }

// send turns a request for confirmation that a second call can answer into an error: nothing has been done yet.
func (c call) send(ctx context.Context, wire *tools.Wire) (hosted.Reply, error) {
	args := hosted.Object()
	args.Merge(c.Args)
	args.Merge(c.Proofs)
	reply, err := wire.Relay.Write(ctx, c.Tool, c.Pin, args)
	if err != nil || !reply.AsksConfirmation() {
		return reply, err
	}
	// A pending transfer may use the same words for the bank's code, which another tool takes.
	pending := transferRecord(reply.Body).Field(transferIDFields()...) != ""
	wantsToken := c.Pin.Arg(hosted.RemoteToken) != nil && reply.Token() != ""
	wantsCode := c.Pin.Arg(hosted.RemoteCode) != nil && !pending
	if wantsToken || wantsCode {
		return reply, reply.Confirmation(c.Pin)
	}
	return reply, nil
}

var argumentLabels = map[string]lang.Text{
	"account_id":    {EN: "Account", ES: "Cuenta"},
	"approval_id":   {EN: "Approval", ES: "Aprobación"},
	"code":          {EN: "Code", ES: "Código"},
	"description":   {EN: "Description", ES: "Descripción"},
	"discount":      {EN: "Discount", ES: "Descuento"},
	"discount_type": {EN: "Kind of discount", ES: "Tipo de descuento"},
	"expires":       {EN: "Expires", ES: "Vence"},
	"max_uses":      {EN: "Most uses", ES: "Máximo de usos"},
	"plan_id":       {EN: "Plan", ES: "Plan"},
	"transfer_id":   {EN: "Transfer", ES: "Transferencia"},
}

// details shows every argument that will be sent, but for the roles that the preview has already shown.
func (r *request) details(shown ...hosted.Role) (details []confirm.Detail) {
	for _, arg := range r.pin.Args {
		value := r.args.Get(arg.Name)
		if value == nil || arg.Role.Secret() || arg.Role != "" && slices.Contains(shown, arg.Role) {
			continue
		}
		label, known := argumentLabels[arg.Name]
		if !known {
			label = lang.Plain(arg.Name)
		}
		text := value.Text
		if value.Kind.IsContainer() {
			text = string(value.Bytes())
		}
		details = append(details, confirm.Quoted(label.EN, label.ES, text))
	}
	return append(details, confirm.Quoted("Business at Tilopay", "Negocio en Tilopay", r.session.Business().Name))
}
