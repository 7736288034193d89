package schedules

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/runs"
)

const (
	// fireWorkflow is no flow's name, which has no spaces.
	fireWorkflow = "Reachflow schedule"
	caller       = "schedule"
)

var matchedTime = temporal.NewSearchAttributeKeyTime("TemporalScheduledStartTime")

// Firing is the input of the workflow that a Schedule starts.
type Firing struct {
	Namespace string `json:"namespace"`
	Flow      string `json:"flow"`
	Schedule  string `json:"schedule"`
}

// Register adds the workflow that Schedules start.
func (s Service) Register(r worker.WorkflowRegistry) {
	r.RegisterWorkflowWithOptions(s.fire, workflow.RegisterOptions{Name: fireWorkflow})
}

// fire gives the id of the run that it started, if any.
func (s Service) fire(ctx workflow.Context, f Firing) (run string, err error) {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		ScheduleToCloseTimeout: lateness, StartToCloseTimeout: 30 * time.Second,
		RetryPolicy: &temporal.RetryPolicy{MaximumInterval: 15 * time.Second},
	})
	matched, _ := workflow.GetTypedSearchAttributes(ctx).GetTime(matchedTime)
	// Temporal ends the workflow's id with the time that was matched.
	err = workflow.ExecuteLocalActivity(ctx, s.startRun, f, workflow.GetInfo(ctx).WorkflowExecution.ID, matched).Get(ctx, &run)
	return run, err
}

// startRun starts nothing for a Schedule that the flow has dropped and Temporal still has.
func (s Service) startRun(ctx context.Context, f Firing, occasion string, matched time.Time) (string, error) {
	version, current, err := s.current(ctx, f.Namespace, f.Flow)
	schedule, kept := current[f.Schedule]
	if !kept || isStray(schedule, matched) {
		return "", err
	}
	run, err := s.Runs.Start(ctx, runs.Trigger{
		Origin: protocol.Origin{Namespace: f.Namespace, Caller: caller}, Flow: f.Flow, Version: version, Input: schedule.Input,
	}.Once(occasion))
	if wrong, ok := errors.AsType[*runs.InputError](err); ok {
		s.Log.Error("a schedule's input does not fit its flow", "namespace", f.Namespace, "flow", f.Flow, "violations", wrong.Violations)
		return "", temporal.NewNonRetryableApplicationError(wrong.Error(), string(fault.Invalid), nil, wrong.Violations)
	}
	return run.ID, err
}
