package gate

import (
	"cmp"
	"context"
	"errors"
	"time"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/state/settings"
	"tilopay-mcp/tools"
)

// Task is a write that does not come from an agent: a scheduled job, or an import that a person runs.
type Task struct {
	// Request names the operator, the commerce and the tool whose permission it needs. It has no Arguments.
	Request
	// Key, if set, makes the task happen once.
	Key  string
	Plan func(context.Context, *tools.Env) (*tools.Plan, error)
	// DryRun returns the plan's Result and changes nothing.
	DryRun bool
}

// Perform takes a task through the gate, but for approval, the rate limit and the time limit.
func (g *Gate) Perform(ctx context.Context, task Task) Response {
	c := g.newCall(task.Request)
	return c.respond(ctx, func(ctx context.Context) (*jsontree.Node, error) { return c.perform(ctx, task) })
}

func (c *call) perform(ctx context.Context, task Task) (*jsontree.Node, error) {
	if err := c.admit(ctx, false); err != nil {
		return nil, err
	}
	c.plan, c.preapproved, c.args.IdempotencyKey = task.Plan, true, task.Key
	c.digest = c.taskDigest(cmp.Or(task.Key, c.id))
	if !task.DryRun {
		return c.write(ctx)
	}
	plan, err := task.Plan(ctx, c.env())
	if err != nil {
		return nil, err
	}
	c.entry.Reason = "dry_run"
	return c.body(ctx, plan.Result)
}

func (c *call) taskDigest(key string) string {
	return c.session.Vault.Keys.Digest("task", c.commerce.Name, key)
}

// JobRun is the outcome of one job that fell due.
type JobRun struct {
	Key      string
	Response Response
}

// retryPause spaces the tries of a job that could not be sent.
const retryPause = 10 * time.Minute

// RunDue settles what it can of the unknown outcomes, and runs each job that has fallen due, once.
func (g *Gate) RunDue(ctx context.Context) (runs []JobRun, err error) {
	err = g.eachCommerce(ctx, func(c *call) error {
		failures := c.settleAll(ctx)
		for _, set := range g.Registry.Sets {
			for _, due := range set.Jobs {
				jobs, err := due(ctx, c.env())
				failures = errors.Join(failures, err)
				for _, job := range jobs {
					run, err := c.runJob(ctx, job)
					failures = errors.Join(failures, err)
					if run != nil {
						runs = append(runs, *run)
					}
				}
			}
		}
		return failures
	})
	return runs, err
}

// Settle learns what it can of every unknown outcome.
func (g *Gate) Settle(ctx context.Context) error {
	return g.eachCommerce(ctx, func(c *call) error { return c.settleAll(ctx) })
}

func (c *call) settleAll(ctx context.Context) error {
	if err := c.reap(ctx); err != nil {
		return err
	}
	unknown, err := operations.OpenSteps(ctx, c.session.DB, operations.Unknown)
	if err == nil {
		_, err = c.settleSteps(ctx, unknown)
	}
	return err
}

const scheduler = "scheduler"

// eachCommerce gives visit a call that belongs to no operator, for each commerce.
func (g *Gate) eachCommerce(ctx context.Context, visit func(*call) error) error {
	session, err := g.Installation.Open(ctx)
	if err != nil {
		return err
	}
	commerces, failures := operators.Commerces(ctx, session.DB)
	for _, commerce := range commerces {
		c := g.newCall(Request{Client: scheduler})
		c.session, c.commerce = session, commerce
		if c.settings, err = settings.Load(ctx, session.DB, commerce.Name); err == nil {
			err = g.safely(func() error { return visit(c) })
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

func (c *call) runJob(ctx context.Context, job tools.Job) (*JobRun, error) {
	last, tried, err := operations.LastWith(ctx, c.session.DB, c.taskDigest(job.Key))
	if err != nil || tried && (last.Key != "" || c.now().Sub(last.Created.Time()) < retryPause) {
		return nil, err
	}
	// This process's flags are its own: they are no reason to drop a job that another may run.
	if tool := c.gate.Registry.Tool(job.Tool); tool == nil || c.gate.offers(tool) != nil {
		return nil, nil
	}
	worker := c.gate.newCall(Request{Operator: job.Operator, Client: scheduler, Commerce: c.commerce.Name, Tool: job.Tool})
	var refusal error
	response := worker.respond(ctx, func(ctx context.Context) (body *jsontree.Node, _ error) {
		body, refusal = worker.perform(ctx, Task{Key: job.Key, Plan: job.Plan})
		return body, refusal
	})
	if worker.entry.Decision == replayed {
		return nil, nil // Another process got there first.
	}
	if fault.Is(refusal, fault.Forbidden) || fault.Is(refusal, fault.OperatorDisabled) {
		err = c.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
			return job.Drop(ctx, c.tx(tx), refusal.Error())
		})
	}
	return &JobRun{job.Key, response}, err
}

// KeepRunningDue calls RunDue every minute until ctx ends, once a first call has opened the installation.
func (g *Gate) KeepRunningDue(ctx context.Context) {
	ticker := time.NewTicker(time.Minute)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if g.ReadOnly || g.Installation.Opened() == nil {
			continue
		}
		if _, err := g.RunDue(ctx); err != nil {
			g.Logger.Warn("run due", "error", g.Installation.Secrets.Scrub(err.Error()))
		}
	}
}
