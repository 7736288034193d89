package registry

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/reachflow/reachflow/internal/plan"
)

// record is the stored document of a registration.
type record struct {
	Caller      string          `json:"caller"`
	URL         string          `json:"url"`
	Description string          `json:"description,omitempty"`
	Card        json.RawMessage `json:"card,omitempty"`
	Endpoint    json.RawMessage `json:"endpoint,omitempty"`
	Offers      []offer         `json:"offers,omitempty"`
	UpdatedAt   time.Time       `json:"updated_at"`
}

// offer is one version of a skill that an instance serves.
type offer struct {
	Contract plan.Contract `json:"contract"`
	// Since is when this version first came into the namespace, from any instance.
	Since time.Time `json:"since"`
}

// member is a registered instance. Only its tracker ever changes, and that
// passes on to the member that a repeated registration makes.
type member struct {
	Ref
	record
	key     string
	tracker *tracker
}

// candidate is a member with its contract for one version of a skill.
type candidate struct {
	*member
	contract *plan.Contract
}

// pool holds the instances that serve one version of a skill.
type pool struct {
	// contract is the latest registered, with only the promises that all candidates make.
	contract   plan.Contract
	since      time.Time
	candidates []candidate
}

// namespace indexes its members for reading. It is never changed once built; the zero value is empty.
type namespace struct {
	members map[Ref]*member
	// agents lists each agent's members, the latest registered last.
	agents map[string][]*member
	// skills lists each skill's versions, the first registered first.
	skills map[string][]*pool
}

// snapshot is the registry at one revision. Readers share it without a lock.
type snapshot map[string]namespace

// with returns a snapshot with the given members replaced; a nil one is removed.
func (s snapshot) with(changed map[Ref]*member) snapshot {
	touched := map[string]map[Ref]*member{}
	for ref, m := range changed {
		members := touched[ref.Namespace]
		if members == nil {
			members = map[Ref]*member{}
			maps.Copy(members, s[ref.Namespace].members)
			touched[ref.Namespace] = members
		}
		if m == nil {
			delete(members, ref)
		} else {
			members[ref] = m
		}
	}
	next := maps.Clone(s)
	for name, members := range touched {
		if len(members) == 0 {
			delete(next, name)
		} else {
			next[name] = index(members)
		}
	}
	return next
}

func index(members map[Ref]*member) namespace {
	n := namespace{members: members, agents: map[string][]*member{}, skills: map[string][]*pool{}}
	byAge := slices.SortedFunc(maps.Values(members), func(a, b *member) int {
		return cmp.Or(a.UpdatedAt.Compare(b.UpdatedAt), cmp.Compare(a.key, b.key))
	})
	for _, m := range byAge {
		n.agents[m.Agent] = append(n.agents[m.Agent], m)
		for i := range m.Offers {
			o := &m.Offers[i]
			p := n.pool(o.Contract.Skill, o.Contract.Version)
			if p == nil {
				p = &pool{contract: o.Contract, since: o.Since}
				n.skills[o.Contract.Skill] = append(n.skills[o.Contract.Skill], p)
			}
			p.add(m, o)
		}
	}
	for _, versions := range n.skills {
		slices.SortStableFunc(versions, func(a, b *pool) int { return a.since.Compare(b.since) })
	}
	return n
}

// pool returns nil if nobody serves the version. Version "" is the default one.
func (n namespace) pool(skill, version string) *pool {
	for _, p := range n.skills[skill] {
		if version == "" || p.contract.Version == version {
			return p
		}
	}
	return nil
}

func (p *pool) add(m *member, o *offer) {
	p.candidates = append(p.candidates, candidate{m, &o.Contract})
	if o.Since.Before(p.since) {
		p.since = o.Since
	}
	earlier := p.contract
	p.contract = o.Contract
	p.contract.Idempotent = weaker(idempotence(earlier), idempotence(o.Contract))
	p.contract.ReadOnly = weaker(earlier.ReadOnly, o.Contract.ReadOnly)
}

// idempotence is a contract's word on repeats, which being read-only implies.
func idempotence(c plan.Contract) *bool {
	if c.ReadOnly != nil && *c.ReadOnly {
		return c.ReadOnly
	}
	return c.Idempotent
}

// weaker joins two instances' words on a promise: no comes before silence, and
// silence before yes. A call may land on either, so it can rely on no more.
func weaker(a, b *bool) *bool {
	if (b != nil && !*b) || (a != nil && *a) {
		return b
	}
	return a
}
