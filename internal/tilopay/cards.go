package tilopay

import (
	"context"

	"tilopay-mcp/internal/base/addr"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/money"
)

// CardCharge is a charge on a saved card, with no customer present.
type CardCharge struct {
	OrderNumber string `json:"orderNumber"`
	money.Money
	Email    string `json:"email"`
	Token    string `json:"card"`
	HoldOnly bool   `json:"-"`
}

// CardAnswer is what Tilopay says of a CardCharge.
type CardAnswer struct{ ID, Auth, Code string }

// CardDeclined reports whether a charge's result code is known to mean that nothing moved.
func CardDeclined(code string) bool { return code == "0" || Rejected(code) }

// ChargeCard charges or holds. Tilopay turns down an order number that it has approved before.
func (w *Writer) ChargeCard(ctx context.Context, charge CardCharge) (CardAnswer, error) {
	reply, err := w.writeWithToken(ctx, ChargeSavedCard, charge.Token, struct {
		CardCharge
		Capture string `json:"capture"`
	}{charge, captureFlag(charge.HoldOnly)})
	if err == nil {
		err = reply.Expect("200")
	}
	// The type is 200 on a decline too.
	answer := CardAnswer{
		reply.Field("tilopayTransaction", "order_id", "tpt"),
		reply.Field("auth"),
		reply.Field("response"),
	}
	switch {
	case err != nil || answer.Code == "1":
		return answer, err
	case CardDeclined(answer.Code):
		declined := fault.New(fault.Declined, "the card was declined: %s", reply.Message()).With(fault.Refused)
		declined.Provider = answer.Code
		return answer, declined
	}
	return answer, reply.Unexpected("result code that is known")
}

func captureFlag(holdOnly bool) string {
	if holdOnly {
		return "0"
	}
	return "1"
}

// writeWithToken is Write for a request that holds a card token, which an error may echo.
func (w *Writer) writeWithToken(ctx context.Context, endpoint Endpoint, token string, request any) (Reply, error) {
	client, err := w.source(ctx)
	if err != nil {
		return Reply{}, fault.From(err).With(fault.Unsent)
	}
	client.secrets.Add(token)
	return w.Write(ctx, endpoint, request)
}

// RemoveSavedCard deletes a token from the merchant's vault.
func (w *Writer) RemoveSavedCard(ctx context.Context, email, token string) error {
	reply, err := w.writeWithToken(ctx, RemoveCard, token, struct {
		Email string `json:"email"`
		Token string `json:"token"`
	}{email, token})
	if err != nil {
		return err
	}
	return reply.acknowledged()
}

// CardRequest asks a customer to save a card. Tilopay sends its token to Redirect.
type CardRequest struct {
	Redirect  string `json:"redirect"`
	Email     string `json:"email"`
	Language  string `json:"language"`
	FirstName string `json:"firstName"`
	LastName  string `json:"lastName"`
}

// RequestCard returns the address of a page on which the customer saves a card.
func (w *Writer) RequestCard(ctx context.Context, request CardRequest) (string, error) {
	reply, err := w.Write(ctx, ProcessTokenize, struct {
		CardRequest
		Version string `json:"token_version"`
	}{request, "v2"})
	if err == nil {
		err = reply.Expect("100")
	}
	if err != nil {
		return "", err
	}
	if _, err := addr.SecureURL(reply.Field("url")); err != nil {
		return "", reply.Unexpected("address of a page")
	}
	return reply.Field("url"), nil
}
