package serve

import (
	"context"
	"log/slog"
)

// Options says which agents a handler serves.
type Options struct {
	// Find gives the agent at a path, such as /a2a/default/flows/greet, or a
	// NotFound fault. The path has no slash at its end, and may be anything that
	// a caller sent. Over gRPC it is the request's tenant with a slash before it.
	Find func(ctx context.Context, path string) (Service, error)
	// PublicURL is where callers reach the server, for the cards. If it is
	// empty, a card names the host at which it was asked for.
	PublicURL string
	// Log gets the errors that callers are not shown. It is slog.Default() if nil.
	Log *slog.Logger
}
