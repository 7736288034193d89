package a2a

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
)

// The bounds of a search for a message.
const (
	searchPages    = 20
	searchPageSize = 100
	searchHistory  = 100
	// clockSkew is how far an agent's clock may lag.
	clockSkew = 5 * time.Minute
)

// Find looks for the task that holds a message which may have been sent at or
// after since, and starts no work. It needs m's ID, Findable, ContextID, TaskID
// and Answers as Send had them.
//
// A task that is found comes as from Get, so with an error if it has failed.
// One that is not found may exist all the same: many agents list no tasks, and
// for those the error is nil. "unreachable" and "rate_limited" mean that the
// search is worth repeating.
func (c *Client) Find(ctx context.Context, at Endpoint, m Message, since time.Time) (task Task, found bool, err error) {
	if m.TaskID != "" {
		return c.findReply(ctx, at, m)
	}
	// The second search is for an agent that refused or replaced the context.
	for _, contextID := range slices.Compact([]string{cmp.Or(m.ContextID, m.ownContext()), ""}) {
		id, err := c.search(ctx, at, m, contextID, since)
		if e, ok := errors.AsType[*Error](err); ok && !slices.Contains([]string{unreachable, rateLimited, outcomeUnknown}, e.Type) {
			break
		}
		if err != nil {
			return Task{}, false, orContext(ctx, lookFailure(Task{}, err))
		}
		if id != "" {
			task, err = c.Get(ctx, at, Task{ID: id})
			return task, true, err
		}
	}
	return Task{}, false, nil
}

// findReply takes a task that has left its question behind to have had the reply.
func (c *Client) findReply(ctx context.Context, at Endpoint, m Message) (Task, bool, error) {
	task := Task{ID: m.TaskID, ContextID: m.ContextID, Answered: m.Answers}
	state, err := c.getTask(ctx, at, m.TaskID, searchHistory)
	if err != nil {
		return task, false, orContext(ctx, lookFailure(task, err))
	}
	stillAsks := state.Status.State.asking() && state.Status.asks(m.Answers)
	if !state.holds(m.ID) && (m.Answers == "" || stillAsks) {
		return task, false, nil
	}
	task, err = state.read(task)
	return task, true, err
}

func (r *rawTask) holds(messageID string) bool {
	return messageID != "" && slices.ContainsFunc(r.History, func(m rawMessage) bool { return m.MessageID == messageID })
}

// search returns the id of the task that holds m, if it is listed.
func (c *Client) search(ctx context.Context, at Endpoint, m Message, contextID string, since time.Time) (string, error) {
	query := &sdk.ListTasksRequest{Tenant: at.Tenant, ContextID: contextID, PageSize: searchPageSize, HistoryLength: new(searchHistory)}
	own := m.ownContext()
	// A task whose status has no time would be left out, so only a long list is narrowed.
	if !since.IsZero() && contextID == "" {
		query.StatusTimestampAfter = new(since.Add(-clockSkew).UTC())
	}
	for range searchPages {
		body, err := c.result(ctx, at, func(t a2aclient.Transport, p a2aclient.ServiceParams) error {
			_, err := t.ListTasks(ctx, p, query)
			return err
		})
		if err != nil {
			return "", err
		}
		var page struct {
			Tasks         []rawTask
			NextPageToken string
		}
		if json.Unmarshal(body, &page) != nil {
			return "", c.secretsOf(at.Credential).redact(notAResult(body))
		}
		for _, task := range page.Tasks {
			// The context that Send chose holds no other task, which finds one that has no history.
			if task.holds(m.ID) || own != "" && task.ContextID == own {
				return task.ID, nil
			}
		}
		if query.PageToken = page.NextPageToken; query.PageToken == "" {
			break
		}
	}
	return "", nil
}
