package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/reachflow/reachflow/a2a"
	"github.com/reachflow/reachflow/internal/builtin"
	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
)

// Describe implements serve.Service.
func (a *agent) Describe(ctx context.Context) (a2a.Agent, error) {
	contract, err := a.contract(ctx)
	if err != nil {
		return a2a.Agent{}, err
	}
	encoded, err := plan.Encode(contract)
	description := fmt.Sprintf("Runs the flow %s.", contract.Skill)
	if a.skill != "" {
		description = fmt.Sprintf("Passes a message to an agent with the skill %s.", contract.Skill)
	}
	description = cmp.Or(contract.Description, description)
	return a2a.Agent{
		Name: contract.Skill, Description: description,
		Skills: []a2a.Skill{{ID: contract.Skill, Name: contract.Skill, Description: description, Contract: encoded}},
	}, err
}

// contract is that of the agent's one skill. A flow's keeps its version
// whichever version of the flow is current, since that is the one that runs.
func (a *agent) contract(ctx context.Context) (plan.Contract, error) {
	if a.skill == "" {
		flow, err := a.c.Runs.Flow(ctx, a.Namespace, a.flow, 0)
		if err != nil {
			return plan.Contract{}, err
		}
		return plan.Contract{Skill: flow.Name, Version: plan.DefaultVersion, Description: flow.Plan.Description, Input: flow.Plan.Input}, nil
	}
	name, version, _ := strings.Cut(a.skill, "@")
	if contract, ok := builtin.Find(name, version); ok {
		return contract, nil
	}
	skill, err := a.c.Registry.Resolve(ctx, a.Namespace, name, version)
	if missing, ok := errors.AsType[*plan.Error](err); ok {
		// With the database down, nobody can say that the skill is unknown.
		return plan.Contract{}, cmp.Or(a.c.Registry.Load(ctx), fault.NotFound.Errorf("%s", missing.Message))
	}
	return skill.Contract, err
}
