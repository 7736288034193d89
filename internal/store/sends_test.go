package store_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reachflow/reachflow/internal/dispatch"
	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/store"
)

func TestOnlyOneInsertsASend(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		ctx := t.Context()
		send := dispatch.Send{SendID: dispatch.SendID{Namespace: ns, Key: awkward, Attempt: 1}, RunID: "r", Delivery: dispatch.Delivery{MessageID: "m", Agent: "kb"}, CreatedAt: noon}
		_, err := s.Send(ctx, send.SendID)
		assert.ErrorIs(t, err, fault.NotFound)

		var senders atomic.Int32
		var workers sync.WaitGroup
		for range 8 {
			workers.Go(func() {
				stored, inserted, err := s.InsertSend(ctx, send)
				assert.NoError(t, err)
				assert.Equal(t, send, stored)
				if inserted {
					senders.Add(1)
				}
			})
		}
		workers.Wait()
		assert.EqualValues(t, 1, senders.Load())

		assert.Equal(t, "m", must(s.CloseSend(ctx, dispatch.Send{SendID: send.SendID})).MessageID)
		send.TaskID = "a\x00b"
		attached := must(s.AttachTask(ctx, send))
		send.Closed = true
		assert.Equal(t, send, attached)
	})
}

func TestAClosedAttemptCannotBeSent(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		send := dispatch.Send{SendID: dispatch.SendID{Namespace: ns, Key: "k", Attempt: 1}}
		assert.True(t, must(s.CloseSend(t.Context(), send)).Closed)
		stored, inserted, err := s.InsertSend(t.Context(), send)
		assert.NoError(t, err)
		assert.False(t, inserted)
		assert.True(t, stored.Closed)
	})
}
