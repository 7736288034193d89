package yamltree

import (
	"strings"
	"unicode"

	"github.com/goccy/go-yaml/token"
)

func (d *Document) place(t *token.Token) Position {
	if t == nil {
		return start
	}
	at := Position{Line: min(max(t.Position.Line, 1), len(d.lines)), Column: max(t.Position.Column, 1)}
	// The lexer moves a line's last value right by the spaces that follow it.
	if line := d.Line(at.Line); t.Value != "" && strings.HasSuffix(line, " ") && (t.Next == nil || t.Next.Position.Line > at.Line) {
		if before, isLast := strings.CutSuffix(strings.TrimRight(line, " "), t.Value); isLast && t.Indicator == token.NotIndicator {
			return position(at.Line, line, len(before))
		}
	}
	return at
}

// escapeDigits is how many digits follow the letter of an escape in double quotes.
var escapeDigits = map[rune]int{'x': 2, 'u': 4, 'U': 8}

// Locate returns the place in the file of a byte of a scalar's Text, across
// quotes, escapes and folded lines. For white space or the text's end, it is
// the place just after the last visible character.
func (d *Document) Locate(n *Node, offset int) Position {
	c := d.cursorAt(n)
	for i, r := range n.Text {
		if !unicode.IsSpace(r) && !c.seekVisible() {
			return n.Position
		}
		if i >= offset {
			break
		}
		if !unicode.IsSpace(r) {
			c.advance()
		}
	}
	return c.Position
}

// cursor moves through a scalar as it is written. Folding and indentation change
// only white space, so its visible characters pair off with those of the Text.
type cursor struct {
	Position
	style    style
	document *Document
}

func (d *Document) cursorAt(n *Node) *cursor {
	c := &cursor{Position: n.Position, style: n.style, document: d}
	switch n.style {
	case block:
		c.Position = Position{Line: n.Line + 1, Column: 1}
	case singleQuoted, doubleQuoted:
		c.Column++
	}
	return c
}

// rest is the line from the cursor on.
func (c *cursor) rest() []rune {
	d := c.document
	if d.decodedNumber != c.Line {
		d.decodedNumber, d.decoded = c.Line, []rune(d.Line(c.Line))
	}
	return d.decoded[min(c.Column-1, len(d.decoded)):]
}

// seekVisible fails if the file ends first.
func (c *cursor) seekVisible() bool {
	for c.passBlanks(); len(c.rest()) == 0; c.passBlanks() {
		if c.Position = (Position{Line: c.Line + 1, Column: 1}); c.Line > len(c.document.lines) {
			return false
		}
	}
	return true
}

func (c *cursor) advance() {
	width, _ := c.style.next(c.rest())
	c.Column += width
}

// next measures the first character of a scalar as it is written.
func (s style) next(rest []rune) (width int, visible bool) {
	switch {
	case s == singleQuoted && rest[0] == '\'':
		return 2, true
	case s == doubleQuoted && rest[0] == '\\' && len(rest) == 1:
		return 1, false
	case s == doubleQuoted && rest[0] == '\\':
		switch rest[1] {
		case 'n', 't', 'r', 'v', 'f', ' ', '\t', 'N', '_', 'L', 'P':
			return 2, false
		}
		return 2 + escapeDigits[rest[1]], true
	}
	return 1, !unicode.IsSpace(rest[0])
}
