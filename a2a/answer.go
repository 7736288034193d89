package a2a

import (
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
)

// historyLength is how much history is asked for: the last message, where some
// agents leave their answer.
const historyLength = 1

// rawTask is the part of an A2A task that a caller needs, with data left as bytes.
type rawTask struct {
	ID        string `json:"id"`
	ContextID string `json:"contextId"`
	Status    struct {
		State   sdk.TaskState `json:"state"`
		Message rawMessage    `json:"message"`
	} `json:"status"`
	Artifacts []rawMessage `json:"artifacts"`
	History   []rawMessage `json:"history"`
}

// rawMessage is a message or an artifact.
type rawMessage struct {
	ContextID string          `json:"contextId"`
	Role      sdk.MessageRole `json:"role"`
	Parts     []struct {
		Text string          `json:"text"`
		Data json.RawMessage `json:"data"`
		URL  string          `json:"url"`
		Raw  json.RawMessage `json:"raw"`
	} `json:"parts"`
}

// content is what some parts hold together.
type content struct {
	data    json.RawMessage
	text    string
	hasFile bool
}

func (c content) empty() bool { return c.data == nil && c.text == "" && !c.hasFile }

func (m rawMessage) content() content { return gather("\n", m) }

// gather joins the text parts of each source with between, and puts each source on its own line.
func gather(between string, sources ...rawMessage) content {
	var c content
	var lines []string
	for _, source := range sources {
		var texts []string
		for _, part := range source.Parts {
			if part.Text != "" {
				texts = append(texts, part.Text)
			}
			if present(part.Data) {
				c.data = part.Data
			}
			c.hasFile = c.hasFile || part.URL != "" || present(part.Raw)
		}
		if len(texts) > 0 {
			lines = append(lines, strings.Join(texts, between))
		}
	}
	c.text = strings.Join(lines, "\n")
	return c
}

func (c content) answer(t Task) (Task, error) {
	if c.hasFile && c.data == nil && c.text == "" {
		return t, errorf(agentError, codeInvalidAnswer, "the agent answered only with a file, and this version of Reachflow reads text and data parts")
	}
	t.Done, t.Data, t.Text = true, c.data, c.text
	return t, nil
}

// endings are the states in which a task gives no answer.
var endings = map[sdk.TaskState]struct{ code, what string }{
	sdk.TaskStateFailed:        {"failed", "failed the task"},
	sdk.TaskStateRejected:      {"rejected", "rejected the task"},
	sdk.TaskStateCanceled:      {"canceled", "canceled the task"},
	sdk.TaskStateInputRequired: {"input_required", "asked for more input, which this version of Reachflow cannot give"},
	sdk.TaskStateAuthRequired:  {"auth_required", "asked for authorization, which this version of Reachflow cannot give"},
}

func (r *rawTask) read() (Task, error) {
	t := Task{ID: r.ID, ContextID: r.ContextID}
	if r.Status.State == sdk.TaskStateCompleted {
		return r.result().answer(t)
	}
	if ending, ok := endings[r.Status.State]; ok {
		said := r.Status.Message.content()
		if said.empty() {
			said = r.result()
		}
		return t, errorf(agentError, ending.code, "the agent %s", ending.what).saying(said.text, said.data)
	}
	if r.Status.State == sdk.TaskStateUnspecified {
		return t, errorf(agentError, codeInvalidAnswer, "the agent's task is in no state that A2A 1.0 defines")
	}
	if r.ID == "" {
		return t, errorf(agentError, codeInvalidAnswer, "the agent began a task with no id, which cannot be followed")
	}
	return t, nil
}

// result looks in the artifacts, then the status message, then the history.
func (r *rawTask) result() content {
	// The text parts of one artifact are the chunks in which it was streamed.
	if c := gather("", r.Artifacts...); !c.empty() {
		return c
	}
	if c := r.Status.Message.content(); !c.empty() {
		return c
	}
	for _, m := range slices.Backward(r.History) {
		if m.Role == sdk.MessageRoleAgent {
			return m.content()
		}
	}
	return content{}
}
