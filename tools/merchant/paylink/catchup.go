package paylink

import (
	"context"
	"slices"
	"strconv"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/money"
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

// Sales holds the date of the newest sale of each amount, among those not known to have paid anything of ours.
// A link can only have been paid since it was last read if such a sale has its amount, which spares asking the rest.
type Sales map[money.Money]time.Time

// Add notes a sale.
func (s Sales) Add(sum money.Money, date time.Time) {
	if date.After(s[sum]) {
		s[sum] = date
	}
}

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
	var suspects []Link
	for _, link := range links {
		if sales[link.Money].After(link.unseenSince()) {
			suspects = append(suspects, link.Link)
		}
	}
	states, err := ReadAll(ctx, env, suspects[:min(limit, len(suspects))])
	for _, state := range states {
		if state.Status != CannotTell {
			asked++
		}
	}
	return asked, len(suspects) - asked, err
}

// Owed returns the open charges with few requests, given the sales since a date. It asks only about
// those that may have been paid, up to a limit, and gives the rest of them the status CannotTell.
func Owed(ctx context.Context, env *tools.Env, sales Sales, since time.Time, limit int) ([]State, error) {
	links, err := payables(ctx, env)
	if err != nil {
		return nil, err
	}
	var (
		states   []State
		suspects []Link
	)
	for _, link := range links {
		unseen := link.unseenSince()
		mayBePaid := sales[link.Money].After(unseen) || unseen.Before(since)
		switch {
		case link.Reusable, link.PaidElsewhere && !mayBePaid:
			continue
		case !mayBePaid:
			states = append(states, State{Link: link.Link, Status: Unpaid})
		case len(suspects) < limit:
			suspects = append(suspects, link.Link)
		case !link.PaidElsewhere:
			states = append(states, State{Link: link.Link, Status: CannotTell, Doubt: "it was not checked"})
		}
	}
	read, err := ReadAll(ctx, env, suspects)
	return append(states, read...), err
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
