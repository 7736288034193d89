package support

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/a2a"
	"github.com/reachflow/reachflow/dsl"
	"github.com/reachflow/reachflow/internal/plan"
)

func TestAgentsAndFlowKeepTheContracts(t *testing.T) {
	inputs := map[string]string{
		"detect_intent":   `{"message":"Where is my parcel?"}`,
		"classify_ticket": `{"message":"Where is my parcel?"}`,
		"search_kb":       `{"query":"Where is my parcel?"}`,
		"write_reply":     `{"intent":"question","articles":[],"ticket_id":"T-1"}`,
		"create_ticket":   `{"reason":"asked","message":"help"}`,
	}
	decode := func(raw []byte) any {
		v, err := plan.Decode(raw)
		require.NoError(t, err)
		return v
	}
	var contracts []plan.Contract
	for _, agent := range Agents() {
		for _, s := range agent.Skills {
			contract, unknown, err := plan.ParseContract(s.ID, s.Contract)
			require.NoError(t, err, s.ID)
			assert.Empty(t, unknown, s.ID)
			contracts = append(contracts, contract)

			in := json.RawMessage(inputs[s.ID])
			assert.Empty(t, contract.Input.Validate(decode(in)), s.ID)
			answer, err := agent.Handle(t.Context(), a2a.Message{Skill: s.ID, Data: in})
			require.NoError(t, err, s.ID)
			assert.Empty(t, contract.Output.Validate(decode(answer.Data)), s.ID)
			if s.ID == "create_ticket" {
				inputs["get_ticket"] = string(answer.Data)
			}
		}
	}
	flow, diagnostics := dsl.Compile(Flow, dsl.Options{File: "support.flow.yaml", Strict: true, HasRegistry: true, Contracts: contracts})
	require.Empty(t, diagnostics)
	assert.Empty(t, flow.Input.Validate(decode(DemoInput)))
}
