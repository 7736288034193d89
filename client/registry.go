package client

// Skill is a skill with all its versions.
type Skill struct {
	ID             string         `json:"id"`
	Description    string         `json:"description,omitempty"`
	DefaultVersion string         `json:"default_version"`
	DefaultChosen  bool           `json:"default_chosen,omitempty" doc:"Whether the route names the default version. Otherwise it is the first registered that is still served."`
	Weights        map[string]int `json:"weights,omitempty" doc:"Each tag's share of the calls. A weight of 0 is a standby."`
	Versions       []SkillVersion `json:"versions"`
	Relevance      float64        `json:"relevance,omitempty" doc:"From 0 to 1. Only in the answer to a search."`
	CallersUnknown bool           `json:"callers_unknown,omitempty" doc:"The database is down, so the skill is as last known, and its versions list no callers."`
}

// SkillVersion is one version of a skill, with who serves it and who calls it.
type SkillVersion struct {
	Contract
	Instances []RankedInstance `json:"instances" doc:"The best first."`
	Callers   []string         `json:"callers,omitempty" doc:"The current flows that call it, as NAME@VERSION. Lists leave it out."`
}

// RankedInstance is an instance among the others that serve a skill.
type RankedInstance struct {
	Agent string `json:"agent"`
	Instance
	Why string `json:"why" doc:"Why it ranks where it does."`
}

// Route says how a skill's calls are shared. It replaces the skill's earlier route.
type Route struct {
	Weights        map[string]int `json:"weights,omitempty"`
	DefaultVersion string         `json:"default_version,omitempty"`
}

// Heartbeat tells the registry that an instance is alive, and how busy.
type Heartbeat struct {
	Generation int64   `json:"generation,omitempty" doc:"Higher for each new process of the instance."`
	QueueDepth int     `json:"queue_depth,omitempty"`
	CPU        float64 `json:"cpu,omitempty" doc:"The share in use, from 0 to 1."`
	Memory     float64 `json:"memory,omitempty" doc:"The share in use, from 0 to 1."`
}

// Change is one change in the registry.
type Change struct {
	Type  string `json:"type" enum:"reset,skill,removed,synced" doc:"After reset, forget all skills: each is sent again. synced follows the changes that were due."`
	ID    string `json:"id,omitempty" doc:"The skill's id."`
	Skill *Skill `json:"skill,omitempty"`
}
