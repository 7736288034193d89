package workflows

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

const (
	// lostAfter is how long a worker may be silent before its call goes to another.
	lostAfter = 10 * time.Second
	// overhead is the time that an attempt may take beyond its timeout, to store its answer or cancel its task.
	overhead = time.Minute
	// cancelWithin bounds the wait for a canceled call's task to end.
	cancelWithin = 15 * time.Second
)

// routing is what a call keeps from one attempt to the next.
type routing struct {
	target protocol.Target
	route  protocol.Route
	avoid  []string
	last   protocol.Outcome
}

func (x *execution) call(ctx workflow.Context) result {
	x.journal.busy++
	defer func() { x.journal.busy-- }()
	x.last = protocol.Outcome{}
	target, failure := x.callTarget(ctx)
	if failure != nil {
		return failed(failure)
	}
	call := protocol.Call{Run: x.Run, Path: x.path, Key: x.key(), Attempt: len(x.record.Attempts) + 1, Avoid: x.avoid}
	if call.With, failure = x.evaluate(ctx, x.step.Call.With); failure != nil {
		return failed(failure)
	}
	if call.Text, failure = x.evaluateText(ctx, x.step.Call.Text); failure != nil {
		return failed(failure)
	}
	x.record.Skill, x.record.With, x.record.Text = target.Skill, call.With, call.Text
	x.journal.note(x.record)

	began := workflow.Now(ctx)
	if x.route.Skill == "" || target != x.target {
		x.target = target
		x.route, x.last.Error = x.journal.route(ctx, target)
	}
	if call.Route = x.route; x.last.Error == nil {
		x.last = x.send(ctx, call)
	}
	return x.endAttempt(call.Attempt, began, workflow.Now(ctx))
}

func (x *execution) callTarget(ctx workflow.Context) (protocol.Target, *plan.Error) {
	call := x.step.Call
	skill, failure := x.word(ctx, "call", call.Skill)
	if failure != nil {
		return protocol.Target{}, failure
	}
	if len(call.Allow) > 0 && !allowed(call.Allow, skill) {
		return protocol.Target{}, plan.Errorf(plan.Denied, "the skill %q is not one that allow lists: %s", plan.Shorten(skill, 200), strings.Join(call.Allow, ", "))
	}
	return protocol.Target{Skill: skill, Idempotent: call.Idempotent, ReadOnly: call.ReadOnly, Timeout: x.step.Timeout}, nil
}

// allowed tells whether a glob matches the skill, with or without its version.
func allowed(globs []string, skill string) bool {
	name, _, _ := strings.Cut(skill, "@")
	return slices.ContainsFunc(globs, func(glob string) bool {
		whole, _ := path.Match(glob, skill) // the checker has refused bad globs
		bare, _ := path.Match(glob, name)
		return whole || bare
	})
}

// send runs one attempt on a worker of the route's zone.
func (x *execution) send(ctx workflow.Context, call protocol.Call) protocol.Outcome {
	if err := x.pace.calls.Acquire(ctx, 1); err != nil {
		return protocol.Outcome{Error: interrupted(err)}
	}
	defer x.pace.calls.Release(1)
	x.pace.spend(ctx, len(call.With.Data)+len(call.Text.Data))
	if ctx.Err() != nil {
		return protocol.Outcome{Error: canceled()}
	}
	if failure := x.pace.room(ctx); failure != nil {
		return protocol.Outcome{Error: failure}
	}
	if !call.Route.Idempotent {
		x.retried.markUnsafe()
	}
	options := workflow.ActivityOptions{
		Summary:             x.path,
		TaskQueue:           protocol.ZoneQueue(call.Route.Zone),
		StartToCloseTimeout: time.Duration(call.Route.Timeout) + overhead,
		HeartbeatTimeout:    lostAfter,
		RetryPolicy:         untilItWorks(),
	}
	var outcome protocol.Outcome
	err := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), protocol.CallActivity, call).Get(ctx, &outcome)
	if err == nil {
		return outcome
	}
	if refusal, ok := errors.AsType[*temporal.ApplicationError](err); ok && refusal.Details(&outcome) == nil {
		return outcome
	}

	// The activity's own context also ends when a heartbeat fails, so only this tells the agent to stop.
	lasting, _ := workflow.NewDisconnectedContext(ctx)
	options.StartToCloseTimeout, options.ScheduleToCloseTimeout, options.HeartbeatTimeout = 0, cancelWithin, 0
	call.With, call.Text = protocol.Value{}, protocol.Value{}
	if err := workflow.ExecuteActivity(workflow.WithActivityOptions(lasting, options), protocol.CancelActivity, call).Get(lasting, &outcome); err != nil {
		workflow.GetLogger(ctx).Warn("the agent may not have heard of the cancel", "step", x.path, "error", err)
	}
	outcome.Error = interrupted(err)
	return outcome
}

// endAttempt records the last outcome, and makes it the attempt's result.
func (x *execution) endAttempt(number int, began, ended time.Time) result {
	o := x.last
	x.record.Attempts = append(x.record.Attempts, protocol.Attempt{
		Number: number, Agent: o.Agent, Instance: o.Instance, TaskID: o.TaskID,
		StartedAt: cmp.Or(o.StartedAt, began), EndedAt: ended, Error: o.Error,
	})
	x.journal.note(x.record)
	if o.Error == nil {
		return result{output: o.Answer(), text: o.Text, agent: o.Agent}
	}
	if o.Instance != "" && !slices.Contains(x.avoid, o.InstanceKey()) {
		x.avoid = append(x.avoid, o.InstanceKey())
	}
	return result{failure: o.Error, agent: o.Agent}
}
