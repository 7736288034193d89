package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/textsearch"
)

type item struct {
	Key       string          `json:"key"`
	Value     json.RawMessage `json:"value"`
	Relevance float64         `json:"relevance"`
}

func (m *Memory) search(ctx context.Context, r request) (any, error) {
	entries, err := m.c.Store.MemoryEntries(ctx, r.space, m.c.Now())
	if err != nil {
		return nil, err
	}
	// Equals rank in this order, whatever the database's collation.
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Key, b.Key) })
	documents := make([]textsearch.Document, len(entries))
	for i, e := range entries {
		value, err := plan.Decode(e.Value)
		if err != nil {
			return nil, err
		}
		var text strings.Builder
		writeWords(&text, value)
		documents[i] = textsearch.Document{Title: e.Key, Text: text.String()}
	}
	matches, err := m.c.Ranker.Rank(ctx, r.Query, documents)
	if errors.Is(err, fault.Invalid) {
		return nil, plan.Errorf(plan.InvalidInput, "%v", err)
	}
	items := make([]item, min(len(matches), int(r.Limit)))
	for i := range items {
		e := entries[matches[i].Index]
		items[i] = item{e.Key, e.Value, matches[i].Relevance}
	}
	return map[string]any{"items": items}, err
}

// writeWords writes a value's field names and scalars as plain text. In JSON, an escape such as \n would join the next word.
func writeWords(to *strings.Builder, value any) {
	switch v := value.(type) {
	case nil:
	case []any:
		for _, element := range v {
			writeWords(to, element)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			to.WriteString(name + " ")
			writeWords(to, v[name])
		}
	default:
		to.WriteString(plan.AsText(v) + "\n")
	}
}
