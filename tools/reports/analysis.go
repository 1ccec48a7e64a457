package reports

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
)

type periodFigures struct {
	Sales         int          `json:"sales"`
	Gross         money.Amount `json:"grossAmount"`
	Refunded      money.Amount `json:"refundedAmount"`
	AverageTicket money.Amount `json:"averageTicket"`
	ApprovalRate  *percentage  `json:"approvalRatePercent"`
	Sample        sample       `json:"sample"`
}

func (t *tally) figures() periodFigures {
	return periodFigures{t.sales.Count, t.sales.Amount, t.returns.Amount, t.sales.average(), t.approvalRate(), t.sample()}
}

// change is in percent of the previous period, and null where that had nothing.
type change struct {
	Gross         *percentage `json:"grossAmount"`
	Sales         *percentage `json:"sales"`
	AverageTicket *percentage `json:"averageTicket"`
}

type comparison struct {
	Current  periodFigures `json:"current"`
	Previous periodFigures `json:"previous"`
	Change   change        `json:"change_percent"`
	Trend    string        `json:"trend"`
	*peaks
	Projection *projection `json:"month_end_estimate,omitempty"`
}

type projection struct {
	Estimate     bool         `json:"is_estimate"`
	Gross        money.Amount `json:"grossAmount"`
	SoFar        money.Amount `json:"month_so_far"`
	DailyAverage money.Amount `json:"daily_average"`
}

type analysis struct {
	Current  tools.Period `json:"current_range"`
	Previous tools.Period `json:"previous_range"`
	report[comparison]
	Note string `json:"note"`
}

// stretches are the tallies of one currency that an analysis needs.
type stretches struct{ current, previous, month, recent tally }

// recentDays is two of each weekday.
const recentDays = 14

func analyzeSales(ctx context.Context, env *tools.Env, _ analyzeSalesArgs) (analysis, error) {
	zone := env.Settings.Zone
	now := env.Now.Truncate(time.Second).Add(time.Second).In(zone) // This second counts.
	if !env.Period.Start.Before(now) {
		return analysis{}, fault.New(fault.InvalidArguments, "the period has not begun, so there is nothing to compare; check startDate")
	}
	current, previous := equalSpans(env.Period, now)
	today := clock.StartOfDay(env.Now, zone)
	month := clock.Span{Start: clock.StartOfMonth(today, 0), End: now}
	recent := clock.Span{Start: clock.AddDays(today, -recentDays), End: today}
	all := clock.Span{Start: previous.Start, End: current.End}
	projects := !current.End.Before(now) && (env.Period.Name == "last_30_days" || !current.Start.After(month.Start))
	if projects {
		all.Start = slices.MinFunc([]time.Time{all.Start, recent.Start, month.Start}, time.Time.Compare)
	}
	currencies := perCurrency[stretches]{}
	seen, err := scanAround(ctx, env, all, func(m ledger.Movement) {
		count := func(span clock.Span, in func(*stretches) *tally) {
			if span.Contains(m.Date) {
				in(currencies.of(m.Currency)).add(&m, zone)
			}
		}
		count(current, func(s *stretches) *tally { return &s.current })
		count(previous, func(s *stretches) *tally { return &s.previous })
		if projects {
			count(month, func(s *stretches) *tally { return &s.month })
			count(recent, func(s *stretches) *tally { return &s.recent })
		}
	})
	compared := convert(currencies, func(s *stretches) comparison {
		c := compare(&s.current, &s.previous, current)
		if s.recent.sample().Sufficient {
			c.Projection = project(s, clock.StartOfMonth(today, 1).Sub(now))
		}
		return c
	})
	note := "A trend needs 30 sales on 5 days in both periods. "
	if projects {
		note += "month_end_estimate is not a fact: it continues the daily average of the last 14 whole days, and is left out where those have too few sales."
	} else {
		note += "For an estimate of the month's end, ask for this_month."
	}
	return analysis{tools.Period{Span: current}, tools.Period{Span: previous}, report[comparison]{compared, seen}, note}, err
}

// equalSpans returns what has passed of a period, and as long a time before it that starts at the same time of day.
func equalSpans(period tools.Period, now time.Time) (current, previous clock.Span) {
	current = period.Span
	if now.Before(current.End) {
		current.End = now
	}
	zone := current.Start.Location()
	back := func(days civilDay) clock.Span {
		return clock.Span{Start: daysEarlier(current.Start, int(days)), End: daysEarlier(current.End, int(days))}
	}
	first, _ := dayOf(current.Start, zone)
	last, _ := dayOf(current.End.Add(-time.Second), zone)
	days := last - first + 1
	switch monthBefore := civilDay(clock.AddDays(current.Start, -1).Day()); {
	case period.Name == "this_week":
		days = 7
	case period.Name == "this_month":
		days = max(days, monthBefore)
	case !back(days - 1).End.After(current.Start): // It starts within a day, and so touches one more than it lasts.
		days--
	}
	return current, back(days)
}

// flat is the change in gross sales, in percent, below which no direction is named.
const flat percentage = 5_00

func compare(current, previous *tally, span clock.Span) comparison {
	c := comparison{Current: current.figures(), Previous: previous.figures(), Trend: "insufficient_sample"}
	c.Change = change{
		Gross: percent(c.Current.Gross-c.Previous.Gross, c.Previous.Gross),
		Sales: percent(c.Current.Sales-c.Previous.Sales, c.Previous.Sales),
	}
	if c.Current.Sales > 0 {
		c.Change.AverageTicket = percent(c.Current.AverageTicket-c.Previous.AverageTicket, c.Previous.AverageTicket)
	}
	if !c.Current.Sample.Sufficient {
		return c
	}
	c.peaks = current.peaks(span)
	switch gross := c.Change.Gross; {
	case !c.Previous.Sample.Sufficient || gross == nil:
	case *gross >= flat:
		c.Trend = "up"
	case *gross <= -flat:
		c.Trend = "down"
	default:
		c.Trend = "flat"
	}
	return c
}

// peaks are when most is sold.
type peaks struct {
	Weekday string `json:"best_weekday"`
	Hour    int    `json:"best_hour"`
}

// peaks is nil if the sample is too small to name any.
func (t *tally) peaks(span clock.Span) *peaks {
	if !t.sample().Sufficient {
		return nil
	}
	return &peaks{weekdayName(best(t.weekdayAverages(span))), best(t.byHour[:])}
}

// weekdayAverages keeps a month's fifth Monday from making Monday its best day.
func (t *tally) weekdayAverages(span clock.Span) []sum {
	var occurrences [7]int64
	for day := range daysOf(span) {
		occurrences[day.weekday()]++
	}
	averages := make([]sum, 7)
	for n, total := range t.byWeekday {
		averages[n].Amount = total.Amount.Scale(1, occurrences[n])
	}
	return averages
}

func best(sums []sum) int {
	return slices.Index(sums, slices.MaxFunc(sums, func(a, b sum) int { return cmp.Compare(a.Amount, b.Amount) }))
}

func project(s *stretches, left time.Duration) *projection {
	recent, soFar := s.recent.sales.Amount, s.month.sales.Amount
	return &projection{true, soFar + recent.Scale(int64(left/time.Second), recentDays*secondsPerDay), soFar, recent.Scale(1, recentDays)}
}

// daysEarlier keeps the time of day. The start of a day stays one, even where the clocks skip midnight.
func daysEarlier(t time.Time, days int) time.Time {
	if t.Equal(clock.AddDays(t, 0)) {
		return clock.AddDays(t, -days)
	}
	return t.AddDate(0, 0, -days)
}
