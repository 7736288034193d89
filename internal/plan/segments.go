package plan

import (
	"strings"
	"unicode"
)

const (
	opening        = "${{"
	closing        = "}}"
	literalOpening = "$" + opening
)

// Segment is a stretch of a string: literal text, or an expression without its
// braces and the space inside them.
type Segment struct {
	Text string
	Expr bool
	// Offset is the byte in the string at which Text starts.
	Offset int
}

// SyntaxError is a mistake at a byte offset in the string that was being read.
type SyntaxError struct {
	Offset  int
	Message string
}

func (e *SyntaxError) Error() string { return e.Message }

// Segments splits a string at its expressions. In the text between them, $${{
// becomes ${{. An error is a *SyntaxError.
func Segments(s string) ([]Segment, error) {
	var segments []Segment
	textStart := 0
	endText := func(end int) {
		if end > textStart {
			text := strings.ReplaceAll(s[textStart:end], literalOpening, opening)
			segments = append(segments, Segment{Text: text, Offset: textStart})
		}
	}
	for at := 0; ; {
		found := strings.Index(s[at:], opening)
		if found < 0 {
			endText(len(s))
			return segments, nil
		}
		open := at + found
		at = open + len(opening)
		if open > 0 && s[open-1] == '$' {
			continue
		}
		endText(open)
		end, err := expressionEnd(s, at)
		if err != nil {
			return nil, err
		}
		source := strings.TrimLeftFunc(s[at:end], unicode.IsSpace)
		if source == "" {
			return nil, &SyntaxError{open, "the expression is empty; write $${{ for a literal ${{"}
		}
		segments = append(segments, Segment{Text: strings.TrimSpace(source), Expr: true, Offset: end - len(source)})
		at = end + len(closing)
		textStart = at
	}
}

// expressionEnd finds the }} of the expression that starts at start, passing
// over its strings, comments and object literals.
func expressionEnd(s string, start int) (int, error) {
	depth, inLineComment := 0, false
	for i := start; i < len(s); i++ {
		switch c := s[i]; {
		case depth == 0 && strings.HasPrefix(s[i:], closing):
			return i, nil
		case inLineComment:
			inLineComment = c != '\n'
		case strings.HasPrefix(s[i:], "//"):
			inLineComment = true
		case strings.HasPrefix(s[i:], "/*"):
			length := strings.Index(s[i+2:], "*/")
			if length < 0 {
				return 0, &SyntaxError{i, "this comment is never closed with */"}
			}
			i += length + 3
		case c == '"' || c == '\'' || c == '`':
			open := i
			for i++; i < len(s) && s[i] != c; i++ {
				if s[i] == '\\' && c != '`' {
					i++
				}
			}
			if i >= len(s) {
				return 0, &SyntaxError{open, "this string is never closed with " + string(c)}
			}
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		}
	}
	return 0, &SyntaxError{start - len(opening), "this ${{ is never closed with }}; write $${{ for a literal ${{"}
}
