package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/nearest"
	"github.com/reachflow/reachflow/internal/plan"
)

// Agent is a registered agent. Its description and card are those of its latest registration.
type Agent struct {
	Name        string
	Description string
	Card        json.RawMessage
	// Contracts holds what any of its instances serves, by skill and version.
	Contracts []plan.Contract
	// Instances is sorted by id.
	Instances []Instance
}

// Instance is one running copy of an agent, as it stood when it was read.
type Instance struct {
	Agent    string
	ID       string
	URL      string
	Endpoint json.RawMessage
	// State is Healthy, Suspect or Excluded.
	State string
	// Score rates the Signals from 0 to 1.
	Score   float64
	Signals Signals
	// LastError is its latest failure, however long ago.
	LastError string
}

// Key names the instance within its namespace.
func (i Instance) Key() string { return i.Agent + "/" + i.ID }

// Agents lists a namespace's agents by name.
func (r *Registry) Agents(namespace string) []Agent {
	n := r.namespace(namespace)
	agents := make([]Agent, 0, len(n.agents))
	for _, name := range slices.Sorted(maps.Keys(n.agents)) {
		agents = append(agents, describe(n.agents[name]))
	}
	return agents
}

// Agent finds an agent by its name, or by the name that it was registered with.
func (r *Registry) Agent(namespace, name string) (Agent, error) {
	members := r.namespace(namespace).agents[safeName(name)]
	if members == nil {
		return Agent{}, r.unknownAgent(namespace, name)
	}
	return describe(members), nil
}

// Instance finds one instance, and tells whether it is registered.
func (r *Registry) Instance(namespace, agent, id string) (Instance, bool) {
	m := r.namespace(namespace).members[Ref{namespace, agent, id}]
	if m == nil {
		return Instance{}, false
	}
	return m.instance(), true
}

// Remove forgets an agent and all its instances. Calls in flight go on.
func (r *Registry) Remove(ctx context.Context, namespace, name string) error {
	found, err := r.store.DeleteAgent(ctx, namespace, safeName(name))
	if err != nil {
		return fmt.Errorf("removing agent %.200q: %w", name, err)
	}
	if err := r.Load(ctx); err != nil {
		return err
	}
	if !found {
		return r.unknownAgent(namespace, name)
	}
	return nil
}

func (r *Registry) unknownAgent(namespace, name string) error {
	hint := nearest.Hint(name, slices.Collect(maps.Keys(r.namespace(namespace).agents)))
	return fault.NotFound.Errorf("no agent %.200q is registered in namespace %q%s", name, namespace, hint)
}

func describe(members []*member) Agent {
	latest := members[len(members)-1]
	a := Agent{Name: latest.Agent, Description: latest.Description, Card: latest.Card}
	contracts := map[[2]string]plan.Contract{}
	for _, m := range members {
		a.Instances = append(a.Instances, m.instance())
		for _, o := range m.Offers {
			contracts[[2]string{o.Contract.Skill, o.Contract.Version}] = o.Contract
		}
	}
	slices.SortFunc(a.Instances, func(x, y Instance) int { return cmp.Compare(x.ID, y.ID) })
	a.Contracts = slices.SortedFunc(maps.Values(contracts), func(x, y plan.Contract) int {
		return cmp.Or(cmp.Compare(x.Skill, y.Skill), cmp.Compare(x.Version, y.Version))
	})
	return a
}

func (m *member) instance() Instance {
	s := m.tracker.standing()
	return Instance{
		Agent: m.Agent, ID: m.Instance, URL: m.URL, Endpoint: m.Endpoint,
		State: s.state, Score: s.signals.score(), Signals: s.signals, LastError: s.lastError,
	}
}
