package dispatch

import (
	"cmp"
	"context"
	"slices"
)

// Thread is what a conversation remembers of one agent. It is a stored document.
type Thread struct {
	Agent     string `json:"agent"`
	Instance  string `json:"instance"`
	ContextID string `json:"context_id,omitempty"`
}

// ThreadStore keeps conversations.
type ThreadStore interface {
	// Threads lists a conversation's threads, the latest saved first.
	Threads(ctx context.Context, namespace, conversation string) ([]Thread, error)
	// SaveThread replaces the thread of t's agent.
	SaveThread(ctx context.Context, namespace, conversation string, t Thread) error
}

// loadThreads returns the keys of the instances that the conversation has used.
func (a *attempt) loadThreads(ctx context.Context) (keys []string, err error) {
	if a.call.Conversation == "" {
		return nil, nil
	}
	a.threads, err = a.Store.Threads(ctx, a.call.Run.Namespace, a.call.Conversation)
	for _, t := range a.threads {
		keys = append(keys, t.Agent+"/"+t.Instance)
	}
	return keys, err
}

// thread is that of the agent in use, or zero.
func (a *attempt) thread() Thread {
	if i := slices.IndexFunc(a.threads, func(t Thread) bool { return t.Agent == a.instance.Agent }); i >= 0 {
		return a.threads[i]
	}
	return Thread{}
}

func (a *attempt) keepThread(ctx context.Context) error {
	if a.call.Conversation == "" || a.call.Task != nil {
		return nil
	}
	t := Thread{Agent: a.instance.Agent, Instance: a.instance.ID, ContextID: cmp.Or(a.task.ContextID, a.message.ContextID)}
	if t == a.thread() {
		return nil
	}
	return a.Store.SaveThread(ctx, a.call.Run.Namespace, a.call.Conversation, t)
}
