package paylink

import (
	"context"
	"slices"
	"strconv"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/tools"
)

// askedTopic holds, under each link's id, when Tilopay last said how it stands, or gone.
const (
	askedTopic = "link.asked"
	gone       = "gone"
)

const (
	// linkLag is how far a link's detail is allowed to trail the transaction list.
	linkLag = 10 * time.Minute
	// watchTime is how long a charge that was paid elsewhere is watched for a card payment too.
	watchTime = 60 * day
)

// payable is a link that can still be paid.
type payable struct {
	Link
	// Asked is zero if Tilopay never said how it stands.
	Asked         clock.Stamp `db:"asked"`
	PaidElsewhere bool        `db:"paid_elsewhere"`
}

// unseenSince is the moment from which a payment of the link would not be known.
func (p payable) unseenSince() time.Time {
	return max(p.Created, p.Asked).Time().Add(-linkLag)
}

func (p payable) couldBePaidBy(sale Sale) bool { return sale.Date.After(p.unseenSince()) }

// payables lists the open charges first, and in each kind those that have waited longest to be asked about.
func payables(ctx context.Context, env *tools.Env) (links []payable, err error) {
	err = env.DB.Select(ctx, &links, `SELECT link.*, CAST(coalesce(asked.value, 0) AS INTEGER) AS asked,
			other.debt IS NOT NULL AS paid_elsewhere
		FROM (`+selectLinks+`deleted = 0 AND NOT `+seenPaid+`) AS link
		LEFT JOIN memos AS asked ON asked.topic = ?1 AND asked.key = link.id
		LEFT JOIN paid_elsewhere AS other ON other.debt = link.number
		WHERE asked.value IS NOT ?2 AND coalesce(other.recorded, ?3) >= ?3
		ORDER BY reusable, paid_elsewhere, asked, created DESC`, askedTopic, gone, clock.At(env.Now.Add(-watchTime)))
	return links, err
}

// AnyPayable reports whether some link may have had a payment in a span that is not known here.
func AnyPayable(ctx context.Context, env *tools.Env, span clock.Span) (bool, error) {
	links, err := payables(ctx, env)
	return slices.ContainsFunc(links, func(link payable) bool { return link.unseenSince().Before(span.End) }), err
}

// CatchUp reads the links that the sales could have paid, up to a limit.
// It returns how many it read, and how many others it left or could not read.
func CatchUp(ctx context.Context, env *tools.Env, sales Sales, limit int) (asked, unchecked int, _ error) {
	if len(sales) == 0 {
		return 0, 0, nil
	}
	links, err := payables(ctx, env)
	if err != nil {
		return 0, 0, err
	}
	q, err := inquire(ctx, env, links, sales, time.Time{}, limit)
	for _, state := range q.read {
		if state.Status != CannotTell {
			asked++
		}
	}
	return asked, len(q.read) - asked + len(q.unchecked), err
}

// Owed returns the open charges with few requests, given the sales since a date. It asks only about
// those that may have been paid, up to a limit, and gives the rest of them the status CannotTell.
func Owed(ctx context.Context, env *tools.Env, sales Sales, since time.Time, limit int) ([]State, error) {
	links, err := payables(ctx, env)
	if err != nil {
		return nil, err
	}
	charges := slices.DeleteFunc(links, func(link payable) bool { return link.Reusable })
	q, err := inquire(ctx, env, charges, sales, since, limit)
	states := q.read
	add := func(links []payable, status Status, doubt string) {
		for _, link := range links {
			if !link.PaidElsewhere {
				states = append(states, State{Link: link.Link, Status: status, Doubt: doubt})
			}
		}
	}
	add(q.clear, Unpaid, "")
	add(q.unchecked, CannotTell, "a sale of its amount has not been traced yet")
	return states, err
}

// rememberAsked notes the links of which nothing is left in doubt.
func rememberAsked(ctx context.Context, env *tools.Env, states []State) error {
	asked := map[string]string{}
	for _, state := range states {
		switch {
		case !state.asked, state.Err != nil:
			continue
		case len(state.With(CannotTell)) > 0:
			asked[state.ID] = "0"
		case state.Gone:
			asked[state.ID] = gone
		default:
			asked[state.ID] = strconv.FormatInt(int64(clock.At(env.Now)), 10)
		}
	}
	return env.Memos.Keep(ctx, askedTopic, asked)
}

// inquiry sorts links by what is known of them, with as few requests as it can.
type inquiry struct {
	// read were asked about. unchecked may have been paid and were not. No sale can have paid the clear ones.
	read             []State
	unchecked, clear []payable
}

// inquire asks first about the links whose own customers paid their amount. That usually
// explains every sale, and clears the other links. Sales are known only from since on.
func inquire(
	ctx context.Context, env *tools.Env, links []payable, sales Sales, since time.Time, limit int,
) (inquiry, error) {
	var q inquiry
	likely, rest := split(links, sales.likelyPaid)
	if err := q.ask(ctx, env, likely, limit); err != nil {
		return q, err
	}
	sales.drop(q.read)
	suspects, clear := split(rest, func(link payable) bool {
		return sales.couldHavePaid(link) || link.unseenSince().Before(since)
	})
	q.clear = clear
	err := q.ask(ctx, env, suspects, limit)
	return q, err
}

func (q *inquiry) ask(ctx context.Context, env *tools.Env, links []payable, limit int) error {
	room := min(limit-len(q.read), len(links))
	var asked []Link
	for _, link := range links[:room] {
		asked = append(asked, link.Link)
	}
	states, err := ReadAll(ctx, env, asked)
	q.read = append(q.read, states...)
	q.unchecked = append(q.unchecked, links[room:]...)
	return err
}

func split(links []payable, test func(payable) bool) (passed, failed []payable) {
	for _, link := range links {
		if test(link) {
			passed = append(passed, link)
		} else {
			failed = append(failed, link)
		}
	}
	return passed, failed
}
