package products

import (
	"context"
	"time"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/paylink"
	"tilopay-mcp/tools/merchant/product"
)

// edit changes a product's record and leaves its link alone.
type edit struct {
	Product product.Product
	// was is the price that its new name had, if any.
	was money.Money
}

func (edit) Kind() string       { return "product.edit" }
func (edit) Needs() tools.Needs { return tools.Needs{Scope: operators.Write} }

func (e edit) Gifts() []tools.Gift { return e.Product.CutFrom(e.was) }

func (e edit) Apply(ctx context.Context, tx *tools.Tx) (any, error) {
	return e.Product, product.Save(ctx, tx, e.Product)
}

// removal deletes a product's record. Its name is kept for its orders.
type removal struct{ ID string }

func (removal) Kind() string { return "product.remove" }

func (removal) Needs() tools.Needs {
	return tools.Needs{Scope: operators.Destructive, Approval: confirm.Token}
}

func (r removal) Apply(ctx context.Context, tx *tools.Tx) (any, error) {
	return struct {
		Exists bool `json:"exists"`
	}{}, product.Delete(ctx, tx, r.ID)
}

// retirement deletes a link that was made for a product. That takes a token
// where any other link takes a code, so only liveLinks may choose the link.
type retirement struct {
	paylink.Delete
	// Product, if set, is deleted together with this, its last link.
	Product string `json:"product,omitempty"`
}

func retire(p product.Product, link paylink.State, withProduct bool) tools.Step {
	effect := retirement{Delete: paylink.NewDelete(link)}
	if withProduct {
		effect.Product = p.ID
	}
	step := effect.Step()
	step.Effect = effect
	step.Locks = append(step.Locks, p.Locks()...)
	return step
}

func (retirement) Kind() string { return "product.retire" }

func (r retirement) Needs() tools.Needs {
	needs := removal{}.Needs()
	if !r.Gone {
		needs.As = "tilopay_delete_payment_link"
		needs.Incidental = true
	}
	return needs
}

// Observe keeps the old link's state apart from the new one's, with which it is merged.
func (r retirement) Observe(ctx context.Context, env *tools.Env, probe tools.Probe) (tools.Observation, error) {
	seen, err := r.Delete.Observe(ctx, env, probe)
	seen.State = struct {
		OldLink any `json:"old_link"`
	}{seen.State}
	return seen, err
}

func (r retirement) Record(ctx context.Context, tx *tools.Tx, receipt tools.Receipt) error {
	if err := r.Delete.Record(ctx, tx, receipt); err != nil || r.Product == "" {
		return err
	}
	return product.Delete(ctx, tx, r.Product)
}

// listingLag is how long a payment may take to reach the transaction list. It is generous, since Tilopay's
// time zone is unsure.
const listingLag = 24 * time.Hour

// liveLinks reads the links that were made for a product and not deleted here, which also keeps their payments.
func liveLinks(ctx context.Context, env *tools.Env, p product.Product) ([]paylink.State, error) {
	states, err := paylink.ReadMatching(ctx, env, paylink.Filter{Product: p.ID})
	for _, state := range states {
		if state.Err != nil {
			return nil, state.Err
		}
		for _, payment := range state.With(paylink.CannotTell) {
			if tilopay.Approved(payment.Code) && env.Now.Sub(payment.Date.Time()) < listingLag {
				return nil, fault.New(fault.Blocked,
					"the product has just been bought, and deleting its link now would lose that order: %s",
					payment.Doubt)
			}
		}
	}
	return states, err
}
