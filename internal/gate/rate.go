package gate

import (
	"context"
	"math"
	"strings"
	"time"

	"tilopay-mcp/audit"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
)

// limitRate counts a call against its operator's rate. It comes before every
// other check, or a switched-off or unknown operator could fill the audit log.
func (g *Gate) limitRate(ctx context.Context, t *trail) error {
	operator, err := operators.Get(ctx, t.session.DB, t.operatorName)
	if fault.Is(err, fault.NotFound) {
		t.operatorName = t.entry.Operator // It may be any text, so it is counted as it is logged.
		operator = operators.New(t.operatorName)
	} else if err != nil {
		return err
	}
	var wait time.Duration
	t.unwritable = t.session.DB.WriteUnsynced(ctx, func(ctx context.Context, tx *database.Tx) (err error) {
		wait, err = operator.CountCall(ctx, tx, t.now())
		return err
	})
	if t.unwritable != nil || wait == 0 {
		return nil
	}
	g.flooders.Store(operator.Name, true)
	t.logged = true // The whole flood becomes one entry.
	refusal := fault.New(fault.RateLimited, "the operator %s may make %d calls in a minute; wait, then try again",
		operator.Name, operator.Rate)
	refusal.RetryAfter = int(math.Ceil(wait.Seconds()))
	return refusal
}

func (o origin) logFlood(ctx context.Context, operator string) error {
	return o.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		return o.appendFlood(ctx, tx, operator)
	})
}

// appendFlood logs the rate-limit refusals that the operator has had since their last entry.
func (o origin) appendFlood(ctx context.Context, tx *database.Tx, operator string) error {
	count, err := operators.TakeRefusals(ctx, tx, operator)
	if count == 0 || err != nil {
		return err
	}
	if !strings.HasPrefix(operator, pseudonymMark) {
		operator = o.plain(operator)
	}
	return o.session.Log.Append(ctx, tx, o.now(), audit.Entry{
		Event:    audit.Call,
		Operator: operator,
		Decision: refused,
		Reason:   string(fault.RateLimited),
		Count:    int64(count),
	})
}
