package reload

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/reachflow/reachflow/internal/cli"
)

// registerAll registers the agent files that have changed. It returns false if one should be tried again.
func (f *folder) registerAll(ctx context.Context, paths []string) (done bool) {
	maps.DeleteFunc(f.agents, func(path string, _ []byte) bool { return !slices.Contains(paths, path) })
	done = true
	for _, path := range paths {
		if err := f.register(ctx, path); err != nil && !errors.Is(err, ctx.Err()) {
			f.warn(err.Error())
			done = false
		}
	}
	return done
}

// register fails where the server refuses, since the agent may yet be started, or its secret set.
func (f *folder) register(ctx context.Context, path string) error {
	source, err := cli.ReadFlow(path)
	if err != nil {
		return err
	}
	if known, seen := f.agents[path]; seen && bytes.Equal(known, source) {
		return nil
	}
	r, err := cli.Registration(source, path)
	if err != nil {
		f.agents[path] = source
		f.inv.Report(err)
		return nil
	}
	agent, err := f.client.RegisterAgent(ctx, r)
	if err != nil {
		return fmt.Errorf("%s is not registered yet: %w", path, err)
	}
	f.agents[path] = source
	for _, warning := range agent.Warnings {
		f.inv.Notef("warning: %s: %s", path, warning)
	}
	f.inv.Notef("registered %s from %s", agent.Name, path)
	return nil
}
