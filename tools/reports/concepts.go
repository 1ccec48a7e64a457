package reports

import (
	"cmp"
	"maps"
	"slices"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/tools/merchant/sale"
)

type conceptSum struct {
	Concept string `json:"concept"`
	sum
	// Guessed counts the sales that are here only because a subscriber paid this plan's price.
	Guessed int `json:"guessed,omitempty"`
}

// concepts adds up one currency's sales by what was sold, as it was written.
type concepts struct {
	known   map[string]*conceptSum
	unknown sum
}

func (c *concepts) add(label sale.Label, amount money.Amount) {
	if label.Description == "" {
		c.unknown.add(amount)
		return
	}
	if c.known == nil {
		c.known = map[string]*conceptSum{}
	}
	total := c.known[label.Description]
	if total == nil {
		total = &conceptSum{Concept: label.Description}
		c.known[label.Description] = total
	}
	total.add(amount)
	if label.Guessed {
		total.Guessed++
	}
}

// mostConcepts is how many are listed for a currency.
const mostConcepts = 30

// conceptReport has three parts, which add up to the gross.
type conceptReport struct {
	Largest []conceptSum `json:"byConcept"`
	Rest    sum          `json:"other_concepts,omitzero"`
	Unknown sum          `json:"concept_unknown"`
}

// report joins the spellings that differ only in case or accents, and lists the largest first.
func (c *concepts) report() *conceptReport {
	joined := map[string]conceptSum{}
	for _, spelling := range slices.Sorted(maps.Keys(c.known)) {
		key := lang.Fold(spelling)
		part := c.known[spelling]
		total := joined[key]
		total.Concept = cmp.Or(total.Concept, spelling)
		total.join(part.sum)
		total.Guessed += part.Guessed
		joined[key] = total
	}
	ranked := slices.SortedFunc(maps.Values(joined), func(a, b conceptSum) int {
		return cmp.Or(cmp.Compare(b.Amount, a.Amount), cmp.Compare(a.Concept, b.Concept))
	})
	shown := min(mostConcepts, len(ranked))
	r := &conceptReport{Largest: append([]conceptSum{}, ranked[:shown]...), Unknown: c.unknown}
	for _, total := range ranked[shown:] {
		r.Rest.join(total.sum)
	}
	return r
}
