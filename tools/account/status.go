package account

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
)

type status struct {
	// Credentials is "working", "rejected", or "unknown" when Tilopay did not answer.
	Credentials string `json:"credentials"`
	// Mode is the newest transaction's: "live", "test", or "unknown".
	Mode      string         `json:"mode"`
	NewestAt  string         `json:"newest_transaction,omitempty"`
	Channels  tools.Channels `json:"channels"`
	Attention []string       `json:"needs_attention"`
}

func accountStatus(ctx context.Context, env *tools.Env, _ accountStatusArgs) (s status, err error) {
	s = status{Credentials: "working", Mode: "unknown", Attention: []string{}}
	attend := func(needed bool, format string, args ...any) {
		if needed {
			s.Attention = append(s.Attention, fmt.Sprintf(format, args...))
		}
	}
	switch newest, err := newestRow(ctx, env); {
	case fault.Is(err, fault.NotConfigured) || err != nil && fault.From(err).Fate == fault.Refused:
		s.Credentials = "rejected"
		attend(true, "%v", err)
	case err != nil:
		s.Credentials = "unknown"
		attend(true, "%v", err)
	case newest.Test:
		s.Mode, s.NewestAt = "test", env.LocalTime(newest.Date)
		attend(true, "The newest transaction is a test. If the account is in test mode, customers cannot really pay; the switch is in Tilopay's panel.")
	case !newest.Date.IsZero():
		s.Mode, s.NewestAt = "live", env.LocalTime(newest.Date)
	}
	if s.Channels, err = env.Gate.Channels(ctx); err != nil {
		return s, err
	}
	attend(s.Channels.Codes == "", "This operator's codes have no way to the owner, who can add a mail server with `tilopay-mcp setup`.")
	attend(env.Operator.Misses >= confirm.MaxMisses, "This operator's codes are locked until the owner runs `tilopay-mcp operators enable %s`.", env.Operator.Name)
	stopped := env.Gate.WritesStopped(ctx)
	attend(stopped != nil, "%v", stopped)
	_, unknown, err := env.Gate.Operations(true).Page(ctx, 0, 0)
	attend(unknown > 0, "%d write(s) have an unknown outcome; see tilopay_list_operations.", unknown)
	return s, err
}

// newestRow looks at the last two days, and then at the week. With no transaction it returns the zero Row.
func newestRow(ctx context.Context, env *tools.Env) (newest tilopay.Row, err error) {
	const day = 24 * time.Hour
	for _, back := range []time.Duration{day, 7 * day} {
		// The span reaches into tomorrow, should api_timezone be wrong.
		span := clock.Span{Start: env.Now.Add(-back), End: env.Now.Add(day)}
		err = env.Ledger.Rows(ctx, span, func(row tilopay.Row) {
			if row.Date.After(newest.Date) {
				newest = row
			}
		})
		if err != nil || !newest.Date.IsZero() {
			break
		}
	}
	return newest, err
}

type identity struct {
	operators.Operator
	UsedToday money.Totals `json:"used_today"`
	LeftToday money.Totals `json:"left_today"`
}

func whoami(ctx context.Context, env *tools.Env, _ whoamiArgs) (identity, error) {
	me := identity{Operator: env.Operator, LeftToday: money.Totals{}}
	commerces, listErr := env.Gate.Commerces(ctx)
	used, err := env.Gate.UsedToday(ctx)
	me.Commerces, me.UsedToday = commerces, used
	for currency, limit := range me.CapDay {
		me.LeftToday[currency] = max(0, limit-used[currency])
	}
	return me, cmp.Or(listErr, err)
}
