package textsearch

import (
	"maps"
	"math"
	"slices"
	"strings"
)

const (
	// maxTextBytes is how much of a document's text is searched.
	maxTextBytes = 64 << 10

	// BM25's k1 and b.
	saturation = 1.2
	lengthBias = 0.5

	titleWeight = 3
	// A query's term that only begins a word counts for prefixWeight, if its length in bytes is in range.
	prefixWeight                  = 0.3
	shortestPrefix, longestPrefix = 3, 32
)

// textScores rates each document by BM25, as a share of the most that the query could score.
func textScores(query string, documents []Document) []float64 {
	split := splitter{}
	wanted := queryTerms(split.terms(query))
	counts := make([]map[int]float64, len(documents))
	lengths := make([]float64, len(documents))
	holders := make([]float64, len(wanted))
	var meanLength float64
	for i, d := range documents {
		title, text := split.terms(d.Title), split.terms(head(d.Text, maxTextBytes))
		counts[i], lengths[i] = map[int]float64{}, float64(len(title)+len(text))
		count(counts[i], wanted, title, titleWeight)
		count(counts[i], wanted, text, 1)
		for t := range counts[i] {
			holders[t]++
		}
		meanLength += lengths[i] / float64(len(documents))
	}
	rarity := make([]float64, len(wanted))
	var most float64
	for t, n := range holders {
		n = max(n, 1) // or a word that no document has would dwarf those that were found
		rarity[t] = math.Log1p((float64(len(documents)) - n + 0.5) / (n + 0.5))
		most += rarity[t]
	}
	scores := make([]float64, len(documents))
	for i := range documents {
		// Sorted, since a sum's last digit depends on its order, and ties must stay ties.
		for _, t := range slices.Sorted(maps.Keys(counts[i])) {
			n := counts[i][t]
			scores[i] += rarity[t] / most * n / (n + saturation*(1-lengthBias+lengthBias*lengths[i]/meanLength))
		}
	}
	return scores
}

// queryTerms numbers the distinct terms to search by.
func queryTerms(terms []term) map[string]int {
	hasSubstance := slices.ContainsFunc(terms, func(t term) bool { return !t.filler })
	wanted := map[string]int{}
	for _, t := range terms {
		if _, seen := wanted[t.text]; !seen && (!t.filler || !hasSubstance) {
			wanted[t.text] = len(wanted)
		}
	}
	return wanted
}

func count(counts map[int]float64, wanted map[string]int, terms []term, weight float64) {
	for _, t := range terms {
		if i, ok := wanted[t.text]; ok {
			counts[i] += weight
		}
		for end := shortestPrefix; end < len(t.text) && end <= longestPrefix; end++ {
			if i, ok := wanted[t.text[:end]]; ok {
				counts[i] += weight * prefixWeight
			}
		}
	}
}

// head gives the whole characters in a text's first n bytes.
func head(text string, n int) string { return strings.ToValidUTF8(text[:min(len(text), n)], "") }
