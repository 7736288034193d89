package memory_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/memory"
	"github.com/reachflow/reachflow/internal/plan"
)

func TestAFullSpaceTakesOnlyWhatNeedsNoMoreRoom(t *testing.T) {
	present := memory.Entry{Key: "k", Value: []byte("12"), Version: 3}
	put := memory.Write{Key: "k", Value: []byte("34")}
	for _, full := range []memory.Tally{{Entries: memory.MaxSpaceEntries, Bytes: 100}, {Entries: 1, Bytes: memory.MaxSpaceBytes}} {
		tally := full
		require.Equal(t, plan.TooLarge, put.Decide(memory.Entry{}, &tally).Refusal.Type)
		require.EqualValues(t, 4, put.Decide(present, &tally).Entry.Version)
		require.Equal(t, full, tally)
		require.Equal(t, present, memory.Write{Key: "k"}.Decide(present, &tally).Entry)
		require.EqualValues(t, 4, put.Decide(memory.Entry{}, &tally).Entry.Version)
	}
}
