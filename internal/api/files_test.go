package api_test

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/api"
	"github.com/reachflow/reachflow/internal/files"
	"github.com/reachflow/reachflow/internal/secrets"
	"github.com/reachflow/reachflow/internal/store"
)

// newStorage serves only secrets and files, which need no engine.
func newStorage(t *testing.T) *harness {
	t.Parallel()
	db, err := store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "reachflow.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	vault, err := secrets.New(db, secrets.NewKey())
	require.NoError(t, err)
	server := httptest.NewServer(api.New(api.Config{Secrets: vault, Files: files.New(db, ""), Log: slog.Default()}))
	t.Cleanup(server.Close)
	return &harness{t: t, url: server.URL}
}

func TestAFileIsServedAsADownloadAndNeverAsAPage(t *testing.T) {
	h := newStorage(t)
	const page = "<h1>hello</h1>"
	file := expect[client.File](h, http.StatusCreated, "POST /files?name=a+b.html", page, "Content-Type", "text/html")
	assert.Equal(t, client.File{Name: "a b.html", MediaType: "text/html", Size: int64(len(page)), URL: file.URL}, file)

	const part = "--b\r\nContent-Disposition: form-data; name=f; filename=\"a b.html\"\r\nContent-Type: text/html\r\n\r\n" + page + "\r\n"
	form := []string{"Content-Type", "multipart/form-data; boundary=b"}
	assert.Equal(t, file, expect[client.File](h, http.StatusCreated, "POST /files", part+"--b--\r\n", form...))
	assert.Contains(t, h.refused(http.StatusUnprocessableEntity, "POST /files", part+part+"--b--\r\n", form...).Detail, "one file")

	resp := h.send("GET ^"+file.URL, "")
	body, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	assert.Equal(t, page, string(body))
	assert.Equal(t, `attachment; filename="a b.html"`, resp.Header.Get("Content-Disposition"))
	assert.Contains(t, resp.Header.Get("Content-Security-Policy"), "sandbox")
	h.refused(http.StatusNotFound, "GET ^"+strings.Replace(file.URL, "default", "other", 1), "")
}

func TestFilesOfAnySizeUpToTheLimit(t *testing.T) {
	c, err := client.New(newStorage(t).url, client.Options{})
	require.NoError(t, err)
	for _, data := range [][]byte{nil, bytes.Repeat([]byte{0, 0xff}, 3<<20)} {
		file, err := c.UploadFile(t.Context(), "scan.pdf", "", data)
		require.NoError(t, err)
		assert.Equal(t, "application/pdf", file.MediaType)
		r, err := c.OpenFile(t.Context(), file)
		require.NoError(t, err)
		got, err := io.ReadAll(r)
		require.NoError(t, err)
		assert.NoError(t, r.Close())
		assert.True(t, bytes.Equal(data, got))
	}
	_, err = c.UploadFile(t.Context(), "", "", make([]byte, files.MaxBytes+1))
	var p *client.Problem
	require.ErrorAs(t, err, &p)
	assert.Equal(t, http.StatusRequestEntityTooLarge, p.Status)
}
