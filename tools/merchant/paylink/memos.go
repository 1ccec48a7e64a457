package paylink

import (
	"context"
	"encoding/json"

	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/tools"
)

// What has been learned is kept: it spares asking again, and Tilopay forgets the payments of a deleted link.
const (
	// paymentTopic holds each approved payment, even one still in doubt, under "link id/payment id".
	paymentTopic = "link.payment"
	// paidTopic holds, under the id of each charge that has been paid, the order that paid it.
	paidTopic = "link.paid"
	// ownTopic marks the digests of the addresses that Tilopay gave for this commerce.
	ownTopic = "link.own"
)

// paymentMemo is a payment as it is stored. Memos of format 1 have the payer's email in clear, in the Payment.
type paymentMemo struct {
	Payment
	SealedEmail []byte `json:"sealed_email,omitempty"`
}

func encodePayment(env *tools.Env, payment Payment) ([]byte, error) {
	sealed, err := env.Sealer.Seal(payment.Email)
	if err != nil {
		return nil, err
	}
	payment.Email = ""
	return json.Marshal(paymentMemo{payment, sealed})
}

// remembered returns a link's payments that have been seen before.
func remembered(ctx context.Context, env *tools.Env, id string) (payments []Payment, err error) {
	var memos []database.JSON[paymentMemo]
	err = env.DB.Select(ctx, &memos, "SELECT value FROM memos WHERE topic = ?1 AND key > ?2 || '/' AND key < ?2 || '0'",
		paymentTopic, id)
	if err != nil {
		return nil, err
	}
	for _, memo := range memos {
		payment := memo.V.Payment
		if memo.V.SealedEmail != nil {
			if err := env.Sealer.Open(memo.V.SealedEmail, &payment.Email); err != nil {
				return nil, err
			}
		}
		payments = append(payments, payment)
	}
	return payments, nil
}

// remember keeps what reading these links has newly shown.
func remember(ctx context.Context, env *tools.Env, states []State) error {
	payments := map[string]string{}
	paid := map[string]string{}
	for _, state := range states {
		for _, payment := range state.Payments {
			if !payment.fresh {
				continue
			}
			if payment.Status == CannotTell {
				payment.Doubt = unlisted // Today's reason may not be the next reading's.
			}
			encoded, err := encodePayment(env, payment)
			if err != nil {
				return err
			}
			payments[state.ID+"/"+payment.ID] = string(encoded)
			if state.Status == Paid {
				paid[state.ID] = state.With(Paid)[0].Order
			}
		}
	}
	if err := env.Memos.Keep(ctx, paidTopic, paid); err != nil {
		return err
	}
	if err := env.Memos.Keep(ctx, paymentTopic, payments); err != nil {
		return err
	}
	return rememberAsked(ctx, env, states)
}

// ByOrder returns the link that each order has been seen to pay. It asks Tilopay nothing.
func ByOrder(ctx context.Context, env *tools.Env) (map[string]*Link, error) {
	var payments []struct {
		Link
		Order string `db:"paid_order"`
	}
	err := env.DB.Select(ctx, &payments, `SELECT link.*, value ->> 'orderNumber' AS paid_order
		FROM memos CROSS JOIN (`+selectLinks+`true) AS link ON link.id = substr(key, 1, instr(key, '/') - 1)
		WHERE topic = ? AND value ->> 'status' = ? AND value ->> 'orderNumber' <> ''`, paymentTopic, Paid)
	links := make(map[string]*Link, len(payments))
	for i, payment := range payments {
		links[payment.Order] = &payments[i].Link
	}
	return links, err
}

// Vouch notes that Tilopay itself gave these addresses for this commerce, as it does for the
// items of its panel, so that sharing them needs no more approval than sharing a link made here.
func Vouch(ctx context.Context, env *tools.Env, urls ...string) error {
	digests := map[string]string{}
	for _, url := range urls {
		digests[env.Sealer.Digest(ownTopic, url)] = ""
	}
	return env.Memos.Keep(ctx, ownTopic, digests)
}

// Vouched reports whether Vouch was told of an address.
func Vouched(ctx context.Context, env *tools.Env, url string) (bool, error) {
	digest := env.Sealer.Digest(ownTopic, url)
	return env.DB.Get(ctx, new(int), "SELECT 1 FROM memos WHERE topic = ? AND key = ?", ownTopic, digest)
}
