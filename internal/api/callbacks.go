package api

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/callbacks"
	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/protocol"
)

// maxCallbackValue keeps a callback within what receivers commonly take.
const maxCallbackValue = 256 << 10

type callback struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      struct {
		Run      client.Run       `json:"run"`
		Question *client.Question `json:"question,omitempty"`
	} `json:"data"`
}

// CallbackBody writes callbacks with runs and questions as the API shows them.
func CallbackBody(c Config) callbacks.Body { return (&server{Config: c}).callbackBody }

func (s *server) callbackBody(ctx context.Context, n callbacks.Notice) (_ []byte, err error) {
	body := callback{Type: "run." + string(n.Run.Status), Timestamp: n.At}
	n.Run.Input, n.Run.Output = unlessLarge(n.Run.Input), unlessLarge(n.Run.Output)
	if body.Data.Run, err = s.showRun(ctx, n.Run); err != nil {
		return nil, err
	}
	if n.Question != nil {
		asked := *n.Question
		asked.With = unlessLarge(asked.With)
		shown, err := s.showWholeQuestion(ctx, n.Run.Namespace, asked)
		if err != nil {
			return nil, err
		}
		body.Type, body.Data.Question = "run.waiting", &shown
	}
	return json.Marshal(body)
}

func unlessLarge(v protocol.Value) protocol.Value {
	if v.Size() > maxCallbackValue {
		return protocol.Value{}
	}
	return v
}

func (s *server) checkCallback(ctx context.Context, namespace, url string) error {
	if url == "" {
		return nil
	}
	err := s.Callbacks.Check(ctx, namespace, url)
	if errors.Is(err, fault.Invalid) {
		return wrongField("body.callback_url", err)
	}
	return err
}
