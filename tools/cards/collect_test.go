package cards_test

import (
	"fmt"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

const (
	listGroups     = "tilopay_saved_cards_list_groups"
	listAffiliates = "tilopay_saved_cards_list_affiliates"
	saveGroup      = "tilopay_saved_cards_save_group"
	editAffiliate  = "tilopay_saved_cards_edit_affiliate"
	signupURL      = "tilopay_saved_cards_create_signup_url"
)

// answer makes endpoints give these bodies from now on, as endpoint, body, endpoint, body.
func answer(c *harness.Client, pairs ...string) {
	c.Tilopay.Heal()
	for i := 0; i < len(pairs); i += 2 {
		c.Tilopay.Inject(sandbox.Fault{Endpoint: "collect/" + pairs[i], Body: pairs[i+1], Times: -1})
	}
}

func TestPlausibleShapesOfAList(t *testing.T) {
	c := harness.Gym(t)
	for _, body := range []string{
		`[{"id":1,"name":"A","amount":25,"currency":"usd","extra":"kept"}]`,
		`{"type":200,"response":[{"groupid":"1","name":"A","amount":"25.00","currency":"USD","extra":"kept"}]}`,
		`{"status":"success","data":{"groups":[{"groupId":1,"nombre":"A","monto":"25.0000","moneda":"USD","extra":"kept"}]}}`,
		`{"groups":{"current_page":1,"last_page":1,"next_page_url":null,"data":[{"id":1,"title":"A","base_amount":25.0,"currency":"USD","extra":"kept"}]}}`,
	} {
		answer(c, "get/groups", body)
		c.Call(listGroups, nil).Is("groups.0.id", "1", "groups.0.name", "A", "groups.0.amount", "25.00", "groups.0.currency", "USD", "groups.0.other.extra", "kept")
	}
	answer(c, "get/groups", `{"type":"200","mystery":{"7":"A","api_key":"hidden"}}`)
	c.Call(listGroups, nil).Is("other.mystery.7", "A", "groups", "", "total", "").Lacks("hidden")
	c.Call(chargeMany, ofGroups(7)).Fails("unexpected_response")
	answer(c, "get/groups", `{"data":[{"id":1,"amount":"25,000","currency":"CRC"}],"last_page":2}`)
	c.Call(listGroups, nil).Is("groups.0.amount", "", "groups.0.other.amount", "25,000").Has("Only the first page")
	c.Call(chargeMany, ofGroups(1)).Fails("unexpected_response")
	answer(c, "get/groups", `{"type":403,"message":"Collect is not enabled","groups":[]}`)
	c.Call(listGroups, nil).Fails("provider_error", "not enabled")
	answer(c, "get/groups", `{"success":false,"message":"Try later","data":[]}`)
	c.Call(listGroups, nil).Fails("unexpected_response", "Try later")
}

func TestAffiliatesShowFourDigitsAtMost(t *testing.T) {
	c := harness.Gym(t)
	answer(c, "get/affiliates", `[{"id":1,"token":"MARKED-token","method":{"masked":"411111XXXXXX1111","bin":411111,"number":"4111111111111111"}}]`)
	c.Call(listAffiliates, nil).Is("affiliates.0.other.method.masked", "****1111").Lacks("411111")
}

func TestGroupIsNotChargedOnDoubtfulFacts(t *testing.T) {
	c := harness.Gym(t)
	const group = `[{"id":1,"name":"A","amount":"10","currency":"USD"}]`
	for _, doubtful := range [][2]string{
		{group, `[{"id":1,"group":1},{"id":2,"group":2}]`},
		{group, `[{"id":1,"group":1},{"id":2,"group":null}]`},
		{group, `[{"email":"no-id@example.com"}]`},
		{group, `{"data":[{"id":1}],"next_page_url":"https://app.tilopay.com/?page=2"}`},
		{`[{"id":1,"amount":"10","currency":"USD","members":1}]`, `[{"id":1},{"id":2}]`},
		{`[{"id":1,"amount":"10"}]`, `[{"id":1}]`},
		{`[{"id":1,"amount":"25.000","currency":"CRC"}]`, `[{"id":1}]`},
	} {
		answer(c, "get/groups", doubtful[0], "get/affiliates", doubtful[1])
		c.Call(chargeMany, ofGroups(1)).Fails("unexpected_response")
	}
	answer(c, "get/groups", group, "get/affiliates", `[{"id":1,"group":"A"},{"affiliateid":2,"groups":[{"id":1},{"id":5}]},{"id":3}]`)
	c.Do(chargeMany, ofGroups(1)).Done().Is("requested.USD", "30.00")
}

func TestPlausibleAnswersToACharge(t *testing.T) {
	c := harness.Gym(t)
	for i, shape := range []struct{ reply, detail, status, outcome string }{
		{`{"type":200}`, `{"data":[{"response_code":1}]}`, "done", "approved"},
		{`{"success":true,"data":{"code":"abc"}}`, `[{"code":"abc","status":"Pending"}]`, "done", "pending"},
		{`{"type":"success"}`, `[{"status":1}]`, "done", "unclear"},
		{`{"type":200}`, `[{"status":"Retrying","code":"51"}]`, "done", "unclear"},
		{`{"type":200}`, `[{"status":"Approved","environment":"Test"}]`, "done", "test_mode"},
		{`"ok"`, `{"type":500}`, "done", "unclear"},
		{`{"type":200}`, `[{"estado":"Rechazada"}]`, "failed", ""},
	} {
		answer(c, "set/payments", shape.reply, "get/massive/detail", shape.detail)
		c.Do(chargeMany, args{"reason": "x", "users": []args{{"id": 1, "amount": fmt.Sprint(100 + i)}}}).
			Is("items.0.status", shape.status, "items.0.observed.outcome", shape.outcome)
	}
	for i, doubtful := range []string{`{"type":200,"error":"Something"}`, `{"type":200,"status":422}`, `{"type":502,"status":1}`} {
		c.Advance(4 * time.Minute)
		answer(c, "set/payments", doubtful, "get/massive", `[]`)
		c.Do(chargeMany, args{"reason": "x", "users": []args{{"id": 1 + i}}}).Is("status", "outcome_unknown")
	}
}

func TestATestChargeInACollectionIsNotApproved(t *testing.T) {
	c := harness.Gym(t)
	answer(c, "get/massive/detail", `[{"status":"Approved","environment":"Test"},{"status":"Approved","environment":"Production"}]`)
	c.Call("tilopay_saved_cards_get_collection", args{"code": "abc"}).Is("outcomes.approved", "1", "outcomes.test_mode", "1", "charges.0.outcome", "test_mode")
}

func TestSaveGroup(t *testing.T) {
	c := harness.Gym(t)
	yoga := args{"name": "Yoga", "amount": "15000"}
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "collect/set/group", Drop: true})
	c.Call(saveGroup, yoga).Done().Is("group_id", "3", "currency", "CRC")
	c.Call(saveGroup, yoga.With("name", "yoga")).Is("status", "duplicate")
	c.Call(listGroups, nil).Is("total", "3")

	c.Tilopay.Inject(sandbox.Fault{Endpoint: "collect/edit/group", Drop: true})
	c.Do(saveGroup, args{"group_id": 3, "name": "Pilates"}).Done().Is("observed.amount", "15000.00")
	c.Call(saveGroup, args{"group_id": 3, "name": "Pilates"}).Is("status", "duplicate")
	c.Call(saveGroup, args{"group_id": 3, "amount": "9000"}).Is("approval", "token").Has("₡15,000", "₡9,000")
	for _, amount := range []string{"1.00", "2.00", "1.00"} { // Going back is no duplicate.
		c.Do(saveGroup, args{"group_id": 3, "amount": amount}).Done().Is("observed.amount", amount, "observed.name", "Pilates")
	}
	c.Call(saveGroup, args{"group_id": 3, "amount": "5", "currency": "USD"}).Fails("invalid_arguments", "cannot change")
	c.Call(saveGroup, args{"name": "Yoga"}).Fails("invalid_arguments", "amount")
	answer(c, "get/groups", `[{"id":3,"name":"Pilates"}]`)
	c.Call(saveGroup, args{"group_id": 3, "name": "Yoga"}).Fails("unexpected_response")
}

func TestEditAffiliate(t *testing.T) {
	c := harness.Gym(t)
	edit := args{"affiliate_id": email(0), "clear": []string{"phone"}, "company": "Café Mora"}
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "collect/edit/affiliate", Drop: true})
	c.Do(editAffiliate, edit).Done().Is("observed.phone", "", "observed.company", "Café Mora", "observed.city", "San José", "observed.base_amount", "25000.00")
	c.Call(editAffiliate, edit).Is("status", "duplicate")
	c.Call(editAffiliate, args{"affiliate_id": 1, "base_amount": "20000"}).Is("approval", "token")
	c.Call(editAffiliate, args{"affiliate_id": 1}).Fails("invalid_arguments")
	answer(c, "get/affiliates", `[{"id":1,"name":"Ana","lastname":null,"base_amount":5}]`)
	c.Call(editAffiliate, args{"affiliate_id": 1, "city": "Limón"}).Fails("unexpected_response", "company, phone, address, state, zipcode, country,")
	harness.Equal(t, "requests", c.Tilopay.Calls("collect/edit/affiliate"), 1)
}

func TestPages(t *testing.T) {
	c := harness.Gym(t)
	terms := args{"name": "Socios", "base_amount": "20", "currency": "USD", "amount_max_month": "60"}
	made := c.Call(signupURL, terms).Done()
	pages, err := c.Tilopay.Enrolments()
	c.Check(err)
	harness.Equal(t, "the page", pages[0], sandbox.Enrolment{URL: made.Get("url"), Name: "Socios", Currency: "USD", BaseAmount: 2000, MaxDaily: 2000, MaxMonthly: 6000})
	c.Call("tilopay_payment_link_qr", args{"link_url": made.Get("url")}).OK()
	c.Call(signupURL, terms).Is("status", "duplicate", "url", made.Get("url"))
	c.Call(signupURL, terms.With("amount_max_daily", "10")).Fails("invalid_arguments", "must not be over")
	answer(c, "set/urlgroup", `{"data":{"link":"https://tp.cr/c/1"}}`)
	c.Call(signupURL, args{"group_id": 1}).Done().Is("url", "https://tp.cr/c/1")
	answer(c, "set/urlgroup", `{"type":200}`)
	c.Call(signupURL, args{"group_id": 2}).Is("status", "outcome_unknown")

	const request = "tilopay_request_saved_card"
	eva := args{"email": "eva@example.com", "first_name": "Eva", "last_name": "Rojas"}
	c.Call(request, eva.With("return_url", "https://shop.example/card")).Fails("invalid_arguments", "allowed_hosts")
	c.Tilopay.Inject(sandbox.Fault{Endpoint: "processTokenize", Drop: true})
	c.Call(request, eva).Is("status", "outcome_unknown")
	c.Call(request, eva).Is("status", "outcome_unknown")
	c.Call(request, eva.With("allow_duplicate", true)).Done().Has("will NOT reach the merchant")
}
