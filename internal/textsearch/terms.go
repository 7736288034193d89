package textsearch

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/cases"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// unspaced is the scripts in which spaces do not part words. U+30FC lengthens a Japanese vowel.
const unspaced = `\p{Han}\p{Hiragana}\p{Katakana}\x{30FC}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}`

var (
	// runPattern finds a stretch of unspaced script (group 1), or a word in any other.
	runPattern = regexp.MustCompile(`([` + unspaced + `]+)|[^` + unspaced + `\pP\pS\pZ\pC]+`)
	// humps finds the parts of getHTTPStatus.
	humps   = regexp.MustCompile(`(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	accents = runes.In(&unicode.RangeTable{R16: []unicode.Range16{{Lo: 0x300, Hi: 0x36f, Stride: 1}}})
)

// term is a unit of text that can match.
type term struct {
	text string
	// filler tells that it says too little to search by, while a query has other terms.
	filler bool
}

// splitter turns texts into terms, and remembers the words that it has met.
type splitter map[string][]term

func (s splitter) terms(text string) (terms []term) {
	text = norm.NFKC.String(text)
	for _, at := range runPattern.FindAllStringSubmatchIndex(text, -1) {
		run := text[at[0]:at[1]]
		if at[2] >= 0 {
			terms = append(terms, pairs(run)...)
			continue
		}
		if s[run] == nil {
			s[run] = stems(run)
		}
		terms = append(terms, s[run]...)
	}
	return terms
}

// pairs gives each character and each two neighbours. Most Chinese words are
// two characters long, so pairs find them without a dictionary.
func pairs(run string) (terms []term) {
	characters := []rune(run)
	for i, c := range characters {
		terms = append(terms, term{string(c), len(characters) > 1})
		if i > 0 {
			terms = append(terms, term{text: string(characters[i-1 : i+1])})
		}
	}
	return terms
}

// stems gives a word whole and by its parts, so that both "github" and "hub" find GitHub.
func stems(word string) (terms []term) {
	parts := strings.Fields(humps.ReplaceAllString(word, "$1$3 $2$4"))
	if len(parts) > 1 {
		parts = append(parts, word)
	}
	plain := transform.Chain(cases.Fold(), norm.NFD, runes.Remove(accents), norm.NFC)
	for _, part := range parts {
		part, _, _ = transform.String(plain, part) // none of these transformers fails
		terms = append(terms, term{english.Stem(part, true), english.IsStopWord(part)})
	}
	return terms
}
