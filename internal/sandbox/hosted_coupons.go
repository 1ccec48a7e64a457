package sandbox

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"tilopay-mcp/internal/base/money"
)

func couponTools() []hostedTool {
	return []hostedTool{
		{name: "tilopay_recurring_list_coupons", arguments: "plan_id:integer", serve: (*request).listCoupons},
		{
			name: "tilopay_recurring_create_coupon", write: true, serve: (*request).createCoupon,
			arguments: "!plan_id:integer !code !discount_type:percent|fixed !discount:number expires max_uses:integer",
		},
		{
			name:      "tilopay_recurring_delete_coupon",
			arguments: "!coupon_id:integer",
			write:     true,
			serve:     (*request).deleteCoupon,
		},
	}
}

type coupon struct {
	ID       int          `json:"id"`
	Plan     string       `json:"plan_id"`
	Code     string       `json:"code"`
	Kind     string       `json:"discount_type"`
	Discount money.Amount `json:"discount"`
	Expires  string       `json:"expires,omitempty"`
	MaxUses  string       `json:"max_uses,omitempty"`
}

func (r *request) liveCoupons(plan string) []coupon {
	return slices.DeleteFunc(append([]coupon{}, r.Hosted.Coupons...), func(c coupon) bool {
		return slices.Contains(r.Hosted.Deleted, c.ID) || plan != "" && c.Plan != plan
	})
}

func (r *request) listCoupons() (object, error) {
	return object{"coupons": r.liveCoupons(r.text("plan_id"))}, nil
}

func (r *request) createCoupon() (object, error) {
	made := coupon{
		ID: 501 + len(r.Hosted.Coupons), Plan: r.text("plan_id"), Code: r.text("code"), Kind: r.text("discount_type"),
		Expires: r.text("expires"), MaxUses: r.text("max_uses"),
	}
	made.Discount, _ = r.amount("discount") // What cannot be read is zero.
	switch _, dateErr := time.Parse(time.DateOnly, made.Expires); {
	case !slices.ContainsFunc(r.Repeat.Plans, func(plan Plan) bool { return strconv.Itoa(plan.ID) == made.Plan }):
		return nil, errors.New("plan not found")
	case made.Discount <= 0 || made.Kind == "percent" && made.Discount > 100_00:
		return nil, errors.New("invalid discount")
	case made.Expires != "" && dateErr != nil:
		return nil, errors.New("invalid date: write expires as YYYY-MM-DD")
	case slices.ContainsFunc(r.liveCoupons(made.Plan), func(c coupon) bool {
		return strings.EqualFold(c.Code, made.Code)
	}):
		return nil, errors.New("this plan already has a coupon with that code")
	}
	r.Hosted.Coupons = append(r.Hosted.Coupons, made)
	return object{"coupon": made}, nil
}

func (r *request) deleteCoupon() (object, error) {
	for _, c := range r.liveCoupons("") {
		if strconv.Itoa(c.ID) == r.text("coupon_id") {
			r.Hosted.Deleted = append(r.Hosted.Deleted, c.ID)
			return object{"deleted": true, "id": c.ID}, nil
		}
	}
	return nil, errors.New("coupon not found")
}
