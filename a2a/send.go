package a2a

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/google/uuid"
)

// Data that is not an object goes where only objects can as {"value": data},
// in a part whose metadata has wrappedKey. The official SDKs undo that.
const (
	wrappedKey   = "data_part_compat"
	wrappedValue = "value"
)

// Send delivers m at most once, and returns as soon as the agent has named its
// task: pass one that is neither Done nor has a Question to Follow. A task
// that has failed is an error, with the Task's ID still set.
//
// If the agent streams, the stream stays open in the Task, for Follow to read,
// until the task settles or ctx ends.
func (c *Client) Send(ctx context.Context, to Endpoint, m Message) (Task, error) {
	if m.Answers != "" && m.TaskID == "" {
		return Task{}, errorf(invalidInput, "", "the reply to a question has no TaskID, and would start a new task")
	}
	m.ID = cmp.Or(m.ID, sdk.NewMessageID())
	findable := m
	findable.ContextID = cmp.Or(m.ContextID, m.ownContext())
	task, err := c.send(ctx, to, findable)
	if m.ownContext() != "" && task.ID == "" && refusedContext(err) {
		task, err = c.send(ctx, to, m)
	}
	if m.TaskID != "" && refusedFor(err, reasonTaskNotFound) {
		err = lost(task, err)
	}
	// A deadline that passed before the message went out leaves no doubt.
	if e, ok := errors.AsType[*Error](err); ok && e.Type == unreachable && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return task, err
	}
	return task, orContext(ctx, err)
}

// ownContext is the context that Send chooses for m, if any. Some agents take only a UUID.
func (m Message) ownContext() string {
	if !m.Findable || m.ContextID != "" || m.TaskID != "" {
		return ""
	}
	return uuid.NewSHA1(uuid.NameSpaceOID, []byte(m.ID)).String()
}

// refusedContext needs a refusal of the request itself. After any other error the agent may have worked.
func refusedContext(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && !e.guessed && refusedFor(e, reasonInvalidParams, reasonInvalidRequest, reasonTaskNotFound, reasonUnsupported) &&
		strings.Contains(strings.ToLower(e.Message+string(e.Details)), "context")
}

func (c *Client) send(ctx context.Context, to Endpoint, m Message) (Task, error) {
	before := Task{ID: m.TaskID, Answered: m.Answers}
	if m.TaskID != "" {
		before.ContextID = m.ContextID
	}
	message, err := m.toSDK(to)
	if err != nil {
		return before, errUnwritable(to, err)
	}
	if to.Streaming {
		task, err := c.sendStreaming(ctx, to, message, before)
		// A card may promise a stream that its agent does not have.
		if !refusedFor(err, reasonNoMethod, reasonUnsupported) {
			return task, err
		}
	}
	body, err := c.result(ctx, to, func(t a2aclient.Transport, p a2aclient.ServiceParams) error {
		_, err := t.SendMessage(ctx, p, &sdk.SendMessageRequest{
			Tenant:  to.Tenant,
			Message: message,
			Config:  &sdk.SendMessageConfig{ReturnImmediately: true, HistoryLength: new(historyLength)},
		})
		return err
	})
	if err != nil {
		return before, err
	}
	var state taskSoFar
	state.secrets = c.secretsOf(to.Credential)
	if err := state.apply(body, to); err != nil {
		return before, err
	}
	return state.read(before)
}

func (m Message) toSDK(to Endpoint) (*sdk.Message, error) {
	out := sdk.NewMessage(sdk.MessageRoleUser, content{data: m.Data, text: m.Text, files: m.Files}.parts()...)
	out.ID, out.ContextID, out.TaskID = m.ID, m.ContextID, sdk.TaskID(m.TaskID)
	for key, value := range map[string]string{
		skillKey: m.Skill, versionKey: m.Version, operationKey: m.OperationID, callerKey: m.Caller, callTokenKey: m.CallToken,
	} {
		if value != "" {
			out.SetMeta(key, value)
		}
	}
	if !to.legacy() && to.binding() != bindingGRPC {
		return out, nil
	}
	// On these wires a2a-go writes data only from a map.
	for _, part := range out.Parts {
		if _, ok := part.Content.(sdk.Data); !ok {
			continue
		}
		var value any
		decoder := json.NewDecoder(bytes.NewReader(m.Data))
		decoder.UseNumber()
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		if _, isObject := value.(map[string]any); !isObject {
			value, part.Metadata = map[string]any{wrappedValue: value}, map[string]any{wrappedKey: true}
		}
		part.Content = sdk.Data{Value: value}
	}
	return out, nil
}

// parts gives at least one part, as the protocol demands.
func (c content) parts() []*sdk.Part {
	var parts []*sdk.Part
	if c.text != "" || !present(c.data) && len(c.files) == 0 {
		parts = append(parts, sdk.NewTextPart(c.text))
	}
	if present(c.data) {
		parts = append(parts, sdk.NewDataPart(c.data))
	}
	for _, f := range c.files {
		part := &sdk.Part{Content: sdk.URL(f.URL), Filename: f.Name, MediaType: f.MediaType}
		if f.URL == "" {
			part.Content = sdk.Raw(f.Bytes)
		}
		if f.URL == "" && f.Bytes == nil {
			part.Content = sdk.Raw{}
		}
		parts = append(parts, part)
	}
	return parts
}
