package a2a

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
)

const (
	maxRunningTasks = 10_000
	maxEndedTasks   = 10_000
	maxEndedBytes   = 256 << 20
)

// outcome is how a served task ended.
type outcome struct {
	state sdk.TaskState
	data  json.RawMessage
	text  string
}

type servedTask struct {
	info  sdk.TaskInfo
	stop  context.CancelFunc
	ended chan struct{}
	// state is replaced, never changed, so that it may be encoded with no lock.
	state atomic.Pointer[sdk.Task]
	size  int
}

func (t *servedTask) snapshot() *sdk.Task { return t.state.Load() }

func (t *servedTask) publish(o outcome) {
	state := &sdk.Task{ID: t.info.TaskID, ContextID: t.info.ContextID}
	var words *sdk.Message
	if o.state == sdk.TaskStateCompleted {
		state.Artifacts = []*sdk.Artifact{{ID: sdk.NewArtifactID(), Parts: toParts(o.data, o.text)}}
	} else if o.text != "" || present(o.data) {
		words = sdk.NewMessageForTask(sdk.MessageRoleAgent, t.info, toParts(o.data, o.text)...)
	}
	state.Status = sdk.NewStatusUpdateEvent(t.info, o.state, words).Status
	t.state.Store(state)
}

// taskTable holds every running task of an agent, and the latest that ended.
type taskTable struct {
	mu         sync.Mutex
	byID       map[sdk.TaskID]*servedTask
	ended      []*servedTask // oldest first
	endedBytes int
}

func newTaskTable() *taskTable {
	return &taskTable{byID: map[sdk.TaskID]*servedTask{}}
}

func (tt *taskTable) full() bool {
	tt.mu.Lock()
	defer tt.mu.Unlock()
	return len(tt.byID)-len(tt.ended) >= maxRunningTasks
}

func (tt *taskTable) begin(contextID string, stop context.CancelFunc) *servedTask {
	t := &servedTask{info: sdk.TaskInfo{TaskID: sdk.NewTaskID(), ContextID: contextID}, stop: stop, ended: make(chan struct{})}
	t.publish(outcome{state: sdk.TaskStateWorking})
	tt.mu.Lock()
	defer tt.mu.Unlock()
	tt.byID[t.info.TaskID] = t
	return t
}

func (tt *taskTable) find(id sdk.TaskID) (*servedTask, error) {
	tt.mu.Lock()
	defer tt.mu.Unlock()
	if t, ok := tt.byID[id]; ok {
		return t, nil
	}
	return nil, sdk.ErrTaskNotFound
}

// end gives t its outcome and stops its work. It reports false if t had ended before.
func (tt *taskTable) end(t *servedTask, o outcome) bool {
	tt.mu.Lock()
	defer tt.mu.Unlock()
	if t.snapshot().Status.State.Terminal() {
		return false
	}
	t.publish(o)
	close(t.ended)
	t.stop()
	t.stop = nil // It holds the work's context, and through that the message.

	t.size = len(o.data) + len(o.text) + len(t.info.ContextID)
	tt.ended = append(tt.ended, t)
	tt.endedBytes += t.size
	for len(tt.ended) > maxEndedTasks || tt.endedBytes > maxEndedBytes && len(tt.ended) > 1 {
		oldest := tt.ended[0]
		tt.ended[0], tt.ended = nil, tt.ended[1:]
		tt.endedBytes -= oldest.size
		delete(tt.byID, oldest.info.TaskID)
	}
	return true
}
