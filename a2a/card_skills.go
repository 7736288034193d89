package a2a

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// readOffer reads who the agent is and what it does.
func (c *Card) readOffer(doc cardObject) error {
	if c.Name, c.Description = doc.text("name"), doc.text("description"); c.Name == "" {
		return errors.New(`it has no "name", which every A2A agent card has`)
	}
	contracts, err := c.readExtensions(doc.object("capabilities"))
	if err != nil {
		return err
	}
	var listed []Skill
	for _, s := range doc.objects("skills") {
		listed = append(listed, Skill{ID: s.text("id"), Name: s.text("name"), Description: s.text("description")})
	}
	c.readSkills(listed, contracts)
	return nil
}

// readExtensions returns the contracts, by skill id.
func (c *Card) readExtensions(capabilities cardObject) (map[string]json.RawMessage, error) {
	var contracts struct {
		Skills map[string]json.RawMessage `json:"skills"`
	}
	for _, extension := range capabilities.objects("extensions") {
		switch uri, params := extension.text("uri"), extension.raw("params"); {
		case uri != contractsURI && extension.flag("required"):
			c.warnf("the agent requires the extension %q, which Reachflow does not speak; it may refuse calls", uri)
		case uri == contractsURI && params != nil && json.Unmarshal(params, &contracts) != nil:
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
