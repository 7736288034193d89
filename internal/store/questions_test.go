package store_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/questions"
	"github.com/reachflow/reachflow/internal/runs"
	"github.com/reachflow/reachflow/internal/store"
)

func TestAQuestionClosesOnceAndNeverReopens(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		one, two := newRun(t, s, "1"), newRun(t, s, "2")
		ask := func(run protocol.RunRef, id string, minute time.Duration, closed bool) {
			q := protocol.Question{ID: id, Text: "a\x00b", AskedAt: noon.Add(minute * time.Minute), Closed: closed}
			require.NoError(t, s.SaveJournal(t.Context(), protocol.Journal{Run: run, Questions: []protocol.Question{q}}))
		}
		open := func(run, after string) []string {
			return each(must(s.OpenQuestions(t.Context(), ns, run, after, 9)), func(q questions.Question) string { return q.ID })
		}
		for range 2 {
			ask(one, "c", 1, false)
			ask(two, "b", 2, false)
			ask(one, "a", 3, false)
			ask(one, "withdrawn", 4, true)
			ask(one, "withdrawn", 4, false)
		}
		assert.Equal(t, []string{"c", "b", "a"}, open("", ""))
		assert.Equal(t, []string{"c", "a"}, open("1", ""))

		c := must(s.Question(t.Context(), ns, "c"))
		require.NoError(t, s.CloseQuestion(t.Context(), ns, c))
		ask(one, "c", 1, true)
		c.Closed = true
		assert.Equal(t, c, must(s.Question(t.Context(), ns, "c")))
		assert.Equal(t, []string{"b", "a"}, open("", "c"), "a closed question still marks a place in the list")

		require.NoError(t, s.CloseRun(t.Context(), ns, "1", protocol.Ending{Status: protocol.Canceled}))
		assert.Equal(t, []string{"b"}, open("", ""))
		assert.Equal(t, []string{"running", "c", "a", "withdrawn closed", "c closed", "a closed", "canceled"},
			each(must(s.Events(t.Context(), ns, "1", 0, 99)), func(e runs.Event) string {
				if e.Question == nil {
					return string(e.Status)
				}
				assert.False(t, e.Status.Ended(), "only the run's own last event ends a stream")
				return e.Question.ID + map[bool]string{true: " closed"}[e.Question.Closed]
			}))

		_, err := s.Question(t.Context(), "other", "b")
		assert.ErrorIs(t, err, fault.NotFound)
		_, err = s.OpenQuestions(t.Context(), "other", "2", "", 9)
		assert.ErrorIs(t, err, fault.NotFound)
	})
}

func TestProgressAndUsage(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		run, usage := newRun(t, s, "1"), protocol.Usage{Calls: 2, InputTokens: 30, Cost: 0.25}
		for _, text := range []string{"half\x00way", " \n", strings.Repeat("é", 1<<20)} {
			require.NoError(t, s.NoteProgress(t.Context(), run, "a", "kb", text))
		}
		require.NoError(t, s.SaveJournal(t.Context(), protocol.Journal{Run: run, Usage: &usage}))
		require.NoError(t, s.SaveJournal(t.Context(), protocol.Journal{Run: run, Ending: &protocol.Ending{Status: protocol.Succeeded}}))
		require.NoError(t, s.NoteProgress(t.Context(), run, "a", "kb", "too late"))

		events := must(s.Events(t.Context(), ns, "1", 1, 9))
		require.Len(t, events, 3)
		assert.Equal(t, &runs.Progress{Path: "a", Agent: "kb", Text: "half\x00way"}, events[0].Progress)
		assert.Less(t, len(events[1].Progress.Text), 4200)
		assert.Equal(t, usage, must(s.Run(t.Context(), ns, "1")).Usage)
	})
}
