package doctor

import (
	"cmp"
	"context"
	"strings"
	"time"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/state/settings"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools/merchant/subscription"
)

// Answer is the shape of one endpoint's reply. No text in it comes from Tilopay.
type Answer struct {
	Endpoint string `json:"endpoint"`
	// Outcome is "answered", "refused", an error's code, or why the endpoint was not asked.
	Outcome string `json:"outcome"`
	Status  int    `json:"http_status,omitempty"`
	// Unknown means that no shape is expected, so every field is news.
	Unknown bool    `json:"shape_unknown,omitempty"`
	Fields  []Field `json:"fields,omitempty"`
}

// Samples are records to ask about. Probe looks for any that are left empty.
type Samples struct{ Link, Plan string }

// The fields that the client expects, in the notation of Field.Path. A name after a list is one of its rows'.
const (
	envelope      = "type message "
	movement      = " orderNumber amount currency code response auth capture type environment date card last"
	expectList    = envelope + "response[] id email" + movement
	expectConsult = envelope + "response[] id_tilopay merchantId commission iva_commission retention_iva " +
		"retention_rent cost cost_iva net_to_liquidate" + movement
	expectLink = "type detail. id reference amount currency type client payments[] id amount currency code " +
		"response auth card email create"
	expectMembers = envelope + "suscriptor[] id name lastname email modality amount expire coupon status create"
	expectURLs    = "type url_register url_renew"
)

// probeDays is far enough back to find a sale in a quiet shop.
const probeDays = 14

// Probe calls each read endpoint once, through a reader that can call no other, and describes the replies.
func Probe(
	ctx context.Context, session *installation.Session, commerce operators.Commerce, samples Samples,
) ([]Answer, error) {
	rules, err := settings.Load(ctx, session.DB, commerce.Name)
	if err != nil {
		return nil, err
	}
	if _, err := session.Tilopay(commerce)(ctx); err != nil {
		return nil, err
	}
	if samples, err = samples.orKnown(ctx, session, commerce.Name); err != nil {
		return nil, err
	}
	p := prober{api: tilopay.NewReader(session.Tilopay(commerce), rules.APIZone)}
	now := session.Now().In(rules.APIZone)
	order := ""
	for environment, label := range []string{" (production)", " (test)"} {
		list := p.ask(ctx, tilopay.ConsultTransactions, expectList, request{
			Start:        now.AddDate(0, 0, -probeDays).Format(time.DateTime),
			End:          now.Add(widestGap).Format(time.DateTime),
			OnlyApproved: new(0),
			Environment:  &environment,
		})
		p.answers[environment].Endpoint += label
		order = cmp.Or(order, ledger.Classify(tilopay.Row{OrderNumber: first(list, "orderNumber")}).Order)
	}
	p.askAbout(ctx, tilopay.Consult, expectConsult, request{Order: order, Merchant: new("")}, order,
		"no recent transaction")
	p.askAbout(ctx, tilopay.LinkDetail, expectLink, request{ID: samples.Link}, samples.Link,
		"no link is known; pass --link")
	item := first(p.ask(ctx, tilopay.CatalogList, "", request{Limit: "20"}), "id")
	p.askAbout(ctx, tilopay.CatalogItem, "", request{ID: item}, item, "no catalogue item")
	p.ask(ctx, tilopay.IntegrationSetting, "", request{})
	const noPlan = "no plan is known; pass --plan"
	p.askAbout(ctx, tilopay.GetPlan, "", request{ID: samples.Plan}, samples.Plan, noPlan)
	p.askAbout(ctx, tilopay.GetSubscribers, expectMembers, request{ID: samples.Plan}, samples.Plan, noPlan)
	p.askAbout(ctx, tilopay.RecurrentURL, expectURLs, request{ID: samples.Plan, Email: "probe@example.com"},
		samples.Plan, noPlan)
	p.ask(ctx, tilopay.CollectGroups, "", request{})
	p.ask(ctx, tilopay.CollectAffiliates, "", request{Group: new(0)})
	batch := first(p.ask(ctx, tilopay.CollectBatches, "", request{}), "code")
	p.askAbout(ctx, tilopay.CollectBatch, "", request{Code: batch}, batch, "no collection")
	return p.answers, ctx.Err()
}

func (s Samples) orKnown(ctx context.Context, session *installation.Session, commerce string) (Samples, error) {
	plans, err := subscription.Known(ctx, session.DB.Of(commerce))
	s.Plan = cmp.Or(s.Plan, cmp.Or(plans...))
	if err == nil && s.Link == "" { // The oldest is the likeliest to have payments.
		_, err = session.DB.Get(ctx, &s.Link,
			"SELECT id FROM links WHERE commerce = ? AND deleted = 0 ORDER BY created LIMIT 1", commerce)
	}
	return s, err
}

// request has the fields of every read endpoint.
type request struct {
	ID           string  `json:"id,omitempty"`
	Order        string  `json:"orderNumber,omitempty"`
	Merchant     *string `json:"merchantId,omitempty"`
	Start        string  `json:"startDate,omitempty"`
	End          string  `json:"endDate,omitempty"`
	OnlyApproved *int    `json:"onlyAproved,omitempty"`
	Environment  *int    `json:"environment,omitempty"`
	Limit        string  `json:"limit,omitempty"`
	Email        string  `json:"email,omitempty"`
	Group        *int    `json:"group,omitempty"`
	Code         string  `json:"code,omitempty"`
}

type prober struct {
	api     *tilopay.Reader
	answers []Answer
}

// ask records an endpoint's answer, and returns the body unless it is an error. An error's message may hold
// values, so only its code is kept.
func (p *prober) ask(ctx context.Context, endpoint tilopay.Endpoint, expected string, fields request) *jsontree.Node {
	reply, err := p.api.Read(ctx, endpoint, fields)
	answer := Answer{Endpoint: endpoint.Name(), Outcome: "answered", Status: reply.Status, Unknown: expected == ""}
	if err == nil {
		err = reply.Refused()
	}
	if err != nil {
		failure := fault.From(err)
		answer.Outcome = string(failure.Code)
		expected = ""
		if failure.Fate == fault.Refused {
			answer.Outcome = "refused"
		}
	}
	if reply.Body != nil {
		answer.Fields = compare(shapeOf(reply.Body), paths(expected))
	}
	p.answers = append(p.answers, answer)
	if err != nil {
		return nil
	}
	return reply.Body
}

// askAbout is ask for an endpoint that needs a record to name.
func (p *prober) askAbout(
	ctx context.Context, endpoint tilopay.Endpoint, expected string, fields request, sample, lacking string,
) {
	if sample == "" {
		p.answers = append(p.answers, Answer{Endpoint: endpoint.Name(), Outcome: "not asked: " + lacking})
		return
	}
	p.ask(ctx, endpoint, expected, fields)
}

// first returns the first value that a field has in the rows of any list.
func first(body *jsontree.Node, name string) (value string) {
	if body == nil {
		return ""
	}
	body.Walk(func(node *jsontree.Node) {
		for i := 0; node.Kind == jsontree.Array && value == "" && i < len(node.Children); i++ {
			value = node.Children[i].Get(name).Scalar()
		}
	})
	return value
}

// paths spells out a list of expected fields.
func paths(expected string) (all []string) {
	parent := ""
	for name := range strings.FieldsSeq(expected) {
		switch {
		case strings.HasSuffix(name, "[]"):
			all = append(all, strings.TrimSuffix(name, "[]"), name)
			parent = name + "."
		case strings.HasSuffix(name, "."):
			all = append(all, strings.TrimSuffix(name, "."))
			parent = name
		default:
			all = append(all, parent+name)
		}
	}
	return all
}
