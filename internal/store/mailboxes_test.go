package store_test

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/events"
	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/store"
	"github.com/reachflow/reachflow/internal/values"
	"github.com/reachflow/reachflow/internal/wakes"
)

// bell notes the keys that are woken, unless it is set to fail.
type bell struct {
	*wakes.Sender
	mu      sync.Mutex
	keys    []string
	failure error
}

func newBell(s *store.Store) *bell {
	b := &bell{}
	b.Sender = wakes.New(s, func(_ context.Context, _, key string) error {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.failure == nil {
			b.keys = append(b.keys, key)
		}
		return b.failure
	}, slog.New(slog.DiscardHandler))
	return b
}

// rung gives the keys woken since it was last asked.
func (b *bell) rung() (keys []string) {
	keys, b.keys = b.keys, nil
	return keys
}

func cancelRun(t *testing.T, s *store.Store, id string) {
	require.NoError(t, s.CloseRun(t.Context(), ns, id, protocol.Ending{Status: protocol.Canceled, At: noon}))
}

type mailbox struct {
	*events.Events
	*bell
	t   *testing.T
	run protocol.RunRef
}

func newMailbox(t *testing.T, s *store.Store) mailbox {
	b := newBell(s)
	return mailbox{events.New(s, values.New(s), b.Sender), b, t, newRun(t, s, "r")}
}

func (m mailbox) send(name, key, payload string) error {
	return m.Send(m.t.Context(), events.Event{Run: m.run, Name: name, Key: key}, []byte(payload))
}

// take gives "" if there is no event.
func (m mailbox) take(name, waiter string) string {
	return string(must(m.Take(m.t.Context(), protocol.EventWait{Run: m.run, Name: name, Key: waiter, Workflow: "w"})).Payload.Data)
}

func TestEventsAreKeptInOrderAndTakenOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		m := newMailbox(t, s)
		require.NoError(t, m.send("paid", "", `1`))
		require.NoError(t, m.send(awkward, "", ``))
		require.NoError(t, m.send("paid", "k", `{"b": 2, "a": 1}`))
		require.NoError(t, m.send("paid", "k", `{"a":1,"b":2}`))
		require.ErrorIs(t, m.send("paid", "k", `3`), fault.Conflict)
		require.ErrorIs(t, m.send(" ", "", `3`), fault.Invalid)
		require.ErrorIs(t, m.send("paid", "", `{`), fault.Invalid)
		require.Equal(t, []string{`1`, `1`, `{"a":1,"b":2}`, ``, `null`},
			[]string{m.take("paid", "a"), m.take("paid", "a"), m.take("paid", "b"), m.take("paid", "c"), m.take(awkward, "d")})

		require.NoError(t, m.send("other", "", `4`))
		require.Empty(t, m.rung())
		require.NoError(t, m.send("paid", "", `5`))
		require.Equal(t, []string{"c"}, m.rung())
		require.Equal(t, `5`, m.take("paid", "c"))

		_, err := s.KeepEvent(t.Context(), events.Event{Run: m.run, Name: "other"}, protocol.Value{}, 1)
		require.ErrorContains(t, err, "holds 1 events")
		stranger := m
		stranger.run.Namespace = "other"
		require.ErrorIs(t, stranger.send("paid", "", `1`), fault.NotFound)

		require.NoError(t, m.Sweep(t.Context()))
		require.Equal(t, `5`, m.take("paid", "c"))
		cancelRun(t, s, "r")
		require.ErrorIs(t, m.send("paid", "", `1`), fault.Conflict)
		require.NoError(t, m.Sweep(t.Context()))
		require.Empty(t, m.take("other", "e"))
	})
}

func TestRivalWaitersEachGetTheirOwnEvent(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		m, got := newMailbox(t, s), make([]string, 16)
		var want []string
		var all sync.WaitGroup
		for i := range got {
			want = append(want, fmt.Sprint(i))
			all.Go(func() { got[i] = m.take("tick", fmt.Sprint(i)) })
			all.Go(func() { assert.NoError(t, m.send("tick", "", fmt.Sprint(i))) })
		}
		all.Wait()
		for i := range got {
			if got[i] == "" {
				require.Contains(t, m.keys, fmt.Sprint(i))
				got[i] = m.take("tick", fmt.Sprint(i))
			}
		}
		require.ElementsMatch(t, want, got)
	})
}

func TestALostWakeIsSentAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		m, later := newMailbox(t, s), time.Now().Add(time.Hour)
		require.Empty(t, m.take("paid", "a"))
		m.failure = fault.Unavailable.Errorf("Temporal is down")
		require.NoError(t, m.send("paid", "", `1`))
		require.ErrorIs(t, m.Resend(t.Context(), later), fault.Unavailable)
		m.failure = nil
		require.NoError(t, m.Resend(t.Context(), later))
		require.Equal(t, []string{"a"}, m.rung())

		require.Empty(t, m.take("shipped", "b"))
		m.failure = fault.NotFound.Errorf("the workflow has ended")
		require.NoError(t, m.send("shipped", "", `1`))
		require.Empty(t, must(s.OwedWakes(t.Context(), later, 10)))
	})
}
