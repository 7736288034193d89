package runs

import (
	"context"
	"errors"
	"strings"

	"github.com/reachflow/reachflow/internal/plan"
)

// callPrefix starts the name of a run that has no stored flow. No flow's name holds a colon.
const callPrefix = "skill:"

// callQuestions is as many as the language allows: the caller hears each question, and has its own limit.
const callQuestions = 100

// CallFlow is the Flow of the runs that each make one call to a skill. A
// Trigger that names it needs no stored flow. Its input is
// {skill, agent, tags, with, text, files}, and its output {data, text, files}.
func CallFlow(skill string) string { return callPrefix + skill }

// CalledSkill gives the skill of a CallFlow, and "" for any other name.
func CalledSkill(flow string) string {
	if skill, ok := strings.CutPrefix(flow, callPrefix); ok {
		return skill
	}
	return ""
}

// callPlan gives the plan of a CallFlow. The name is all that it takes,
// so any process can start such a run from its row.
func callPlan(flow string) (*plan.Flow, error) {
	var failure error
	template := func(v any) plan.Template {
		t, err := plan.NewTemplate(v)
		failure = errors.Join(failure, err)
		return t
	}
	// The skill comes as input, since in a template its id could be read as an expression.
	call := &plan.Call{
		Skill: template("${{ input.skill }}"), With: template("${{ input.with }}"),
		Text: template("${{ input.text }}"), Files: template("${{ input.files }}"), MaxQuestions: new(callQuestions),
		Agent: template("${{ input.agent }}"), Tags: template("${{ input.tags }}"),
	}
	output := template(map[string]any{
		// The output of an answer with no data is its text.
		"data":  "${{ steps.call.output == steps.call.text ? nil : steps.call.output }}",
		"text":  "${{ steps.call.text }}",
		"files": "${{ steps.call.files }}",
	})
	step := &plan.Step{Name: "call", HasID: true, Kind: plan.KindCall, Call: call, Retry: plan.Retry{Attempts: plan.DefaultCallAttempts}}
	return &plan.Flow{Name: flow, Steps: []*plan.Step{step}, Output: output}, failure
}

// flowToRun gives the version that a trigger asks for.
func (s *Service) flowToRun(ctx context.Context, t Trigger) (Flow, error) {
	if CalledSkill(t.Flow) == "" {
		return s.Flow(ctx, t.Namespace, t.Flow, t.Version)
	}
	p, err := callPlan(t.Flow)
	return Flow{Origin: t.Origin, Name: t.Flow, Current: true, Plan: p}, err
}

// planOf gives the plan that a stored run began with.
func (s *Service) planOf(ctx context.Context, run Run) (*plan.Flow, error) {
	if CalledSkill(run.Flow) != "" {
		return callPlan(run.Flow)
	}
	return s.c.Flows.RunPlan(ctx, run.Namespace, run.Flow, run.Version)
}
