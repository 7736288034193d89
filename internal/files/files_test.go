package files_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/a2a"
	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/files"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

const public = "https://flows.example"

var team = protocol.Origin{Namespace: "team"}

type shelf map[string]files.File

func (s shelf) PutFile(_ context.Context, o protocol.Origin, id string, f files.File) error {
	s[o.Namespace+"/"+id] = f
	return nil
}

func (s shelf) File(_ context.Context, namespace, id string) (files.File, error) {
	if f, ok := s[namespace+"/"+id]; ok {
		return f, nil
	}
	return files.File{}, fault.NotFound.Errorf("no such file")
}

func encode(t *testing.T, v any) json.RawMessage {
	data, err := json.Marshal(v)
	require.NoError(t, err)
	return data
}

func TestFilesPassFromOneAgentToTheNext(t *testing.T) {
	stored := shelf{}
	f := files.New(stored, public+"/")
	sent := []a2a.File{
		{Name: "a.bin", MediaType: "image/png", Bytes: []byte{0, 0xff}},
		{Name: "b.pdf", MediaType: "application/pdf", URL: "s3://bucket/b.pdf"},
		{Name: "c", URL: "https://elsewhere.example/api/v1/namespaces/team/files/1"},
	}
	refs, err := f.Incoming(t.Context(), team, sent)
	require.NoError(t, err)
	assert.Regexp(t, "^"+public+"/api/v1/namespaces/team/files/[0-9a-f]{64}$", refs[0].URL)
	assert.EqualValues(t, 2, refs[0].Size)
	again, err := f.Incoming(t.Context(), team, sent)
	require.NoError(t, err)
	assert.Equal(t, refs, again)
	assert.Len(t, stored, 1)

	moved := files.New(stored, "https://moved.example")
	got, err := moved.Outgoing(t.Context(), "team", encode(t, []any{refs[0], nil, refs[1:]}))
	require.NoError(t, err)
	assert.Equal(t, sent, got)

	got, err = f.Outgoing(t.Context(), "other", encode(t, refs[0]))
	require.NoError(t, err)
	assert.Empty(t, got[0].Bytes, "another namespace's file is not read")
}

func TestNamesAndTypesAreMadeSafe(t *testing.T) {
	for name, want := range map[string]string{
		"../../a.txt": "a.txt", `C:\docs\é.txt`: "é.txt", "a\r\n.txt": "a.txt", "..": "file", "": "file",
		strings.Repeat("é", 300) + ".txt": strings.Repeat("é", 251) + ".txt",
	} {
		ref, err := files.New(shelf{}, "").Upload(t.Context(), team, files.File{Name: name, MediaType: "Text/Plain"})
		require.NoError(t, err)
		assert.Equal(t, []string{want, "text/plain"}, []string{ref.Name, ref.MediaType})
	}
}

func TestWrongFilesAreRefused(t *testing.T) {
	f := files.New(shelf{}, public)
	large, err := f.Upload(t.Context(), team, files.File{Bytes: make([]byte, files.MaxBytes/2+1)})
	require.NoError(t, err)
	for want, values := range map[plan.ErrorType][]string{
		plan.InvalidInput: {
			`"a.pdf"`, `[1]`, `{}`, `{"url": "a.pdf"}`, `{"url": "s3://a", "name": {}}`,
			`{"url": "` + public + `/api/v1/namespaces/team/files/1"}`,
		},
		plan.TooLarge: {string(encode(t, []any{large, large})), string(encode(t, slices.Repeat([]files.Ref{{URL: "s3://a"}}, 1001)))},
	} {
		for _, value := range values {
			_, err := f.Outgoing(t.Context(), "team", []byte(value))
			var failure *plan.Error
			require.ErrorAs(t, err, &failure, value)
			assert.Equal(t, want, failure.Type)
		}
	}
}
