package a2a

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"
)

// Signatures that are being filled in.

func (c *Client) Get(ctx context.Context, at Endpoint, task Task) (Task, error) {
	return task, errors.ErrUnsupported
}

func (c *Client) Find(ctx context.Context, at Endpoint, m Message, since time.Time) (task Task, found bool, err error) {
	return task, false, errors.ErrUnsupported
}

func (c *Client) Notify(ctx context.Context, at Endpoint, taskID, url, token string) error {
	return errors.ErrUnsupported
}

func ReadNotification(r *http.Request) (token string, worthALook bool) { return "", true }

func (c *Client) Ping(ctx context.Context, at Endpoint) error { return errors.ErrUnsupported }

func (c *Client) extendedCard(ctx context.Context, at Endpoint) (json.RawMessage, error) {
	return nil, errors.ErrUnsupported
}
