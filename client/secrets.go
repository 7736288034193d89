package client

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"time"
	"unicode/utf8"
)

// Secret is what may be known of a secret. Its value is never read back.
type Secret struct {
	Name      string    `json:"name"`
	KeyID     string    `json:"key_id" doc:"Which master key encrypts it."`
	UpdatedAt time.Time `json:"updated_at"`
}

// SetSecret adds a secret, or replaces its value.
func (c *Client) SetSecret(ctx context.Context, name, value string) (Secret, error) {
	// JSON would change the value without a word.
	if !utf8.ValidString(value) {
		return Secret{}, errors.New("a secret's value must be UTF-8 text; give a key or a certificate as PEM")
	}
	return do[Secret](ctx, c, request{method: http.MethodPut, path: []string{"secrets", name}, body: map[string]string{"value": value}})
}

// Secrets lists the secrets by name.
func (c *Client) Secrets(ctx context.Context) iter.Seq2[Secret, error] {
	return list[Secret](ctx, c, nil, "secrets")
}

// DeleteSecret removes a secret.
func (c *Client) DeleteSecret(ctx context.Context, name string) error {
	_, err := do[struct{}](ctx, c, request{method: http.MethodDelete, path: []string{"secrets", name}})
	return err
}
