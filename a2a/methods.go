package a2a

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"runtime/debug"
	"slices"
	"time"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
)

// quickAnswer is how long a caller that asked for an immediate return is kept,
// so that quick work takes one round trip.
const quickAnswer = 25 * time.Millisecond

// methods are the A2A operations of a served agent. a2asrv's own keep every
// task for ever.
type methods struct {
	unsupported
	agent Agent
	tasks *taskTable
}

func (s *methods) SendMessage(ctx context.Context, req *sdk.SendMessageRequest) (sdk.SendMessageResult, error) {
	m, err := s.accept(ctx, req.Message)
	if err != nil {
		return nil, err
	}
	work, stop := context.WithCancel(context.WithoutCancel(ctx))
	task := s.tasks.begin(cmp.Or(req.Message.ContextID, sdk.NewContextID()), stop)
	go func() { s.tasks.end(task, s.agent.perform(work, m)) }()

	var enough <-chan time.Time
	if req.Config != nil && req.Config.ReturnImmediately {
		enough = time.After(quickAnswer)
	}
	select {
	case <-task.ended:
	case <-enough:
	case <-ctx.Done():
	}
	return task.snapshot(), nil
}

func (s *methods) accept(ctx context.Context, in *sdk.Message) (Message, error) {
	c, ok := ctx.Value(contentKey{}).(content)
	switch {
	case !ok || in == nil || in.ID == "" || len(in.Parts) == 0:
		return Message{}, fmt.Errorf("%w: a message needs a messageId and parts", sdk.ErrInvalidParams)
	case in.TaskID != "":
		return Message{}, fmt.Errorf("%w: this agent takes one message a task", sdk.ErrUnsupportedOperation)
	case c.hasFile:
		return Message{}, fmt.Errorf("%w: this agent takes text and data parts", sdk.ErrUnsupportedContentType)
	}
	meta := func(key string) string {
		value, _ := in.Metadata[key].(string)
		return value
	}
	m := Message{
		ID: in.ID, Data: c.data, Text: c.text,
		Skill: meta(skillKey), Version: meta(versionKey), OperationID: meta(operationKey), Caller: meta(callerKey),
	}
	var ids []string
	for _, skill := range s.agent.Skills {
		ids = append(ids, skill.ID)
	}
	if m.Skill == "" && len(ids) == 1 {
		m.Skill = ids[0]
	}
	if len(ids) > 0 && !slices.Contains(ids, m.Skill) {
		return Message{}, fmt.Errorf("%w: metadata.%s is %q, and must be one of %q", sdk.ErrInvalidParams, skillKey, m.Skill, ids)
	}
	return m, nil
}

func (a Agent) perform(ctx context.Context, m Message) (o outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.ErrorContext(ctx, "agent panicked", "agent", a.Name, "skill", m.Skill, "cause", cause, "stack", string(debug.Stack()))
			o = outcome{state: sdk.TaskStateFailed, text: "the agent crashed; see its log"}
		}
	}()
	answer, err := a.Handle(ctx, m)
	o = outcome{state: sdk.TaskStateCompleted, data: answer.Data, text: answer.Text}
	if e, ok := errors.AsType[*Error](err); ok {
		o = outcome{state: sdk.TaskStateFailed, data: e.Details, text: e.Message}
		if e.Type == invalidInput {
			o.state = sdk.TaskStateRejected
		}
	} else if err != nil {
		o = outcome{state: sdk.TaskStateFailed, text: err.Error()}
	}
	if len(o.data) > 0 && !json.Valid(o.data) {
		return outcome{state: sdk.TaskStateFailed, text: "the agent made data that is not JSON"}
	}
	return o
}

func (s *methods) GetTask(_ context.Context, req *sdk.GetTaskRequest) (*sdk.Task, error) {
	task, err := s.tasks.find(req.ID)
	if err != nil {
		return nil, err
	}
	return task.snapshot(), nil
}

func (s *methods) CancelTask(_ context.Context, req *sdk.CancelTaskRequest) (*sdk.Task, error) {
	task, err := s.tasks.find(req.ID)
	if err != nil {
		return nil, err
	}
	if !s.tasks.end(task, outcome{state: sdk.TaskStateCanceled}) {
		return nil, sdk.ErrTaskNotCancelable
	}
	return task.snapshot(), nil
}

// unsupported refuses the operations that a served agent does not offer.
type unsupported struct{}

func noStream(yield func(sdk.Event, error) bool) { yield(nil, sdk.ErrUnsupportedOperation) }

func (unsupported) SendStreamingMessage(context.Context, *sdk.SendMessageRequest) iter.Seq2[sdk.Event, error] {
	return noStream
}

func (unsupported) SubscribeToTask(context.Context, *sdk.SubscribeToTaskRequest) iter.Seq2[sdk.Event, error] {
	return noStream
}

// ListTasks would show one caller's answers to another, since callers are not told apart.
func (unsupported) ListTasks(context.Context, *sdk.ListTasksRequest) (*sdk.ListTasksResponse, error) {
	return nil, sdk.ErrUnsupportedOperation
}

func (unsupported) GetExtendedAgentCard(context.Context, *sdk.GetExtendedAgentCardRequest) (*sdk.AgentCard, error) {
	return nil, sdk.ErrUnsupportedOperation
}

func (unsupported) GetTaskPushConfig(context.Context, *sdk.GetTaskPushConfigRequest) (*sdk.PushConfig, error) {
	return nil, sdk.ErrPushNotificationNotSupported
}

func (unsupported) ListTaskPushConfigs(context.Context, *sdk.ListTaskPushConfigRequest) (*sdk.ListTaskPushConfigResponse, error) {
	return nil, sdk.ErrPushNotificationNotSupported
}

func (unsupported) CreateTaskPushConfig(context.Context, *sdk.PushConfig) (*sdk.PushConfig, error) {
	return nil, sdk.ErrPushNotificationNotSupported
}

func (unsupported) DeleteTaskPushConfig(context.Context, *sdk.DeleteTaskPushConfigRequest) error {
	return sdk.ErrPushNotificationNotSupported
}
