package workflows

import (
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/protocol"
)

// journal carries step records to the store and brings routes back. It sends
// one report at a time, whenever the run has done all that it can do at once.
// A run goes on while the store is down, and its records follow.
type journal struct {
	run protocol.RunRef
	ctx workflow.Context
	// whole tells that this is the journal of the run itself, and not of a child.
	whole bool
	// clock grows with each change, and gives records their revisions.
	clock             int
	changed           []*record
	asked             []routeRequest
	questions         []protocol.Question
	usage, savedUsage protocol.Usage
	// busy and waiting count the calls in flight and the steps that wait.
	busy, waiting int
	// delegated counts the child workflows, which report the run's status themselves.
	delegated       int
	saved           protocol.Status
	ending          *protocol.Ending
	closing, closed bool
}

// record is a step's record while the step may still change it.
type record struct {
	protocol.StepRecord
	queued bool
	// questions counts those that the step has put to a person.
	questions int
}

type routeRequest struct {
	path   string
	target protocol.Target
	answer workflow.Settable
}

// openJournal starts a journal's sender. Nothing may cancel ctx.
func openJournal(ctx workflow.Context, start protocol.Start) *journal {
	j := &journal{run: start.Run, ctx: ctx, whole: start.Child == nil}
	if j.whole {
		j.saved = protocol.Running
	}
	workflow.Go(ctx, j.send)
	return j
}

// note marks a record as changed.
func (j *journal) note(r *record) {
	// A lost workflow task, or an earlier child, may have saved this path. The later writer wins.
	j.clock = max(j.clock+1, int(workflow.Now(j.ctx).UnixMilli())<<20)
	r.Revision = j.clock
	j.queue(r)
}

func (j *journal) queue(r *record) {
	if !r.queued {
		r.queued, j.changed = true, append(j.changed, r)
	}
}

func (j *journal) noteQuestion(q protocol.Question) {
	j.questions = append(slices.DeleteFunc(j.questions, func(earlier protocol.Question) bool { return earlier.ID == q.ID }), q)
}

// route asks the registry where a call goes.
func (j *journal) route(ctx workflow.Context, path string, target protocol.Target) (routed protocol.Routed) {
	future, answer := workflow.NewFuture(ctx)
	j.asked = append(j.asked, routeRequest{path, target, answer})
	if err := future.Get(ctx, &routed); err != nil {
		routed.Error = interrupted(err)
	}
	return routed
}

// delegate leaves the run's status to a child workflow until resume is called.
func (j *journal) delegate() (resume func()) {
	j.delegated++
	return func() { j.delegated, j.saved = j.delegated-1, "" }
}

// childAsks counts so many more child workflows as waiting, in place of reporting for themselves.
func (j *journal) childAsks(n int) { j.delegated, j.waiting = j.delegated-n, j.waiting+n }

// close returns once the store has all the records, and the run's ending if this workflow gives one.
func (j *journal) close(ctx workflow.Context, ending *protocol.Ending) {
	j.ending, j.closing = ending, true
	_ = workflow.Await(ctx, func() bool { return j.closed })
}

func (j *journal) send(ctx workflow.Context) {
	const firstPause, longestPause = time.Second, 30 * time.Second
	for pause := firstPause; !j.closed; {
		_ = workflow.Await(ctx, func() bool { return len(j.changed) > 0 || len(j.asked) > 0 || j.closing })
		for seen := -1; seen != j.clock; {
			seen = j.clock
			yield(ctx)
		}
		if j.report(ctx) {
			pause = firstPause
			continue
		}
		options := workflow.AwaitOptions{Timeout: pause, TimerOptions: workflow.TimerOptions{Summary: "waiting for the database"}}
		_, _ = workflow.AwaitWithOptions(ctx, options, func() bool { return len(j.asked) > 0 })
		pause = min(2*pause, longestPause)
	}
}

// report sends all that is pending, and tells whether the store took it.
func (j *journal) report(ctx workflow.Context) bool {
	changed, asked, questions, usage := j.changed, j.asked, j.questions, j.usage
	closing := j.closing
	j.changed, j.asked, j.questions = nil, nil, nil
	report := protocol.Report{Journal: protocol.Journal{Run: j.run, Questions: questions, Ending: j.ending}}
	if j.whole && usage != j.savedUsage {
		report.Journal.Usage = &usage
	}
	for _, r := range changed {
		// A local activity is handed its input itself, not a copy.
		step := r.StepRecord
		step.Attempts = slices.Clone(step.Attempts)
		r.queued, report.Journal.Steps = false, append(report.Journal.Steps, step)
	}
	report.Routing = make(map[string]int, len(asked))
	for _, request := range asked {
		i := slices.IndexFunc(report.Targets, request.target.Equal)
		if i < 0 {
			i, report.Targets = len(report.Targets), append(report.Targets, request.target)
		}
		report.Routing[request.path] = i
	}
	status := j.status(len(asked) > 0)
	if status != j.saved && !closing {
		report.Journal.Status = status
	}

	var receipt protocol.Receipt
	err := local(ctx, protocol.RecordActivity, summary(report.Journal), report, &receipt)
	for _, request := range asked {
		if err != nil {
			request.answer.SetError(err)
		} else {
			request.answer.SetValue(receipt.Routes[report.Routing[request.path]])
		}
	}
	if err != nil || receipt.Unsaved {
		for _, r := range changed {
			j.queue(r)
		}
		later := j.questions
		j.questions = slices.Clone(questions)
		for _, q := range later {
			j.noteQuestion(q)
		}
		return false
	}
	j.saved, j.savedUsage, j.closed = status, usage, closing
	return true
}

func (j *journal) status(routing bool) protocol.Status {
	switch {
	case j.busy > 0 || routing:
	case j.delegated > 0:
		return j.saved
	case j.waiting > 0:
		return protocol.Waiting
	}
	return protocol.Running
}

func summary(j protocol.Journal) string {
	if j.Ending != nil || len(j.Steps) == 0 {
		return "end"
	}
	return j.Steps[len(j.Steps)-1].Path
}

// yield lets every other coroutine that is ready take a turn.
func yield(ctx workflow.Context) {
	turn, over := workflow.NewFuture(ctx)
	workflow.Go(ctx, func(workflow.Context) { over.Set(nil, nil) })
	_ = turn.Get(ctx, nil)
}
