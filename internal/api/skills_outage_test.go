package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/client"
)

func TestSkillsAreReadFromMemoryWhileTheDatabaseIsDown(t *testing.T) {
	h := newHarness(t)
	h.parrot("stable", "")
	c, err := client.New(h.url, client.Options{})
	require.NoError(t, err)
	require.NoError(t, h.store.Close())

	var ids []string
	for skill, err := range c.Skills(t.Context()) {
		require.NoError(t, err)
		ids = append(ids, skill.ID)
	}
	require.NotEmpty(t, ids)
	skill, err := c.Skill(t.Context(), ids[0])
	require.NoError(t, err)
	assert.True(t, skill.CallersUnknown)
	assert.Len(t, skill.Versions[0].Instances, 1)

	_, err = c.Skill(t.Context(), "unheard_of")
	var problem *client.Problem
	require.ErrorAs(t, err, &problem)
	assert.GreaterOrEqual(t, problem.Status, http.StatusInternalServerError, "a 404 would claim more than is known")
}
