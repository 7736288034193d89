package translate

import (
	"cmp"
	"regexp"
	"strings"
)

var spanishToEnglish = map[string]string{
	"hola": "hello", "gracias": "thanks", "el": "the", "paquete": "parcel", "está": "is",
	"aquí": "here", "hoy": "today", "y": "and", "pagado": "paid",
}

var fromEnglish = map[language]map[string]string{
	"de": {
		"hello": "hallo", "thanks": "danke", "the": "das", "parcel": "Paket", "is": "ist",
		"here": "hier", "today": "heute", "and": "und", "paid": "bezahlt",
	},
	"fr": {
		"hello": "bonjour", "thanks": "merci", "the": "le", "parcel": "colis", "is": "est",
		"here": "ici", "today": "aujourd'hui", "and": "et", "paid": "payé",
	},
}

var word = regexp.MustCompile(`\pL+`)

// replaceWords keeps a word that the dictionary lacks.
func replaceWords(text string, dictionary map[string]string) string {
	return word.ReplaceAllStringFunc(text, func(w string) string { return cmp.Or(dictionary[strings.ToLower(w)], w) })
}
