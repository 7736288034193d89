package client

import (
	"context"
	"iter"
	"maps"
	"net/http"
	"net/url"
)

// list yields the items of every page, and asks for a page only when it is reached.
// An error is the last thing yielded.
func list[T any](ctx context.Context, c *Client, filter url.Values, path ...string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		query := url.Values{}
		maps.Copy(query, filter)
		for {
			page, err := do[Page[T]](ctx, c, request{method: http.MethodGet, path: path, query: query})
			if err != nil {
				var zero T
				yield(zero, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if page.NextPageToken == "" {
				return
			}
			query.Set("page_token", page.NextPageToken)
		}
	}
}

// given makes a query of the parameters that have a value.
func given(parameters map[string]string) url.Values {
	query := url.Values{}
	for name, value := range parameters {
		if value != "" {
			query.Set(name, value)
		}
	}
	return query
}
