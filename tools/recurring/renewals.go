package recurring

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/subscription"
)

const (
	batchSize = 20
	// mostNamed bounds the lists of those who are not in a batch, so that they never crowd out its links.
	mostNamed = 60
)

// batch is who gets a renewal link now, who must wait for another batch, and who cannot get one.
type batch struct {
	members, waiting []subscription.Subscriber
	// urls are the members' renewal pages.
	urls    []string
	skipped []skipped
}

type skipped struct {
	ID     string `json:"subscriber_id"`
	Reason string `json:"reason"`
	// cause is the error's code if no one is left.
	cause fault.Code
}

// gather picks the longest overdue or, given ids, exactly those.
func gather(plans []*subscription.Plan, ids []string, today string) (b batch, err error) {
	for _, id := range ids {
		s, err := onlySubscriber(plans, id, "")
		if err != nil {
			return b, fault.New(fault.From(err).Code, "subscriber_id %s: %v", id, err)
		}
		if !s.Overdue() && !undated(s) {
			b.skipped = append(b.skipped, skipped{id, "not overdue", fault.InvalidArguments})
		}
	}
	asked := map[[2]string]bool{}
	for _, s := range choose(plans, func(s subscription.Subscriber) bool {
		return (s.Overdue() || undated(s)) && (len(ids) == 0 || slices.Contains(ids, s.ID))
	}) {
		reason, cause, page := "", fault.InvalidArguments, [2]string{s.PlanID, s.Email}
		switch {
		case undated(s), s.Email == "", s.Status == tilopay.SubscriberUnknown:
			reason, cause = "their expiry, email or status could not be read", fault.UnexpectedResponse
		case !s.Plan.Bills(today):
			reason = "their plan is inactive or has ended"
		case asked[page]:
			reason = "the same email has another overdue subscription to the plan, and Tilopay gives one link per email"
		case len(b.members) == batchSize:
			b.waiting, asked[page] = append(b.waiting, s), true
		default:
			b.members, asked[page] = append(b.members, s), true
		}
		if reason != "" {
			b.skipped = append(b.skipped, skipped{s.ID, reason, cause})
		}
	}
	return b, nil
}

// fetchURLs drops a member who has no renewal page. The sign-up page is no substitute, since it would bill them twice.
func (b *batch) fetchURLs(ctx context.Context, env *tools.Env) error {
	members, urls := b.members, make([]string, len(b.members))
	var reads errgroup.Group
	reads.SetLimit(tilopay.Parallel)
	for i, s := range members {
		reads.Go(func() (err error) {
			_, urls[i], err = env.Tilopay.SubscriptionURLs(ctx, s.PlanID, s.Email)
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return err
	}
	b.members = nil
	for i, s := range members {
		if urls[i] == "" {
			b.skipped = append(b.skipped, skipped{s.ID, "Tilopay gave no renewal URL", fault.UnexpectedResponse})
			continue
		}
		b.members, b.urls = append(b.members, s), append(b.urls, urls[i])
	}
	return nil
}

func (b *batch) waitingIDs() (ids []string) {
	for _, s := range b.waiting[:min(len(b.waiting), mostNamed)] {
		ids = append(ids, s.ID)
	}
	return ids
}
