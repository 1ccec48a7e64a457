package tilopay

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
)

// Plan is a subscription plan. The shape in which Tilopay gives one is not
// documented, so it holds whatever could be recognised.
type Plan struct {
	ID    string
	Terms Terms
	// Tiers is nil if they could not be read.
	Tiers []Tier
	// Notices are the undocumented notify settings, which an edit hands back as they came.
	Notices []Notice
	// Raw is the whole answer.
	Raw *jsontree.Node
}

// Tier is one of a plan's prices, which Tilopay calls a modality.
type Tier struct {
	Title  string       `json:"title"`
	Amount money.Amount `json:"amount"`
}

// Notice is one of a plan's notify settings.
type Notice struct {
	Name  string
	Value json.RawMessage
}

type planRequest struct {
	ID string `json:"id"`
}

// Plan fetches one plan.
func (r *Reader) Plan(ctx context.Context, id string) (Plan, error) {
	reply, err := r.aboutPlan(ctx, GetPlan, id, planRequest{id})
	if err != nil {
		return Plan{ID: id}, err
	}
	object := findPlan(reply.Body, id)
	switch {
	case object == nil && holdsNoPlan(reply.Body):
		return Plan{ID: id}, noSuchPlan(id)
	case object == nil && reply.Expect("200", "success") != nil, !isPlan(object, id):
		return Plan{ID: id}, reply.Unexpected("plan " + id)
	}
	plan := Plan{ID: id, Terms: readTerms(object), Tiers: readTiers(object), Raw: reply.Body}
	if object == nil {
		return plan, nil
	}
	if object.Get("type") != nil && object == reply.Body && object.Get("status").Scalar() == "1" {
		delete(plan.Terms, TermStatus) // Beside the envelope's type, it may only mean that the request worked.
	}
	for _, member := range object.Children {
		if strings.HasPrefix(member.Key, "notify") && member.Kind != jsontree.Null {
			plan.Notices = append(plan.Notices, Notice{member.Key, member.Bytes()})
		}
	}
	return plan, nil
}

// aboutPlan makes a read that names a plan, and tells a plan that does not exist from other refusals.
func (r *Reader) aboutPlan(ctx context.Context, endpoint Endpoint, id string, request any) (Reply, error) {
	reply, err := r.Read(ctx, endpoint, request)
	if err == nil {
		err = reply.Refused()
	}
	if err == nil || fault.From(err).Fate != fault.Refused {
		return reply, err
	}
	// The error is undocumented. A bare HTTP 404 could be about the endpoint, so it does not count.
	message := strings.ToLower(reply.Message())
	absent := slices.ContainsFunc([]string{"not found", "not exist", "no exist", "no encontr", "no se encontr"},
		func(words string) bool {
			return strings.Contains(message, words)
		})
	if reply.Field("type") == "404" ||
		absent && strings.Contains(message, "plan") && !strings.Contains(message, "route") {
		return reply, noSuchPlan(id)
	}
	return reply, err
}

func noSuchPlan(id string) error {
	return fault.New(fault.NotFound, "Tilopay has no plan %s for this commerce. "+
		"tilopay_recurring_list_plans shows the known ones, and Tilopay's panel all", id)
}

// findPlan returns the object that describes the plan, however it is wrapped. Failing that, it returns
// another plan's, or nil.
func findPlan(body *jsontree.Node, id string) (found *jsontree.Node) {
	body.Walk(func(node *jsontree.Node) {
		isTier := node.Get("amount") != nil && node.Field("frecuency", "frequency") == ""
		if !isTier && node.Field("title", "frecuency", "frequency", "currency") != "" &&
			(found == nil || !isPlan(found, id)) {
			found = node
		}
	})
	return found
}

func isPlan(object *jsontree.Node, id string) bool {
	own := object.Field("id", "id_plan")
	return own == "" || own == id
}

// holdsNoPlan recognises an answer whose place for the plan is empty.
func holdsNoPlan(body *jsontree.Node) bool {
	place := body.Get("plan")
	return place != nil && place.Text == "" && len(place.Children) == 0
}

func readTiers(plan *jsontree.Node) (tiers []Tier) {
	for _, name := range []string{"modality", "modalities"} {
		list := plan.Get(name)
		if list != nil && list.Kind == jsontree.String {
			list, _ = jsontree.Parse([]byte(list.Text)) // A column of JSON, or else nil.
		}
		if list == nil || list.Kind != jsontree.Array {
			continue
		}
		for _, item := range list.Children {
			amount, ok := money.Read(item.Field("amount"))
			if !ok {
				return nil
			}
			tiers = append(tiers, Tier{item.Field("title", "name"), amount})
		}
		break
	}
	return tiers
}

// CreatePlan returns the new plan's id and its public sign-up URL. Tilopay makes another each time it is asked.
func (w *Writer) CreatePlan(ctx context.Context, terms Terms, tiers []Tier) (id, url string, err error) {
	type modality struct {
		Title  string      `json:"title"`
		Amount json.Number `json:"amount"`
	}
	modalities := make([]modality, len(tiers))
	for i, tier := range tiers {
		modalities[i] = modality{tier.Title, json.Number(tier.Amount.String())}
	}
	request := terms.request()
	request["modality"] = modalities
	request["notify"] = 0
	reply, err := w.Write(ctx, CreatePlan, request)
	if err == nil {
		err = reply.Expect("200", "success")
	}
	id = reply.Field("id", "id_plan")
	if err == nil && !IsRepeatID(id) {
		err = reply.Unexpected("id of the new plan")
	}
	return id, reply.Field("url"), err
}

// EditPlan replaces a plan's terms. Whether Tilopay clears an optional one that is left out is unknown.
func (w *Writer) EditPlan(ctx context.Context, id string, terms Terms, notices []Notice) error {
	request := terms.request()
	for _, notice := range notices {
		request[notice.Name] = notice.Value
	}
	request["id"] = id
	_, err := w.acknowledge(ctx, EditPlan, request)
	return err
}

// DeletePlan deletes a plan. What that does to its subscribers is not documented.
func (w *Writer) DeletePlan(ctx context.Context, id string) error {
	_, err := w.acknowledge(ctx, DeletePlan, planRequest{id})
	return err
}

// IsRepeatID reports whether text can be the id of a plan or a subscriber.
func IsRepeatID(text string) bool {
	return text != "" && text[0] != '0' && len(text) <= 20 && strings.Trim(text, "0123456789") == ""
}
