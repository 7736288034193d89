package client

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"path"
)

// File is the flow language's file: a reference, never the bytes.
type File struct {
	Name      string `json:"name"`
	MediaType string `json:"media_type"`
	Size      int64  `json:"size" doc:"In bytes. 0 for a file that is kept elsewhere."`
	URL       string `json:"url"`
}

// upload is a request's body that is sent as it is.
type upload struct {
	mediaType string
	data      []byte
}

// UploadFile stores a file, for a run's input or a call. With no media type, the server goes by the name's extension.
func (c *Client) UploadFile(ctx context.Context, name, mediaType string, data []byte) (File, error) {
	return do[File](ctx, c, request{
		method: http.MethodPost, path: []string{"files"}, query: given(map[string]string{"name": name}),
		body: upload{cmp.Or(mediaType, "application/octet-stream"), data}, unhurried: true,
	})
}

// OpenFile reads a file that the namespace stores. It asks the client's own
// server, whatever host the URL names. The caller closes the reader.
func (c *Client) OpenFile(ctx context.Context, f File) (io.ReadCloser, error) {
	resp, err := c.send(ctx, request{method: http.MethodGet, path: []string{"files", path.Base(f.URL)}})
	if err != nil {
		return nil, err
	}
	return resp.Body, nil
}
