package textsearch

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"path"
	"strings"
	"unicode"
)

const maxAnswerBytes = 16 << 20

// Endpoint is an OpenAI-compatible source of embeddings. Its zero value is none.
type Endpoint struct {
	// URL is the API's base, with or without the last "/embeddings".
	URL   string
	Model string
	// Key, if set, is sent as a bearer token.
	Key string
}

// Check refuses settings that cannot work. It sends nothing.
func (e Endpoint) Check() error {
	switch {
	case e == Endpoint{}:
		return nil
	case e.URL == "" || e.Model == "":
		return errors.New("embeddings need both --embeddings-url and --embeddings-model")
	case strings.ContainsFunc(e.token(), unicode.IsControl):
		return errors.New("--embeddings-key holds a control character; give the key on one line")
	}
	_, err := e.address()
	return err
}

// token is the key without what a file may have put around it.
func (e Endpoint) token() string { return strings.TrimSpace(strings.TrimPrefix(e.Key, "\uFEFF")) }

func (e Endpoint) address() (string, error) {
	u, err := url.Parse(e.URL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", errors.New("--embeddings-url must be an http or https URL, such as http://127.0.0.1:11434/v1")
	}
	if u.Path = strings.TrimRight(u.Path, "/"); path.Base(u.Path) != "embeddings" {
		u.Path += "/embeddings"
	}
	return u.String(), nil
}

// embed returns a vector of length 1 for each text. Its errors quote neither
// the URL nor the answer, since either may hold a credential.
func (e Endpoint) embed(ctx context.Context, client *http.Client, texts []string) ([]vector, error) {
	address, err := e.address()
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(map[string]any{"model": e.Model, "input": texts})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if token := e.token(); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered with status %d; check --embeddings-url, --embeddings-model and --embeddings-key", response.StatusCode)
	}
	return readVectors(io.LimitReader(response.Body, maxAnswerBytes), len(texts))
}

func readVectors(r io.Reader, n int) ([]vector, error) {
	var answer struct {
		Data []struct {
			Index     int    `json:"index"`
			Embedding vector `json:"embedding"`
		} `json:"data"`
	}
	if err := json.NewDecoder(r).Decode(&answer); err != nil {
		return nil, fmt.Errorf("reading its answer as embeddings: %w", err)
	}
	if len(answer.Data) != n {
		return nil, fmt.Errorf("it gave %d embeddings for %d texts", len(answer.Data), n)
	}
	vectors := make([]vector, n)
	for _, item := range answer.Data {
		if item.Index < 0 || item.Index >= n || vectors[item.Index] != nil || len(item.Embedding) == 0 {
			return nil, fmt.Errorf("its embedding with index %d is empty, repeated or out of range", item.Index)
		}
		vectors[item.Index] = item.Embedding.unit()
	}
	return vectors, nil
}

type vector []float32

func (v vector) dot(w vector) (sum float64) {
	for i := range v {
		sum += float64(v[i]) * float64(w[i])
	}
	return sum
}

func (v vector) unit() vector {
	unit := make(vector, len(v))
	if length := math.Sqrt(v.dot(v)); length > 0 {
		for i := range v {
			unit[i] = float32(float64(v[i]) / length)
		}
	}
	return unit
}
