package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/plan"
)

func TestAnAtSignUploadsOnlyForAFileField(t *testing.T) {
	schema, err := plan.ShortForm(map[string]any{"doc": "file?", "docs": "file[]", "user": "string"}, true)
	require.NoError(t, err)
	s := serve(t, routes{
		"GET /flows/f":           {body: `{"name": "f", "input_schema": ` + string(schema.JSON()) + `}`},
		"POST /files?name=a.txt": {body: uploaded},
		"POST /flows/f/runs":     {body: `{"id": "r"}`},
	})
	inFolder(t, map[string]string{"in/a.txt": "hi"})
	r := reachflow(t, "run", "f", "--detach", "-i", "doc=@in/a.txt", "-i", "docs=@in/a.txt", "-i", "user=@in/a.txt")
	require.Zero(t, r.code, r.stderr)
	body, _ := s.got("POST /flows/f/runs")
	assert.JSONEq(t, `{"input": {"doc": `+uploaded+`, "docs": [`+uploaded+`], "user": "@in/a.txt"}}`, body)

	for field, want := range map[string]string{"doc=a.txt": "doc=@a.txt", "doc=@absent": "reading absent", "doc=@in": "reading in"} {
		r = reachflow(t, "run", "f", "-i", field)
		assert.Equal(t, 2, r.code)
		assert.Contains(t, r.stderr, want)
	}
}
