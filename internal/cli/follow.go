package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/cli/screen"
)

// Follow shows a run's steps and questions until it ends, and prints its output.
// A run that does not succeed is an error, and under --json is printed whole.
func (inv *Invocation) Follow(ctx context.Context, c *client.Client, run client.Run) error {
	inv.Notef("run %s of %s", run.ID, flowOf(run))
	progress := screen.NewProgress(inv.Stderr)
	ended, err := attend(ctx, run.ID, &asker{
		inv: inv, client: c, progress: progress, atTerminal: screen.IsTerminal(inv.Stdin) && screen.IsTerminal(inv.Stderr),
	})
	progress.Close()
	if err != nil {
		inv.Notef(`The run was not canceled. Follow it with "reachflow runs watch %s".`, run.ID)
		return err
	}
	if ended.Status == "succeeded" {
		err = screen.JSON(inv.Stdout, ended.Output)
	} else if inv.JSON {
		err = screen.JSON(inv.Stdout, ended)
	}
	inv.Notef("%s in %s", ended.Status, screen.Elapsed(ended.CreatedAt, ended.EndedAt, time.Now()))
	inv.noteLink(ended)
	return errors.Join(outcome(ended), err)
}

// attend shows a run's events until it ends. They keep coming during a prompt,
// since somebody else may answer, or the run may end.
func attend(ctx context.Context, id string, a *asker) (ended client.Run, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	events := make(chan client.Event)
	go func() {
		defer close(events)
		ended, err = await(ctx, a.client, id, func(e client.Event) error { events <- e; return nil })
	}()
	for {
		select {
		case e, more := <-events:
			switch {
			case !more:
				return ended, err
			case e.Step != nil:
				a.progress.Step(*e.Step, e.At)
			case e.Progress != nil:
				a.progress.Note(*e.Progress)
			case e.Question != nil:
				a.changed(ctx, *e.Question)
			}
		case line, more := <-a.typed:
			if more {
				a.answer(ctx, line)
			} else {
				a.inputEnded(ctx)
			}
		}
	}
}

// await hands over each of a run's events, and returns the run once it has ended.
func await(ctx context.Context, c *client.Client, id string, show func(client.Event) error) (client.Run, error) {
	for e, err := range c.Events(ctx, id) {
		if err == nil {
			err = show(e)
		}
		if err != nil {
			return client.Run{}, err
		}
	}
	return c.Run(ctx, id)
}

func outcome(run client.Run) error {
	switch {
	case run.Status == "succeeded":
		return nil
	case run.Status == "failed" && run.Error != nil:
		return fmt.Errorf("the run failed: %s", describeFailure(run.Error))
	}
	return fmt.Errorf("the run ended as %s", run.Status)
}

func (inv *Invocation) noteLink(run client.Run) {
	if run.TemporalURL != "" {
		inv.Notef("See it in Temporal UI: %s", run.TemporalURL)
	}
}
