package yamltree

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml/token"
)

// mask covers a trap, one for each character, so that columns stay true. It is
// a noncharacter, which Unicode sets aside for a program's own use.
const mask = "\uFDD0"

var (
	// lead is what comes before a line's value: indentation, dashes, a key and an anchor.
	lead = regexp.MustCompile(`^\s*(?:-\s+)*(?:(?:[\pL\pN_./ -]+|"[^"]*"|'[^']*'):\s+)?(?:&[\w-]+\s+)?`)
	// bracketed finds quoted text, to pass over it, and what cannot stand unquoted inside { } or [ ].
	bracketed = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'|(\$\{\{.*?\}\}|\b\w+\??(?:\[\])+\??)`)
)

// trap reports the bytes from..to of a line, and covers them.
func (d *Document) trap(number, from, to int, format string, args ...any) {
	line := d.masked[number-1]
	d.report(position(number, line, from), format, args...)
	d.cover(number, from, to)
}

func (d *Document) cover(number, from, to int) {
	line := d.masked[number-1]
	d.masked[number-1] = line[:from] + strings.Repeat(mask, utf8.RuneCountInString(line[from:to])) + line[to:]
}

// maskSilentTraps finds what YAML would accept with another meaning, and tells
// whether there was any. It takes one trap a line, since covering moves bytes.
func (d *Document) maskSilentTraps(tokens token.Tokens) bool {
	// searched is the last line searched whole, which a second search would not change.
	trapped, searched := 0, 0
	for _, t := range tokens {
		number := t.Position.Line
		if number <= trapped || number > len(d.masked) {
			continue
		}
		before := len(d.Problems)
		switch t.Type {
		case token.TagType:
			d.maskTag(number, t)
		case token.CommentType:
			d.maskCut(number, t)
		case token.MappingValueType:
			if key := t.Prev; number > searched && key != nil && key.Type == token.StringType && isOpen(key.Value, "${{", "}}") {
				searched = number
				d.maskSyntaxTrap(number)
			}
		case token.MappingStartType:
			if number > searched && t.Prev != nil && t.Prev.Type == token.StringType && strings.HasSuffix(t.Prev.Value, "$") {
				searched = number
				d.maskBracketed(number)
			}
		}
		if len(d.Problems) > before {
			trapped = number
		}
	}
	return trapped > 0
}

func isOpen(text, opener, closer string) bool {
	return strings.LastIndex(text, opener) > strings.LastIndex(text, closer)
}

func (d *Document) maskTag(number int, t *token.Token) {
	line := d.masked[number-1]
	from := strings.Index(line, t.Value)
	if t.Value == "!!str" || from < 0 {
		return
	}
	to := len(line)
	if end := strings.IndexAny(line[from:], ",}]"); end > 0 && strings.ContainsAny(line[:from], "{[") {
		to = from + end
	}
	d.trap(number, from, to, `YAML reads a leading "!" as a tag, and drops it from the value; put the whole value in quotes`)
}

// maskCut finds a comment that was meant as the rest of a value.
func (d *Document) maskCut(number int, t *token.Token) {
	line := d.masked[number-1]
	hash := strings.LastIndex(line, "#"+t.Value)
	if hash < 0 || t.Prev == nil || strings.TrimSpace(line[:hash]) == "" {
		return
	}
	kept, comment := t.Prev.Value, t.Value
	isPlain := t.Prev.Type == token.StringType
	isText := isPlain || t.Prev.Type == token.MappingValueType || t.Prev.Type == token.SequenceEntryType
	insideExpression := isPlain && (isOpen(kept, "${{", "}}") && strings.Contains(comment, "}}") ||
		strings.Count(kept, "(") > strings.Count(kept, ")") && strings.Count(comment, ")") > strings.Count(comment, "("))
	beforeExpression := isText && strings.Contains(comment, "${{") && !strings.HasPrefix(comment, " ") ||
		isPlain && strings.HasPrefix(comment, " ${{")
	if insideExpression || beforeExpression {
		d.report(position(number, line, hash), `YAML reads " #" as the start of a comment, and cuts the value here; put the whole value in quotes`)
		d.cover(number, min(hash, len(lead.FindString(line))), len(line))
	}
}

// maskSyntaxTrap looks for the cause of a syntax error on a line, and tells whether it found one.
func (d *Document) maskSyntaxTrap(number int) bool {
	if number < 1 || number > len(d.masked) {
		return false
	}
	line := d.masked[number-1]
	from := len(lead.FindString(line))
	value := line[from:]
	if strings.HasPrefix(value, "{{") {
		d.trap(number, from, len(line), `YAML reads "{{" as the start of a mapping; an expression is written ${{ … }}`)
		return true
	}
	if value == "" || strings.ContainsAny(value[:1], `{["'#`) {
		return d.maskBracketed(number)
	}
	uncommented, _, _ := strings.Cut(value, " #")
	colon := strings.Index(uncommented+" ", ": ")
	hasKey := strings.Contains(line[:from], ":")
	if colon < 0 || !hasKey && !isOpen(value[:colon], "${{", "}}") {
		return d.maskBracketed(number)
	}
	d.report(position(number, line, from+colon), `YAML reads ": " as the end of a key; put the whole value in quotes`)
	d.cover(number, from, len(line))
	return true
}

func (d *Document) maskBracketed(number int) bool {
	if !d.insideBrackets(number) {
		return false
	}
	line, found := d.masked[number-1], false
	matches := bracketed.FindAllStringSubmatchIndex(line, maxTrapsInLine)
	for i := len(matches) - 1; i >= 0; i-- {
		if from, to := matches[i][2], matches[i][3]; from >= 0 {
			d.trap(number, from, to, "inside { } or [ ], YAML reads this value's own brackets as structure; put the value in quotes")
			found = true
		}
	}
	return found
}

// Both bound the search for traps in a file made of little else.
const (
	maxTrapsInLine = 200
	maxLookBack    = 200
)

// insideBrackets tells whether a line opens a { } or [ ], or lies in one.
func (d *Document) insideBrackets(number int) bool {
	depth := 0
	for n := number; n > max(0, number-maxLookBack); n-- {
		line := d.masked[n-1]
		bare := bracketed.ReplaceAllString(line, "")
		if n < number {
			depth += strings.Count(bare, "{") + strings.Count(bare, "[") - strings.Count(bare, "}") - strings.Count(bare, "]")
		}
		if strings.IndexAny(line[len(lead.FindString(line)):], "{[") == 0 && (n == number || depth > 0) {
			return true
		}
	}
	return false
}
