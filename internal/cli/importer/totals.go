package importer

import (
	"strings"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/tools"
)

// markTotals finds the rows that add others up. A name that only starts like a total, such as
// "Total Repair", is a product's unless its price is the sum of two or more rows just above it.
func markTotals(env *tools.Env, entries []*entry) {
	totals := known().Words.Totals
	var sum money.Amount
	counted := 0
	// countAt gives, for each sum so far, how many prices made it.
	countAt := map[money.Amount]int{0: 0}
	for _, e := range entries {
		name := strings.TrimSuffix(e.name, ":")
		e.isTotal = totals.has(name)
		price, err := e.marked(env, "price")
		if e.isTotal || err != nil {
			continue
		}
		firstWord, _, _ := strings.Cut(name, " ")
		before, isSum := countAt[sum-price.Amount]
		if isSum && counted-before >= 2 && totals.has(firstWord) {
			e.isTotal = true
			continue
		}
		sum += price.Amount
		counted++
		countAt[sum] = counted
	}
}
