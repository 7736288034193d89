// Package planner checks the task list that a planner agent has made, and turns
// it into steps. Nothing that the planner wrote is ever run as an expression.
package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/values"
)

// maxProblems bounds the tasks that one error finds fault with.
const maxProblems = 10

// Planner checks task lists.
type Planner struct {
	Values *values.Values
	// Contract finds "SKILL" or "SKILL@VERSION", and fails for one that nobody serves.
	// If it is nil, any allowed skill is taken with any input.
	Contract func(ctx context.Context, namespace, skill string) (plan.Contract, error)
}

// Check is protocol.PlanActivity.
func (p Planner) Check(ctx context.Context, list protocol.TaskList) (protocol.Tasks, error) {
	if size := list.Tasks.Size(); size > protocol.MaxTasksBytes {
		return invalid(tooLarge(size)), nil
	}
	written, err := p.Values.Decode(ctx, list.Namespace, list.Tasks)
	if err != nil {
		failure, passing := values.Failure(err)
		return protocol.Tasks{Error: failure}, passing
	}
	tasks, err := readTasks(written, cmp.Or(list.Rules.MaxTasks, plan.DefaultMaxTasks))
	if err != nil {
		return invalid(err), nil
	}
	steps, err := p.steps(ctx, list, tasks)
	if ctx.Err() != nil {
		return protocol.Tasks{}, ctx.Err()
	}
	if err = cmp.Or(err, checkOrder(steps), checkSize(steps)); err != nil {
		return invalid(err), nil
	}
	return protocol.Tasks{Steps: steps}, nil
}

// steps reports several faulty tasks at once, so that a planner can mend them in one round.
func (p Planner) steps(ctx context.Context, list protocol.TaskList, tasks []task) (steps []*plan.Step, err error) {
	slices.SortStableFunc(tasks, func(a, b task) int { return cmp.Compare(b.priority, a.priority) })
	var problems []string
	for _, t := range tasks {
		step, err := t.step(list.Rules)
		if err == nil && p.Contract != nil {
			var contract plan.Contract
			if contract, err = p.Contract(ctx, list.Namespace, t.skill); err == nil {
				err = t.fits(contract)
			}
		}
		if err == nil {
			steps = append(steps, step)
			continue
		}
		if problems = append(problems, fmt.Sprintf("task %q: %s", t.id, plan.AsError(err, plan.InvalidPlan).Message)); len(problems) == maxProblems {
			break
		}
	}
	if len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "; "))
	}
	return steps, nil
}

func checkSize(steps []*plan.Step) error {
	data, err := plan.Encode(steps)
	if len(data) > protocol.MaxTasksBytes {
		return tooLarge(len(data))
	}
	return err
}

func tooLarge(size int) error {
	return fmt.Errorf("the plan takes %d bytes, and the limit is %d MiB; pass large values between tasks with $from", size, protocol.MaxTasksBytes>>20)
}

func invalid(err error) protocol.Tasks {
	return protocol.Tasks{Error: plan.Errorf(plan.InvalidPlan, "%s", plan.AsError(err, plan.InvalidPlan).Message)}
}
