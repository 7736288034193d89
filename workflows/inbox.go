package workflows

import (
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/protocol"
)

// inbox takes what is sent to a run from outside. It holds an entry for each thing that a step waits for.
type inbox struct {
	// answers holds the open questions by id, with nil until one is answered.
	answers map[string]*protocol.Answer
	// woken holds the steps that wait for a WakeSignal, by key.
	woken    map[string]bool
	children map[string]*childQuestions
}

// childQuestions makes a child workflow's open questions count as one inside its step.
type childQuestions struct {
	step *execution
	open int
}

func (c *childQuestions) set(open int) {
	c.step.countAsking(open - c.open)
	c.step.journal.childAsks(open - c.open)
	c.open = open
}

func (in *inbox) forgetChild(id string) {
	in.children[id].set(0)
	delete(in.children, id)
}

func openInbox(ctx workflow.Context) (*inbox, error) {
	in := &inbox{answers: map[string]*protocol.Answer{}, woken: map[string]bool{}, children: map[string]*childQuestions{}}
	workflow.Go(ctx, func(ctx workflow.Context) {
		var key string
		for wakes := workflow.GetSignalChannel(ctx, protocol.WakeSignal); wakes.Receive(ctx, &key); {
			if _, parked := in.woken[key]; parked {
				in.woken[key] = true
			}
		}
	})
	workflow.Go(ctx, func(ctx workflow.Context) {
		var news protocol.Asking
		for told := workflow.GetSignalChannel(ctx, protocol.AskingSignal); told.Receive(ctx, &news); {
			if child := in.children[news.Workflow]; child != nil && news.Asking {
				child.set(1)
			} else if child != nil {
				child.set(0)
			}
		}
	})
	return in, workflow.SetUpdateHandlerWithOptions(ctx, protocol.AnswerUpdate, in.answer, workflow.UpdateHandlerOptions{Validator: in.awaited})
}

func (in *inbox) awaited(answer protocol.Answer) error {
	if earlier, open := in.answers[answer.Question]; !open || earlier != nil {
		return temporal.NewNonRetryableApplicationError("the question is closed", protocol.QuestionClosed, nil)
	}
	return nil
}

func (in *inbox) answer(_ workflow.Context, answer protocol.Answer) error {
	// Two answers can pass the validator in one workflow task.
	if err := in.awaited(answer); err != nil {
		return err
	}
	in.answers[answer.Question] = &answer
	return nil
}
