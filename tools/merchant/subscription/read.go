package subscription

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
)

// Coverage says which plans an answer rests on.
type Coverage struct {
	Plans  []string `json:"plan_ids"`
	Missed []Missed `json:"not_read,omitempty"`
	Note   string   `json:"note,omitempty"`
}

// Missed is a known plan that could not be read.
type Missed struct {
	PlanID string       `json:"plan_id"`
	Error  *fault.Error `json:"error"`
}

// HowToWiden tells an agent how a plan becomes known.
const HowToWiden = "Tilopay has no known list of plans, so only those made here, given in setup or once fetched by id are known. " +
	"To add one, call tilopay_recurring_get_plan with its id from Tilopay's panel."

// Get reads one plan and its subscribers, and makes the plan known.
func Get(ctx context.Context, env *tools.Env, id string) (*Plan, error) {
	if err := CheckID(id); err != nil {
		return nil, err
	}
	plan, err := read(ctx, env, id)
	if err != nil {
		return nil, err
	}
	return plan, keep(ctx, env, id)
}

// Describe is Get without the subscribers.
func Describe(ctx context.Context, env *tools.Env, id string) (plan *Plan, err error) {
	if err := CheckID(id); err != nil {
		return nil, err
	}
	plan = new(Plan)
	if plan.Plan, err = env.Tilopay.Plan(ctx, id); err != nil {
		return nil, err
	}
	plan.label, err = label(ctx, env, id)
	return plan, errors.Join(err, keep(ctx, env, id))
}

func keep(ctx context.Context, env *tools.Env, id string) error {
	return env.Memos.Keep(ctx, memoTopic, map[string]string{id: ""})
}

func read(ctx context.Context, env *tools.Env, id string) (*Plan, error) {
	var (
		plan  Plan
		rows  []tilopay.Subscriber
		reads errgroup.Group
	)
	reads.Go(func() (err error) {
		rows, err = env.Tilopay.Subscribers(ctx, id)
		return err
	})
	plan.Plan, plan.Unreadable = env.Tilopay.Plan(ctx, id)
	err := reads.Wait()
	switch {
	case len(rows) > 0:
	case fault.Is(plan.Unreadable, fault.NotFound), plan.Unreadable != nil && err == nil: // An empty list proves no plan.
		return nil, plan.Unreadable
	case fault.Is(err, fault.NotFound) && plan.Unreadable == nil:
		return nil, fault.New(fault.UnexpectedResponse, "Tilopay has the plan %s but would not list its subscribers; look in its panel", id)
	case err != nil:
		return nil, err
	}
	plan.enrol(rows, Today(env))
	plan.label, err = label(ctx, env, id)
	return &plan, err
}

func (p *Plan) enrol(rows []tilopay.Subscriber, today string) {
	paidUp := func(row tilopay.Subscriber) bool {
		return row.Status == tilopay.SubscriberActive && row.Expire >= today
	}
	current := map[string]bool{}
	for _, row := range rows {
		if paidUp(row) && row.Email != "" {
			current[row.Email] = true
		}
	}
	p.Subscribers = make([]Subscriber, len(rows))
	for i, row := range rows {
		p.Subscribers[i] = Subscriber{Subscriber: row, Plan: p, DaysLeft: DaysBetween(today, row.Expire), Replaced: current[row.Email] && !paidUp(row)}
	}
}

// Plans reads one plan or, given no id, every known one. Known plans that cannot be read
// are named in the coverage; if none can, that is an error. With no plan known, both are empty.
func Plans(ctx context.Context, env *tools.Env, id string) ([]*Plan, Coverage, error) {
	if id != "" {
		plan, err := Get(ctx, env, id)
		if err != nil {
			return nil, Coverage{}, err
		}
		return []*Plan{plan}, Coverage{Plans: []string{id}}, nil
	}
	ids, err := Known(ctx, env.DB, env.Commerce)
	if err != nil {
		return nil, Coverage{}, err
	}
	all, failures := make([]*Plan, len(ids)), make([]error, len(ids))
	var reads errgroup.Group
	reads.SetLimit(tilopay.Parallel)
	for i, id := range ids {
		reads.Go(func() error {
			all[i], failures[i] = read(ctx, env, id)
			return failures[i]
		})
	}
	err = reads.Wait()
	var plans []*Plan
	coverage := Coverage{Plans: []string{}, Note: HowToWiden}
	for i, id := range ids {
		if failures[i] != nil {
			coverage.Missed = append(coverage.Missed, Missed{id, fault.From(failures[i])})
			continue
		}
		plans, coverage.Plans = append(plans, all[i]), append(coverage.Plans, id)
	}
	if len(plans) > 0 {
		err = nil
	}
	return plans, coverage, err
}

// Subscribers lists the people of every known plan that can be read. Deleted subscribers are among them.
func Subscribers(ctx context.Context, env *tools.Env) (subscribers []Subscriber, _ Coverage, _ error) {
	plans, coverage, err := Plans(ctx, env, "")
	for _, plan := range plans {
		subscribers = append(subscribers, plan.Subscribers...)
	}
	return subscribers, coverage, err
}
