package a2a

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const (
	// contractsURI names the card extension whose params.skills maps skill ids to contracts.
	contractsURI = "urn:reachflow:contracts:v1"
	maxCardBytes = 4 << 20
)

var errCardTooLarge = fmt.Errorf("it is past the limit of %d MiB", maxCardBytes>>20)

// Card is what an agent says of itself.
type Card struct {
	Name        string
	Description string
	// Skills has at least one skill, and no id twice.
	Skills   []Skill
	Endpoint Endpoint
	// Raw is the card as the agent wrote it.
	Raw json.RawMessage
	// Warnings has a sentence for each repair made to the card.
	Warnings []string
}

// Skill is one thing that an agent can do.
type Skill struct {
	ID          string
	Name        string
	Description string
	// Contract is the skill's entry in the card's contracts extension, or nil.
	Contract json.RawMessage
}

// rawCard holds only the keys that are used, so that a flaw in another does no harm.
type rawCard struct {
	Name                string `json:"name"`
	Description         string `json:"description"`
	SupportedInterfaces []struct {
		URL     string `json:"url"`
		Binding string `json:"protocolBinding"`
		Version string `json:"protocolVersion"`
		Tenant  string `json:"tenant"`
	} `json:"supportedInterfaces"`
	URL                string          `json:"url"`
	PreferredTransport string          `json:"preferredTransport"`
	ProtocolVersion    string          `json:"protocolVersion"`
	Capabilities       json.RawMessage `json:"capabilities"`
	Skills             []Skill         `json:"skills"`
}

// ParseCard reads an agent card of up to 4 MiB. fetchedFrom is the card's URL,
// used to repair the address in it, or "" if the card was not fetched.
func ParseCard(raw []byte, fetchedFrom string) (*Card, error) {
	card, err := parseCard(raw, fetchedFrom)
	if err != nil {
		return nil, fmt.Errorf("cannot use the agent card: %w", err)
	}
	return card, nil
}

func parseCard(raw []byte, fetchedFrom string) (*Card, error) {
	if len(raw) > maxCardBytes {
		return nil, errCardTooLarge
	}
	raw = bytes.TrimPrefix(raw, []byte("\uFEFF"))
	var doc rawCard
	if err := json.Unmarshal(raw, &doc); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "a card"), wrong.Value)
		}
		return nil, fmt.Errorf("it is not JSON: %w", err)
	}
	if strings.TrimSpace(doc.Name) == "" {
		return nil, errors.New(`it has no "name", which every A2A agent card has`)
	}
	card := &Card{Name: doc.Name, Description: doc.Description, Raw: bytes.Clone(raw)}
	if err := card.chooseEndpoint(doc.interfaces(), fetchedFrom); err != nil {
		return nil, err
	}
	contracts, err := card.readExtensions(doc.Capabilities)
	if err != nil {
		return nil, err
	}
	card.readSkills(doc.Skills, contracts)
	return card, nil
}

func (doc *rawCard) interfaces() []Endpoint {
	if len(doc.SupportedInterfaces) == 0 {
		return []Endpoint{{URL: doc.URL, Binding: doc.PreferredTransport, Version: doc.ProtocolVersion}}
	}
	var offered []Endpoint
	for _, i := range doc.SupportedInterfaces {
		i.Version = cmp.Or(i.Version, doc.ProtocolVersion)
		offered = append(offered, Endpoint(i))
	}
	return offered
}

// readExtensions returns the contracts, by skill id.
func (c *Card) readExtensions(capabilities json.RawMessage) (map[string]json.RawMessage, error) {
	var declared struct {
		Extensions []struct {
			URI      string          `json:"uri"`
			Required bool            `json:"required"`
			Params   json.RawMessage `json:"params"`
		} `json:"extensions"`
	}
	if present(capabilities) && json.Unmarshal(capabilities, &declared) != nil {
		c.warnf("the card's capabilities are not in the form that A2A defines; using what could be read")
	}
	var contracts struct {
		Skills map[string]json.RawMessage `json:"skills"`
	}
	for _, extension := range declared.Extensions {
		switch {
		case extension.URI != contractsURI && extension.Required:
			c.warnf("the agent requires the extension %q, which Reachflow does not speak; it may refuse calls", extension.URI)
		case extension.URI == contractsURI && json.Unmarshal(extension.Params, &contracts) != nil:
			return nil, fmt.Errorf("params.skills of the extension %s must map skill ids to contracts", contractsURI)
		}
	}
	return contracts.Skills, nil
}

var notInID = regexp.MustCompile(`[^\pL\pN]+`)

func idFrom(name string) string {
	return strings.Trim(notInID.ReplaceAllString(strings.ToLower(name), "_"), "_")
}

func (c *Card) readSkills(listed []Skill, contracts map[string]json.RawMessage) {
	agentID := cmp.Or(idFrom(c.Name), "agent")
	if len(listed) == 0 {
		c.warnf("the card lists no skills; giving it one, %q, named after the agent", agentID)
		listed = []Skill{{ID: agentID, Name: c.Name, Description: c.Description}}
	}
	seen := map[string]bool{}
	for _, skill := range listed {
		if skill.ID == "" {
			skill.ID = cmp.Or(idFrom(skill.Name), agentID)
			c.warnf("the skill %q has no id; calling it %q", skill.Name, skill.ID)
		}
		if seen[skill.ID] {
			c.warnf("the card lists the skill %q twice; keeping the first", skill.ID)
			continue
		}
		seen[skill.ID] = true
		skill.Contract = contracts[skill.ID]
		c.Skills = append(c.Skills, skill)
	}
	for _, id := range slices.Sorted(maps.Keys(contracts)) {
		if !seen[id] {
			c.warnf("the card has a contract for %q, which is not one of its skills; ignoring it", id)
		}
	}
}

func (c *Card) warnf(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}
