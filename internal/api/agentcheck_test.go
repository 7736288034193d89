package api_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reachflow/reachflow/client"
)

func TestCheckingAnAgent(t *testing.T) {
	h := newHarness(t)
	url := serveEcho(t, "parrot", echoContract).URL
	for text, passes := range map[string]bool{"hello": true, "fail": false} {
		agent := h.register(fmt.Sprintf(`{"url": %q, "skills": [{"id": "echo", "timeout": "9s", "smoke": [{"with": {"word": "a"}, "text": %q}]}]}`, url, text))
		assert.Equal(t, "9s", agent.Skills[0].Timeout)
		check := expect[client.AgentCheck](h, 200, "POST /agents/parrot/check", "")
		assert.Equal(t, passes, check.Passed, check)
		assert.Len(t, check.Instances[0].Findings, 5)
	}
	h.refused(404, "POST /agents/nobody/check", "")
	for keys, want := range map[string]string{
		`"auth": {"basic": {"secret": "pw"}}`:          "auth.basic.user",
		`"skills": [{"id": "echo", "rate_limit": -5}]`: "skills[0]: rate_limit",
		`"zone": "far east"`:                           "zone",
		`"tags": ["a=b"]`:                              "tags",
		`"skills": [{"id": "ecoh"}]`:                   `skills[0].id: the agent's card has no skill "ecoh"`,
	} {
		assert.Contains(t, h.refused(422, "POST /agents", fmt.Sprintf(`{"url": %q, %s}`, url, keys)).Detail, want)
	}
}
