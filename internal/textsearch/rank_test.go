package textsearch

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/fault"
)

var catalog = []Document{
	{"check_stock", "Tells how many items are in the warehouse."},
	{"issue-refund", "Pays a customer back for an order. Does not check the stock."},
	{"getHTTPStatus", "Asks GitHub whether a service is up."},
	{"weather", "查询城市的天气预报"},
	{"flights", "预订飞往其他城市的机票，支持API调用"},
	{"cv", "Translates a résumé."},
}

func found(t *testing.T, r *Ranker, query string, documents []Document) (titles []string) {
	t.Helper()
	matches, err := r.Rank(t.Context(), query, documents)
	require.NoError(t, err)
	for _, m := range matches {
		require.True(t, m.Relevance > 0 && m.Relevance <= 1, "relevance %v", m.Relevance)
		titles = append(titles, documents[m.Index].Title)
	}
	return titles
}

func TestFullText(t *testing.T) {
	for query, want := range map[string][]string{
		"stock":                 {"check_stock", "issue-refund"},
		"\uFEFFＳＴＯＣＫ\r\n":       {"check_stock", "issue-refund"},
		"refunding the orders?": {"issue-refund"},
		"http status":           {"getHTTPStatus"},
		"github":                {"getHTTPStatus"},
		"wareh":                 {"check_stock"},
		"resume":                {"cv"},
		"明天的天气怎么样":              {"weather"},
		"城市机票":                  {"flights", "weather"},
		"票":                     {"flights"},
		"api":                   {"flights"},
		"how":                   {"check_stock"},
		"the zebra":             nil,
		"%*(":                   nil,
	} {
		require.Equal(t, want, found(t, &Ranker{}, query, catalog), query)
	}
}

func TestATitleFindsItsOwnDocumentFirst(t *testing.T) {
	documents := []Document{{"search_search", "search search"}, {"search", "Looks a thing up."}}
	require.Equal(t, []string{"search", "search_search"}, found(t, &Ranker{}, "Search", documents))
}

func TestBadQueries(t *testing.T) {
	for _, query := range []string{" \n", strings.Repeat("a", MaxQuery+1)} {
		_, err := new(Ranker).Rank(t.Context(), query, catalog)
		require.ErrorIs(t, err, fault.Invalid)
	}
}

func BenchmarkRank1000(b *testing.B) {
	var documents []Document
	for i := range 1000 {
		d := catalog[i%len(catalog)]
		documents = append(documents, Document{fmt.Sprint(d.Title, "_", i), strings.Repeat(d.Text, 3)})
	}
	for b.Loop() {
		_, err := new(Ranker).Rank(b.Context(), "refund an order", documents)
		require.NoError(b, err)
	}
}
