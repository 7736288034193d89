package embedded

import (
	"context"
	"path"
	"strings"

	"google.golang.org/grpc"
)

// endPollsWith ends long polls when stopping does. Temporal would wait a second for
// them at every Stop, since it leaves some of its own workers polling.
func endPollsWith(stopping context.Context) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		if !strings.HasPrefix(path.Base(info.FullMethod), "Poll") {
			return handle(ctx, request)
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(stopping, cancel)()
		return handle(ctx, request)
	}
}
