package a2a

import (
	"context"
	"errors"
	"time"
)

// The pause between polls is a share of the time waited so far, so that it
// adds about that share to a task's duration.
const (
	pauseShare  = 8
	minPause    = 5 * time.Millisecond
	maxPause    = time.Second
	outagePause = 100 * time.Millisecond
)

// Follow waits for the end of a task, of which only the ID need be set. It
// rides out outages of up to 10 s. After a longer one, or if the agent no
// longer knows the task, the error is "outcome_unknown". It is never
// "unreachable" or "rate_limited", since the agent has taken the work.
func (c *Client) Follow(ctx context.Context, at Endpoint, task Task, progress func(text string)) (Task, error) {
	if task.Done {
		return task, nil
	}
	w, err := c.wireTo(at)
	if err != nil {
		return task, lost(task, err)
	}
	began := time.Now()
	var failingSince time.Time
	for {
		state, err := w.get(ctx, task.ID)
		pause := min(max(time.Since(began)/pauseShare, minPause), maxPause)
		if failure, failed := errors.AsType[*Error](err); failed {
			if failingSince.IsZero() {
				failingSince = time.Now()
			}
			switch {
			case ctx.Err() != nil:
				return task, ctx.Err()
			case failure.Type == tooLarge || failure.Type == denied:
				return task, failure
			case failure.Code == codeTaskNotFound || time.Since(failingSince) >= c.patience:
				return task, lost(task, failure)
			}
			pause = max(pause, outagePause, min(failure.RetryAfter, c.patience))
		} else {
			failingSince = time.Time{}
			state.ID = task.ID
			if task, err = state.read(); err != nil || task.Done {
				return task, err
			}
		}
		select {
		case <-ctx.Done():
			return task, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func lost(task Task, cause error) *Error {
	e := errorf(outcomeUnknown, "", "cannot learn how task %q ended", excerpt(task.ID))
	if c, ok := errors.AsType[*Error](cause); ok {
		e.Code = c.Code
		e.saying(c.Message, c.Details)
	}
	return e
}
