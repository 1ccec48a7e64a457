// Package reports adds up the ledger: summaries, comparisons, closes and exports.
package reports

import (
	"context"

	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/export"
)

// Toolset lists the handlers.
func Toolset() tools.Toolset {
	return tools.Toolset{
		Handlers: []tools.Handler{
			tools.Read(salesSummary),
			tools.Read(analyzeSales),
			tools.Read(declineReport),
			tools.Read(feeReport),
			tools.Read(topCustomers),
			tools.Read(detectDuplicates),
			tools.Read(salesChart),
			tools.Read(customerHistory),
			tools.Read(reconcile),
			tools.Planned(cashClose),
			tools.Planned(exportReconciliation),
			tools.Planned(exportTransactions),
		},
		Jobs:    []func(context.Context, *tools.Env) ([]tools.Job, error){dueCloses},
		Effects: []tools.Outward{export.File{}},
	}
}
