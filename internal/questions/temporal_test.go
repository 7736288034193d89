package questions_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/questions"
)

// update stands in for Temporal: its request fails with one error, or its outcome with another.
type update struct {
	client.Client
	client.WorkflowUpdateHandle
	request, outcome error
}

func (u update) UpdateWorkflow(context.Context, client.UpdateWorkflowOptions) (client.WorkflowUpdateHandle, error) {
	return u, u.request
}

func (u update) Get(context.Context, any) error { return u.outcome }

func TestWhatAnUpdateComesTo(t *testing.T) {
	for name, c := range map[string]struct {
		update
		want error
	}{
		"taken":                {},
		"taken, and run ended": {update{outcome: temporal.NewApplicationError("", "AcceptedUpdateCompletedWorkflow")}, nil},
		"rejected":             {update{outcome: temporal.NewApplicationError("", protocol.QuestionClosed)}, fault.Conflict},
		"workflow gone":        {update{request: serviceerror.NewNotFound("")}, fault.Conflict},
		"no worker":            {update{request: context.DeadlineExceeded}, fault.Unavailable},
	} {
		err := questions.Temporal{Client: c.update}.Answer(t.Context(), "run", protocol.Answer{Question: "q"})
		assert.ErrorIs(t, err, c.want, name)
	}
}
