// Package recurring manages subscription plans and their subscribers, which Tilopay calls Repeat.
package recurring

import (
	"context"

	"tilopay-mcp/tools"
)

// Toolset lists the handlers.
func Toolset() tools.Toolset {
	return tools.Toolset{
		Handlers: []tools.Handler{
			tools.Read(listPlans),
			tools.Read(getPlan),
			tools.Read(listSubscribers),
			tools.Read(getSubscriber),
			tools.Read(getSignupURL),
			tools.Read(metrics),
			tools.Planned(createPlan),
			tools.Planned(editPlan),
			tools.Planned(settleBatch),
			tools.Planned(manageSubscriber),
			tools.Planned(editSubscriber),
			tools.Planned(deletePlan),
		},
		Effects: []tools.Outward{planCreation{}, planEdit{}, planDeletion{}, subscriberChange{}},
		Jobs:    []func(context.Context, *tools.Env) ([]tools.Job, error){dueResumptions},
	}
}
