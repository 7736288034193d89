package vote

import "slices"

var tones = map[string]int{
	"good": 1, "great": 1, "lovely": 1, "sturdy": 1, "fast": 1, "love": 1,
	"bad": -1, "awful": -1, "broke": -1, "flimsy": -1, "slow": -1, "hate": -1,
}

var negations = []string{"not", "never", "hardly", "isn't", "don't"}

func countWords(words []string) (score int, evidence []string) {
	for _, w := range words {
		if tones[w] != 0 {
			score, evidence = score+tones[w], append(evidence, w)
		}
	}
	return score, evidence
}

func heedNegation(words []string) (score int, evidence []string) {
	for i, w := range words {
		switch {
		case tones[w] == 0:
		case i > 0 && slices.Contains(negations, words[i-1]):
			score, evidence = score-tones[w], append(evidence, words[i-1], w)
		default:
			score, evidence = score+tones[w], append(evidence, w)
		}
	}
	return score, evidence
}

func readEnding(words []string) (score int, evidence []string) {
	for i, w := range slices.Backward(words) {
		if w == "but" {
			return countWords(words[i:])
		}
	}
	return countWords(words)
}
