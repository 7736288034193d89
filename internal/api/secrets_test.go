package api_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reachflow/reachflow/client"
)

func TestSecretsAreNeverReadBack(t *testing.T) {
	h := newStorage(t)
	for _, name := range []string{"b", "a", "b"} {
		assert.NotContains(t, string(expect[json.RawMessage](h, http.StatusOK, "PUT /secrets/"+name, `{"value": "sesame"}`)), "sesame")
	}
	listed := everyPage[client.Secret](h, "/secrets?page_size=1")
	assert.Equal(t, []any{2, "a", "b"}, []any{len(listed), listed[0].Name, listed[1].Name})
	h.refused(http.StatusMethodNotAllowed, "GET /secrets/a", "")
	for _, body := range []string{`{"valu": "sesame"}`, `"sesame"`, `{"value": ["sesame"]}`} {
		assert.NotContains(t, string(expect[json.RawMessage](h, http.StatusUnprocessableEntity, "PUT /secrets/a", body)), "sesame")
	}
	expect[struct{}](h, http.StatusNoContent, "DELETE /secrets/a", "")
	h.refused(http.StatusNotFound, "DELETE /secrets/a", "")
}
