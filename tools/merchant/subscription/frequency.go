package subscription

import (
	"time"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay"
)

// Frequency is how often a plan charges.
type Frequency struct {
	Every lang.Text
	// PerYear is zero for a frequency that is not known.
	PerYear money.Amount

	months, days int
}

var frequencies = map[string]Frequency{
	"daily":          {lang.Text{EN: "every day", ES: "cada día"}, 365, 0, 1},
	"weekly":         {lang.Text{EN: "every week", ES: "cada semana"}, 52, 0, 7},
	"fortnightly":    {lang.Text{EN: "every fortnight", ES: "cada quincena"}, 24, 0, 15},
	"monthly":        {lang.Text{EN: "every month", ES: "cada mes"}, 12, 1, 0},
	"every_2_months": {lang.Text{EN: "every two months", ES: "cada dos meses"}, 6, 2, 0},
	"quarterly":      {lang.Text{EN: "every three months", ES: "cada tres meses"}, 4, 3, 0},
	"every_4_months": {lang.Text{EN: "every four months", ES: "cada cuatro meses"}, 3, 4, 0},
	"half_yearly":    {lang.Text{EN: "every six months", ES: "cada seis meses"}, 2, 6, 0},
	"yearly":         {lang.Text{EN: "every year", ES: "cada año"}, 1, 12, 0},
}

// FrequencyOf looks a frequency up by its name. One that is not known lasts a month.
func FrequencyOf(name string) Frequency {
	if frequency, known := frequencies[name]; known {
		return frequency
	}
	return Frequency{Every: lang.T("each period", "cada período"), months: 1}
}

// Frequency is how often the plan charges.
func (p *Plan) Frequency() Frequency { return FrequencyOf(p.Term(tilopay.TermFrequency)) }

// Days is the length of a period, in months of 30 days.
func (f Frequency) Days() int { return 30*f.months + f.days }

// After returns the YYYY-MM-DD that is one period after another. A month after 31 January is the end of February.
func (f Frequency) After(date string) string {
	start, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return ""
	}
	end := start.AddDate(0, f.months, 0)
	if end.Day() != start.Day() {
		end = end.AddDate(0, 0, -end.Day())
	}
	return end.AddDate(0, 0, f.days).Format(time.DateOnly)
}
