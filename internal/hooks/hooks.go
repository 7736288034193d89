// Package hooks starts runs from the signed webhooks that flows declare. Its refusals are faults.
package hooks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/runs"
)

// credentials are the headers that a flow may not read.
var credentials = []string{"authorization", "proxy-authorization", "cookie"}

// Flows gives, for version 0, a flow's current version or else its latest.
type Flows interface {
	Flow(ctx context.Context, namespace, name string, version int) (runs.Flow, error)
}

// Runs starts runs.
type Runs interface {
	Start(ctx context.Context, t runs.Trigger) (runs.Run, error)
}

// Secrets holds hooks' secrets. A missing one is a fault.NotFound.
type Secrets interface {
	Reveal(ctx context.Context, namespace, name string) (string, error)
}

// Service is safe for concurrent use.
type Service struct {
	Flows   Flows
	Runs    Runs
	Secrets Secrets
}

// Delivery is one request to a hook.
type Delivery struct {
	Namespace, Flow, Hook string
	Header                http.Header
	Body                  []byte
}

// Receive returns the run that a delivery starts or has started before, or nil
// if the hook's `if` is false. A wrong signature is ErrSignature.
func (s Service) Receive(ctx context.Context, d Delivery) (*runs.Run, error) {
	hook, version, err := s.find(ctx, d)
	if err != nil {
		return nil, err
	}
	if err := s.verify(ctx, hook, d); err != nil {
		return nil, err
	}
	input, wanted, err := inputOf(hook, d)
	if err != nil || !wanted {
		return nil, err
	}
	trigger := runs.Trigger{Origin: protocol.Origin{Namespace: d.Namespace, Caller: "hook:" + hook.Name}, Flow: d.Flow, Version: version}
	if trigger.Input, err = plan.Encode(input); err != nil {
		return nil, fmt.Errorf("encoding the input: %w", err)
	}
	if hook.DedupeHeader != "" {
		id := d.Header.Get(hook.DedupeHeader)
		if id == "" {
			return nil, fault.Invalid.Errorf("the header %s is missing; hook %q tells deliveries apart by it", hook.DedupeHeader, hook.Name)
		}
		trigger = trigger.Once(id)
	}
	run, err := s.Runs.Start(ctx, trigger)
	if err != nil {
		return nil, err
	}
	return &run, nil
}

// find offers no names in its refusal: the sender has yet to prove itself.
func (s Service) find(ctx context.Context, d Delivery) (_ plan.Hook, version int, err error) {
	flow, err := s.Flows.Flow(ctx, d.Namespace, d.Flow, 0)
	if err != nil && !errors.Is(err, fault.NotFound) {
		return plan.Hook{}, 0, err
	}
	if err == nil && flow.Current {
		for _, hook := range flow.Plan.Hooks {
			if hook.Name == d.Hook {
				return hook, flow.Version, nil
			}
		}
	}
	return plan.Hook{}, 0, fault.NotFound.Errorf("no current version of a flow %q declares a hook %q", d.Flow, d.Hook)
}

func inputOf(hook plan.Hook, d Delivery) (input any, wanted bool, err error) {
	if text := bytes.TrimSpace(bytes.TrimPrefix(d.Body, []byte("\ufeff"))); !utf8.Valid(text) {
		return nil, false, fault.Invalid.Errorf("the body is not UTF-8")
	} else if len(text) > 0 {
		if input, err = plan.Decode(text); err != nil {
			return nil, false, fault.Invalid.Errorf("the body must be JSON; set the sender's content type to application/json: %w", err)
		}
	}
	headers := map[string]any{}
	for name, values := range d.Header {
		if name = strings.ToLower(name); !slices.Contains(credentials, name) {
			headers[name] = strings.Join(values, ", ")
		}
	}
	env, now := map[string]any{"request": map[string]any{"body": input, "headers": headers}}, time.Now()
	if !hook.If.IsZero() {
		verdict, err := hook.If.EvalLarge(env, now)
		if err != nil {
			return nil, false, fault.Invalid.Errorf("computing the `if` of hook %q: %w", hook.Name, err)
		}
		if wanted, isBool := verdict.(bool); !isBool {
			return nil, false, fault.Invalid.Errorf("the `if` of hook %q must give true or false", hook.Name)
		} else if !wanted {
			return nil, false, nil
		}
	}
	if !hook.Input.IsZero() {
		if input, err = hook.Input.EvalLarge(env, now); err != nil {
			return nil, false, fault.Invalid.Errorf("computing the `input` of hook %q: %w", hook.Name, err)
		}
	}
	return input, true, nil
}
