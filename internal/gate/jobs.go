package gate

import (
	"cmp"
	"context"
	"errors"
	"time"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/state/operators"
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
	return g.respond(g.perform(ctx, task))
}

func (g *Gate) perform(ctx context.Context, task Task) ending {
	return g.serve(ctx, task.Request, func(ctx context.Context, t *trail) (reply, error) {
		c, err := g.admit(ctx, task.Request, t)
		if err != nil {
			return reply{}, err
		}
		if err := c.checkTaskCommerce(ctx); err != nil {
			return reply{}, err
		}
		in := input{digest: c.taskDigest(cmp.Or(task.Key, c.requestID))}
		in.args.IdempotencyKey = task.Key
		if !task.DryRun {
			w := &write{call: c, input: in, plan: task.Plan, preapproved: true}
			return w.run(ctx)
		}
		plan, err := task.Plan(ctx, c.envFor(in))
		if err != nil {
			return reply{}, err
		}
		t.entry.Reason = "dry_run"
		return c.replyWith(ctx, in, plan.Result)
	})
}

func (c *caller) taskDigest(key string) string {
	return c.keys().Digest("task", c.commerce.Name, key)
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
	err = g.eachCommerce(ctx, func(s *scheduler) error {
		settleErr := settler{s.caller}.settleDue(ctx)
		runErr := s.runDue(ctx)
		runs = append(runs, s.runs...)
		return errors.Join(settleErr, runErr)
	})
	return runs, err
}

// Settle learns what it can of every unknown outcome.
func (g *Gate) Settle(ctx context.Context) error {
	return g.eachCommerce(ctx, func(s *scheduler) error { return settler{s.caller}.settleAll(ctx) })
}

// schedulerClient is the client name of scheduled work.
const schedulerClient = "scheduler"

// scheduler finds one commerce's due work. It is no operator: each job is admitted as its creator's own task.
type scheduler struct {
	*caller
	runs []JobRun
}

func (g *Gate) eachCommerce(ctx context.Context, visit func(*scheduler) error) error {
	session, err := g.Installation.Open(ctx)
	if err != nil {
		return err
	}
	commerces, failures := operators.Commerces(ctx, session.DB)
	for _, commerce := range commerces {
		c, err := g.newOrigin(session, schedulerClient).newCaller(ctx, operators.Operator{}, commerce)
		if err == nil {
			err = g.safely(func() error { return visit(&scheduler{caller: c}) })
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// runDue runs every job that has fallen due. One that fails does not hold up the rest.
func (s *scheduler) runDue(ctx context.Context) error {
	var failures []error
	for _, set := range s.gate.Registry.Sets {
		for _, listDue := range set.Jobs {
			jobs, err := listDue(ctx, s.env())
			failures = append(failures, err)
			for _, job := range jobs {
				failures = append(failures, s.runJob(ctx, job))
			}
		}
	}
	return errors.Join(failures...)
}

func (s *scheduler) runJob(ctx context.Context, job tools.Job) error {
	last, tried, err := operations.LastWith(ctx, s.session.DB, s.taskDigest(job.Key))
	if err != nil {
		return err
	}
	wasSent := last.Key != "" // An operation gives up its key only if nothing left this machine.
	if tried && (wasSent || s.now().Sub(last.Created.Time()) < retryPause) {
		return nil
	}
	// This process's flags are its own: they are no reason to drop a job that another may run.
	tool := s.gate.Registry.Tool(job.Tool)
	if tool == nil || s.gate.offers(tool) != nil {
		return nil
	}
	request := Request{Operator: job.Operator, Client: schedulerClient, Commerce: s.commerce.Name, Tool: job.Tool}
	ended := s.gate.perform(ctx, Task{Request: request, Key: job.Key, Plan: job.Plan})
	if ended.entry.Decision == replayed {
		return nil // Another process got there first.
	}
	s.runs = append(s.runs, JobRun{Key: job.Key, Response: s.gate.respond(ended)})
	if !fault.Is(ended.err, fault.Forbidden) && !fault.Is(ended.err, fault.OperatorDisabled) {
		return nil
	}
	return s.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		return job.Drop(ctx, s.tx(tx), ended.err.Error())
	})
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
