package questions

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/protocol"
)

const (
	// updateTimeout leaves Temporal the time to move a run from a lost worker to another.
	updateTimeout = 20 * time.Second
	// takenThenEnded is Temporal's failure for an Update that was accepted by a workflow which then ended.
	takenThenEnded = "AcceptedUpdateCompletedWorkflow"
)

// Temporal is the Engine. It sends an answer as an Update.
type Temporal struct{ Client client.Client }

// Answer implements Engine.
func (t Temporal) Answer(ctx context.Context, workflow string, a protocol.Answer) error {
	ctx, cancel := context.WithTimeout(ctx, updateTimeout)
	defer cancel()
	update, err := t.Client.UpdateWorkflow(ctx, client.UpdateWorkflowOptions{
		WorkflowID: workflow, UpdateName: protocol.AnswerUpdate, Args: []any{a},
		WaitForStage: client.WorkflowUpdateStageCompleted,
	})
	if err == nil {
		err = update.Get(ctx, nil)
	}
	refusal, refused := errors.AsType[*temporal.ApplicationError](err)
	_, gone := errors.AsType[*serviceerror.NotFound](err)
	switch {
	case err == nil, refused && refusal.Type() == takenThenEnded:
		return nil
	case gone, refused && refusal.Type() == protocol.QuestionClosed:
		return closed(a.Question)
	case refused:
		return fmt.Errorf("answering question %s: %w", a.Question, err)
	}
	return fault.Unavailable.Errorf(
		"the run has not confirmed the answer; check that Temporal and a worker are up, and answer again if the question is still open (%w)", err)
}
