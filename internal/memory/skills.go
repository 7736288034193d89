package memory

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/reachflow/reachflow/internal/builtin"
	"github.com/reachflow/reachflow/internal/dispatch"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// request is the input of any of the skills, with the space that its scope stands for.
type request struct {
	Scope, Key, Query string
	Value             json.RawMessage
	TTL               *string
	// The numbers are floats because the schema takes 3.0 for an integer.
	IfVersion *float64 `json:"if_version"`
	Limit     float64

	call  protocol.Call
	space Space
}

// Builtins returns the memory skills. Each sees only its caller's namespace.
func (m *Memory) Builtins() []dispatch.Builtin {
	return []dispatch.Builtin{
		m.skill(builtin.MemoryPut(), m.put), m.skill(builtin.MemoryGet(), m.get),
		m.skill(builtin.MemoryDelete(), m.delete), m.skill(builtin.MemorySearch(), m.search),
	}
}

func (m *Memory) skill(c plan.Contract, serve func(context.Context, request) (any, error)) dispatch.Builtin {
	return dispatch.Builtin{Contract: c, Call: func(ctx context.Context, call protocol.Call, with json.RawMessage) (_ any, err error) {
		r := request{call: call}
		if err := json.Unmarshal(with, &r); err != nil {
			return nil, plan.Errorf(plan.InvalidInput, "reading the input of %s: %v", c.Skill, err)
		}
		if r.space, err = m.spaceOf(ctx, call, r.Scope); err != nil {
			return nil, err
		}
		return serve(ctx, r)
	}}
}

func (m *Memory) put(ctx context.Context, r request) (any, error) {
	if len(r.Value) > MaxValueBytes {
		return nil, plan.Errorf(plan.TooLarge, "the value for the key %.200q has %d bytes of JSON, and the limit is %d MiB; keep it as a file", r.Key, len(r.Value), MaxValueBytes>>20)
	}
	w := Write{Value: r.Value}
	if r.IfVersion != nil {
		w.IfVersion = new(int64(min(*r.IfVersion, 1<<53)))
	}
	if r.TTL != nil {
		ttl, err := plan.ParseDuration(plan.Shorten(*r.TTL, 80))
		if err != nil {
			return nil, plan.Errorf(plan.InvalidInput, "ttl: %v", err)
		}
		if ttl == 0 {
			return nil, plan.Errorf(plan.InvalidInput, "a ttl of 0 would keep nothing; leave it out to keep the value for ever")
		}
		w.Expires = m.c.Now().Add(time.Duration(ttl))
	}
	entry, err := m.write(ctx, r, w)
	return map[string]any{"version": entry.Version}, err
}

func (m *Memory) get(ctx context.Context, r request) (any, error) {
	return shown(m.c.Store.MemoryEntry(ctx, r.space, r.Key, m.c.Now()))
}

func (m *Memory) delete(ctx context.Context, r request) (any, error) {
	return shown(m.write(ctx, r, Write{}))
}

func (m *Memory) write(ctx context.Context, r request, w Write) (Entry, error) {
	w.Space, w.Key = r.space, r.Key
	w.Run, w.Attempt = r.call.Run.ID, fmt.Sprintf("%s/%d", r.call.Key, r.call.Attempt)
	written, err := m.c.Store.WriteMemory(ctx, w, m.c.Now())
	if err == nil && written.Refusal != nil {
		err = written.Refusal
	}
	return written.Entry, err
}

func shown(e Entry, err error) (any, error) {
	return map[string]any{"found": e.Version > 0, "value": e.Value, "version": e.Version}, err
}
