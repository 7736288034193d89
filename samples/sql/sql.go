// Package sql is a sample: rule-based agents that turn a question into a query,
// review it, and run it on a small SQLite database.
package sql

import "github.com/reachflow/reachflow/agent"

// Agents returns the agents that sql.flow.yaml calls.
func Agents() []agent.Agent {
	return []agent.Agent{
		{Name: "analyst", Description: "Turns questions into SQL.", Skills: []agent.Skill{
			agent.Func(agent.Contract{ID: "read_question", Description: "Tells what a question measures, or what to ask back.", ReadOnly: true}, readQuestion),
			agent.Func(agent.Contract{ID: "write_sql", Description: "Writes a query, heeding a reviewer's objections.", ReadOnly: true}, writeSQL),
		}},
		{Name: "reviewer", Description: "Knows the rules of the shop's reports.", Skills: []agent.Skill{
			agent.Func(agent.Contract{ID: "review_sql", Description: "Lists what is wrong with a query.", ReadOnly: true}, reviewSQL),
		}},
		{Name: "database", Description: "Holds the shop's tables.", Skills: []agent.Skill{
			agent.Func(agent.Contract{ID: "check_access", Description: "Tells whether the caller may read all that a query does.", ReadOnly: true}, checkAccess),
			agent.Func(agent.Contract{ID: "run_sql", Description: "Runs one SELECT as the caller.", ReadOnly: true}, runSQL),
		}},
	}
}
