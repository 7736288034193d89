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
	at := n.Position
	switch n.style {
	case block:
		at = Position{Line: at.Line + 1, Column: 1}
	case singleQuoted, doubleQuoted:
		at.Column++
	}
	// Folding and indentation change only white space, so the visible characters pair off.
	line := []rune(d.Line(at.Line))
	for i, r := range n.Text {
		if unicode.IsSpace(r) {
			if i >= offset {
				break
			}
			continue
		}
		for {
			if at.Column > len(line) {
				if at = (Position{Line: at.Line + 1, Column: 1}); at.Line > len(d.lines) {
					return n.Position
				}
				line = []rune(d.Line(at.Line))
				continue
			}
			width, visible := n.style.next(line[at.Column-1:])
			if visible && i >= offset {
				return at
			}
			if at.Column += width; visible {
				break
			}
		}
	}
	return at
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
		case 'n', 't', 'r', 'v', 'f', ' ', 'N', '_', 'L', 'P':
			return 2, false
		}
		return 2 + escapeDigits[rest[1]], true
	}
	return 1, !unicode.IsSpace(rest[0])
}
