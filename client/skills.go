package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
)

// Skills lists the registered skills by id.
func (c *Client) Skills(ctx context.Context) iter.Seq2[Skill, error] {
	return list[Skill](ctx, c, nil, "skills")
}

// SearchSkills lists the skills that match a text, the most relevant first.
func (c *Client) SearchSkills(ctx context.Context, text string) iter.Seq2[Skill, error] {
	return list[Skill](ctx, c, url.Values{"q": {text}}, "skills")
}

// Skill returns one skill, with the flows that call each of its versions.
func (c *Client) Skill(ctx context.Context, id string) (Skill, error) {
	return do[Skill](ctx, c, request{method: http.MethodGet, path: []string{"skills", id}})
}

// SetRoute replaces a skill's weights and default version. The zero Route clears both.
func (c *Client) SetRoute(ctx context.Context, id string, r Route) (Skill, error) {
	return do[Skill](ctx, c, request{method: http.MethodPut, path: []string{"skills", id, "route"}, body: r})
}
