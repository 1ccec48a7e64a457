package tilopay

import (
	"context"
	"strings"

	"tilopay-mcp/internal/base/addr"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
)

// SubscriberStatus is what Tilopay's status text means.
type SubscriberStatus string

// The statuses of a subscriber. Failed payments show as a pause too.
const (
	SubscriberActive  SubscriberStatus = "active"
	SubscriberPaused  SubscriberStatus = "paused"
	SubscriberDeleted SubscriberStatus = "deleted"
	SubscriberUnknown SubscriberStatus = "unknown"
)

// Subscriber is one row of a plan's list. Deleted ones stay in it, so an email can have several.
type Subscriber struct {
	ID, PlanID        string
	Name, Email       string
	Tier, Coupon      string
	Status            SubscriberStatus
	StatusText, Since string
	// Amount is in the plan's currency. It is meaningful only if HasAmount.
	Amount    money.Amount
	HasAmount bool
	// Expire is the last day paid for, as YYYY-MM-DD. It is empty if the row has none that can be read.
	Expire string
	Raw    *jsontree.Node
}

func subscriberStatus(text string) SubscriberStatus {
	switch label := strings.ToLower(strings.TrimSpace(text)); {
	case label == "1", label == "active", label == "activo":
		return SubscriberActive
	case label == "3", strings.HasPrefix(label, "paus"):
		return SubscriberPaused
	case label == "4", strings.HasPrefix(label, "delete"), strings.HasPrefix(label, "eliminad"):
		return SubscriberDeleted
	}
	return SubscriberUnknown
}

// Subscribers lists a plan's subscribers. An empty list does not show that the plan exists.
func (r *Reader) Subscribers(ctx context.Context, planID string) ([]Subscriber, error) {
	reply, err := r.aboutPlan(ctx, GetSubscribers, planID, planRequest{planID})
	if err != nil {
		return nil, err
	}
	list := reply.Body.Get("suscriptor")
	if list == nil || list.Kind != jsontree.Array { // Unknown, which is not the same as none.
		return nil, reply.Unexpected("list of subscribers")
	}
	if len(list.Children) == 0 && reply.Field("type") != "" { // An error can come with its lists empty.
		return nil, reply.Expect("200", "success")
	}
	subscribers := make([]Subscriber, len(list.Children))
	for i, row := range list.Children {
		s := Subscriber{
			ID:         row.Field("id", "id_suscriptor"),
			PlanID:     planID,
			Name:       strings.TrimSpace(row.Field("name") + " " + row.Field("lastname")),
			Email:      strings.ToLower(strings.TrimSpace(row.Field("email"))),
			Tier:       row.Field("modality"),
			Coupon:     row.Field("coupon"),
			StatusText: row.Field("status"),
			Since:      readDate(row.Field("create")),
			Expire:     readDate(row.Field("expire")),
			Raw:        row,
		}
		s.Status = subscriberStatus(s.StatusText)
		s.Amount, s.HasAmount = money.Read(row.Field("amount"))
		subscribers[i] = s
	}
	return subscribers, nil
}

// SubscriptionURLs returns the pages on which an email can sign up to a plan and renew it. Either
// can be empty. The renewal URL holds that subscriber's token, so no error quotes it.
func (r *Reader) SubscriptionURLs(ctx context.Context, planID, email string) (register, renew string, err error) {
	reply, err := r.aboutPlan(ctx, RecurrentURL, planID, struct {
		planRequest
		Email string `json:"email"`
	}{planRequest{planID}, email})
	if err == nil {
		err = reply.Expect("200", "success")
	}
	if err != nil {
		return "", "", err
	}
	register = reply.Field("url_register")
	renew = reply.Field("url_renew")
	for _, url := range []string{register, renew} {
		if _, err := addr.SecureURL(url); url != "" && err != nil {
			return "", "", reply.Unexpected("secure web address")
		}
	}
	return register, renew, nil
}

// SetSubscriberStatus pauses, reactivates or deletes a subscriber.
func (w *Writer) SetSubscriberStatus(ctx context.Context, id string, status SubscriberStatus) error {
	endpoints := map[SubscriberStatus]Endpoint{
		SubscriberActive:  ReactivateSubscriber,
		SubscriberPaused:  PauseSubscriber,
		SubscriberDeleted: DeleteSubscriber,
	}
	_, err := w.acknowledge(ctx, endpoints[status], struct {
		ID string `json:"id_suscriptor"`
	}{id})
	return err
}

// EditSubscriber sets a subscriber's status and expiry, which Tilopay takes together.
func (w *Writer) EditSubscriber(ctx context.Context, id string, status SubscriberStatus, expire string) error {
	numbers := map[SubscriberStatus]string{SubscriberActive: "1", SubscriberPaused: "3", SubscriberDeleted: "4"}
	_, err := w.acknowledge(ctx, EditSubscriber, struct {
		ID     string `json:"id"`
		Status string `json:"status"`
		Expire string `json:"expire"`
	}{id, numbers[status], expire})
	return err
}
