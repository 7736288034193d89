// Package builtin holds the contracts of the skills that Reachflow serves
// itself. It does no I/O, so that the checker knows them offline.
package builtin

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/reachflow/reachflow/internal/plan"
)

// Contracts lists the built-in skills.
func Contracts() []plan.Contract { return slices.Clone(contracts()) }

var contracts = sync.OnceValue(func() []plan.Contract {
	return []plan.Contract{RegistrySearch(), RegistryStatus(), MemoryPut(), MemoryGet(), MemoryDelete(), MemorySearch()}
})

// Find gives the contract of a built-in skill. An empty version matches any.
func Find(skill, version string) (plan.Contract, bool) {
	for _, c := range contracts() {
		if c.Skill == skill && (version == "" || version == c.Version) {
			return c, true
		}
	}
	return plan.Contract{}, false
}

// Reserved tells that no agent may offer a skill of this name.
func Reserved(skill string) bool {
	return strings.HasPrefix(skill, "registry.") || strings.HasPrefix(skill, "memory.")
}

// RegistrySearch is the contract of registry.search.
func RegistrySearch() plan.Contract {
	return readOnly("registry.search", "Finds the registered skills that fit a query, the best first.", `{
		"type": "object", "required": ["query"], "additionalProperties": false,
		"properties": {
			"query": {"type": "string", "minLength": 1},
			"limit": {"type": "integer", "minimum": 1, "maximum": 1000, "default": 10}
		}}`, `{
		"type": "object", "required": ["skills"],
		"properties": {"skills": {"type": "array", "items": {
			"type": "object", "required": ["id", "version", "description", "relevance", "input_schema"],
			"properties": {
				"id": {"type": "string"},
				"version": {"type": "string"},
				"description": {"type": "string"},
				"relevance": {"type": "number", "minimum": 0, "maximum": 1},
				"input_schema": {"description": "Null for a skill that declares none."}
			}}}}}`)
}

// RegistryStatus is the contract of registry.status.
func RegistryStatus() plan.Contract {
	return readOnly("registry.status", "Tells how many healthy instances serve a skill, and how busy they are.", `{
		"type": "object", "required": ["skill"], "additionalProperties": false,
		"properties": {"skill": {"type": "string", "minLength": 1, "description": "SKILL or SKILL@VERSION."}}}`, `{
		"type": "object", "required": ["healthy", "in_flight", "queue_depth", "score"],
		"properties": {
			"healthy": {"type": "integer", "description": "How many instances are healthy and not draining."},
			"in_flight": {"type": "integer"},
			"queue_depth": {"type": "integer"},
			"score": {"type": "number", "minimum": 0, "maximum": 1}
		}}`)
}

func readOnly(skill, description, input, output string) plan.Contract {
	return plan.Contract{
		Skill: skill, Version: plan.DefaultVersion, Description: description,
		Input: mustSchema(input), Output: mustSchema(output), Idempotent: new(true), ReadOnly: new(true),
	}
}

func mustSchema(source string) plan.Schema {
	schema, err := plan.NewSchema(json.RawMessage(source))
	if err != nil {
		panic(err)
	}
	return schema
}
