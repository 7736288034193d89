package yamltree

import (
	"strings"
	"unicode"
)

// withoutInnerTabs turns the tabs between a line's visible characters into
// spaces. The lexer drops such a tab from plain text, and loses its place after
// one in double quotes.
func withoutInnerTabs(line string) string {
	inner := strings.Trim(line, " \t")
	return strings.Replace(line, inner, strings.ReplaceAll(inner, "\t", " "), 1)
}

// restoreBlanks gives a scalar back the white space that was kept from the lexer
// or cut by it: inner tabs, and the spaces that end a block with no final line end.
func (b *builder) restoreBlanks(n *Node) *Node {
	if !b.hasTabs && n.style != block || n.Kind != String {
		return n
	}
	c := b.cursorAt(n)
	text := []rune(n.Text)
	// The first round, at -1, is for the blanks that follow an opening quote.
	for i := -1; i < len(text); i++ {
		if i >= 0 {
			if unicode.IsSpace(text[i]) {
				continue
			}
			if !c.seekVisible() {
				return n
			}
			c.advance()
		} else if n.style == block {
			continue
		}
		// Only a gap within one line is written as it is meant: the others are folded.
		blanks := c.passBlanks()
		if len(c.rest()) == 0 {
			if n.style == block && i == len(text)-1 {
				text = append(text, blanks...)
				break
			}
			continue
		}
		for j, blank := range blanks[:min(len(blanks), len(text)-i-1)] {
			if blank == '\t' && text[i+1+j] == ' ' {
				text[i+1+j] = blank
			}
		}
	}
	n.Text = string(text)
	return n
}

// passBlanks moves to the line's next visible character or its end, and gives
// the last rune of each character on the way, which may be an escape.
func (c *cursor) passBlanks() (blanks []rune) {
	for rest := c.rest(); len(rest) > 0; rest = c.rest() {
		width, visible := c.style.next(rest)
		if visible {
			break
		}
		blanks, c.Column = append(blanks, rest[width-1]), c.Column+width
	}
	return blanks
}
