package support

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"math"
	"slices"
)

const (
	maxArticles = 3
	// categoryBoost multiplies the score of an article in the query's category.
	categoryBoost = 1.5
	// minShare is the share of the best score that another article needs to be listed.
	minShare = 0.5
)

// fillers are the words of titles that say nothing of their subject.
var fillers = stems("a an the is for one order item")

//go:embed articles.json
var articlesJSON []byte

type article struct {
	ID     string  `json:"id"`
	Title  string  `json:"title"`
	Answer string  `json:"answer"`
	Score  float64 `json:"score,omitempty"`
}

type knowledgeBase struct {
	entries []struct {
		article
		Category string `json:"category"`
		Keywords string `json:"keywords"`
	}
	// index lists, for each word of a title or of keywords, the entries that have it.
	index map[string][]int
}

func loadKnowledgeBase() *knowledgeBase {
	kb := &knowledgeBase{index: map[string][]int{}}
	if err := json.Unmarshal(articlesJSON, &kb.entries); err != nil {
		panic("the embedded articles.json is broken: " + err.Error())
	}
	for i, entry := range kb.entries {
		for _, word := range distinctStems(entry.Title + " " + entry.Keywords) {
			if !slices.Contains(fillers, word) {
				kb.index[word] = append(kb.index[word], i)
			}
		}
	}
	return kb
}

func distinctStems(text string) []string {
	words := stems(text)
	slices.Sort(words)
	return slices.Compact(words)
}

type query struct {
	Query    string `json:"query"`
	Category string `json:"category,omitempty"`
}

type findings struct {
	Articles []article `json:"articles"`
}

// search scores an article by the words it shares with the query, rare ones counting most.
func (kb *knowledgeBase) search(_ context.Context, q query) (findings, error) {
	scores := make([]float64, len(kb.entries))
	for _, word := range distinctStems(q.Query) {
		for _, i := range kb.index[word] {
			weight := math.Log(1 + float64(len(kb.entries))/float64(len(kb.index[word])))
			if kb.entries[i].Category == q.Category {
				weight *= categoryBoost
			}
			scores[i] += weight
		}
	}
	found := []article{}
	enough := slices.Max(scores) * minShare
	for i, score := range scores {
		if score > enough {
			a := kb.entries[i].article
			a.Score = math.Round(score*100) / 100
			found = append(found, a)
		}
	}
	slices.SortStableFunc(found, func(a, b article) int { return cmp.Compare(b.Score, a.Score) })
	return findings{Articles: found[:min(len(found), maxArticles)]}, nil
}
