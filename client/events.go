package client

import (
	"context"
	"iter"
)

// Events yields each of a run's events once, from its first to the one that
// ends the run. When the stream breaks, as it does when a server restarts, it
// resumes where it was, for up to Options.ResumeFor. An error is the last thing yielded.
func (c *Client) Events(ctx context.Context, id string) iter.Seq2[Event, error] {
	s := stream[Event]{
		client: c, path: []string{"runs", id, "events"}, what: "the events of run " + id,
		isLast: func(e Event) bool { return e.Type == "run" && e.Status != "running" && e.Status != "waiting" },
	}
	return func(yield func(Event, error) bool) { s.follow(ctx, yield) }
}

// Watch yields a reset, every skill and a synced, and from then on each change
// to a skill's contracts, route or instances (but not their health), until ctx ends. It resumes as
// Events does, and may then repeat a change. An error is the last thing yielded.
func (c *Client) Watch(ctx context.Context) iter.Seq2[Change, error] {
	s := stream[Change]{client: c, path: []string{"watch"}, what: "the registry's changes"}
	return func(yield func(Change, error) bool) { s.follow(ctx, yield) }
}
