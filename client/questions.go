package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"time"
)

// Question is what a run asks a person.
type Question struct {
	ID       string          `json:"id"`
	Run      string          `json:"run" doc:"The id of the run that asks."`
	Path     string          `json:"path" doc:"The path of the step that waits."`
	Agent    string          `json:"agent,omitempty"`
	Text     string          `json:"text"`
	With     json.RawMessage `json:"with,omitempty" doc:"Data that came with the question."`
	Form     json.RawMessage `json:"form,omitempty" doc:"The JSON Schema of the answer. With none, any JSON but null is taken."`
	Approval bool            `json:"approval,omitempty" doc:"Whether it is answered {approved, comment}."`
	From     []string        `json:"from,omitempty" doc:"Who may answer."`
	AskedAt  time.Time       `json:"asked_at"`
	Closed   bool            `json:"closed" doc:"Whether it has been answered, or its step has ended."`
}

// QuestionFilter narrows a list of questions. A zero field matches all.
type QuestionFilter struct {
	// Run is a run's id.
	Run string
}

// Questions lists the open questions, the oldest first.
func (c *Client) Questions(ctx context.Context, f QuestionFilter) iter.Seq2[Question, error] {
	return list[Question](ctx, c, given(map[string]string{"run": f.Run}), "questions")
}

// Question returns one question, open or closed.
func (c *Client) Question(ctx context.Context, id string) (Question, error) {
	return do[Question](ctx, c, request{method: http.MethodGet, path: []string{"questions", id}})
}

// AnswerQuestion returns once the run has taken the answer. An agent gets a
// JSON string as text, and any other value as data. A question that is closed
// gives a *Problem with the status 409.
func (c *Client) AnswerQuestion(ctx context.Context, id string, answer json.RawMessage) error {
	_, err := do[struct{}](ctx, c, request{method: http.MethodPost, path: []string{"questions", id, "answer"}, body: answer})
	return err
}
