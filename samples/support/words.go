package support

import (
	"strings"
	"unicode"
)

// stems splits English text into words without their case and common endings,
// so that "Charged" and "charges" are one word.
func stems(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	for i, word := range words {
		for _, ending := range []string{"s", "ing", "ed", "e"} {
			if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= 3 {
				word = stem
			}
		}
		words[i] = word
	}
	return words
}

// wording is text in which whole words and phrases can be looked for.
type wording string

func wordingOf(text string) wording {
	return wording(" " + strings.Join(stems(text), " ") + " ")
}

// count tells how many of the comma-separated phrases occur.
func (w wording) count(phrases string) int {
	n := 0
	for phrase := range strings.SplitSeq(phrases, ",") {
		if strings.Contains(string(w), string(wordingOf(phrase))) {
			n++
		}
	}
	return n
}

// rule gives its label to text that has its comma-separated phrases.
type rule struct{ label, phrases string }

// best is the label of the rule with the most phrases in w, the earliest winning a tie.
func (w wording) best(rules []rule, otherwise string) string {
	label, most := otherwise, 0
	for _, r := range rules {
		if n := w.count(r.phrases); n > most {
			label, most = r.label, n
		}
	}
	return label
}
