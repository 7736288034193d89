package yamltree

import "github.com/goccy/go-yaml/token"

// The limits on a file.
const (
	MaxBytes = 512 << 10
	// MaxDepth bounds the nesting of lists and mappings.
	MaxDepth = 100
	// MaxKeys bounds one mapping written as a block.
	MaxKeys = 5000
	// MaxBlanks bounds the values left blank, each of which costs the parser a pass over the file.
	MaxBlanks = 2000
	// MaxExpandedBytes bounds the text that aliases repeat, at a byte more for each value.
	MaxExpandedBytes = 1 << 20
)

// reparseBytes bounds the work spent on parsing again after traps.
const reparseBytes = 4 * MaxBytes

const tooDeep = "lists and mappings are nested more than %d deep here, which is the limit"

// withinLimits runs before the parser, whose cost grows with the square of
// both the nesting and the keys of a block mapping.
func (d *Document) withinLimits(tokens token.Tokens) bool {
	type level struct{ column, keys int }
	var open []level
	var brackets []token.Type
	blanks := 0
	for _, t := range tokens {
		if precedesBlank(t, len(brackets) > 0 && brackets[len(brackets)-1] == token.MappingStartType) {
			if blanks++; blanks > MaxBlanks {
				d.report(d.place(t), "more than %d values are left blank, which is the limit; write null", MaxBlanks)
				return false
			}
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets = append(brackets, t.Type)
		case token.SequenceEndType, token.MappingEndType:
			brackets = brackets[:max(0, len(brackets)-1)]
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType:
			isKey, column := t.Type == token.MappingValueType, t.Position.Column
			if isKey && len(brackets) > 0 {
				continue
			}
			if isKey && t.Prev != nil {
				column = t.Prev.Position.Column
			}
			for len(open) > 0 && open[len(open)-1].column > column {
				open = open[:len(open)-1]
			}
			if len(open) == 0 || open[len(open)-1].column < column {
				open = append(open, level{column: column})
			}
			if top := &open[len(open)-1]; isKey {
				if top.keys++; top.keys > MaxKeys {
					d.report(d.place(t.Prev), "this mapping has more than %d keys, which is the limit", MaxKeys)
					return false
				}
			}
		}
		if len(open)+len(brackets) > MaxDepth {
			d.report(d.place(t), tooDeep, MaxDepth)
			return false
		}
	}
	return true
}

// precedesBlank tells that the value which should follow a token is not there.
func precedesBlank(t *token.Token, inBraces bool) bool {
	next := t.Next
	for next != nil && next.Type == token.CommentType && t.Type != token.CommentType {
		next = next.Next
	}
	if next == nil || t.Prev == nil {
		return false
	}
	endsEntry := next.Type == token.CollectEntryType || next.Type == token.MappingEndType
	isBelow := next.Position.Line > t.Position.Line
	switch t.Type {
	case token.SequenceEntryType:
		return isBelow && next.Position.Column <= t.Position.Column
	case token.MappingValueType:
		indent := next.Position.Column - t.Prev.Position.Column
		return endsEntry || isBelow && (indent < 0 || indent == 0 && next.Type != token.SequenceEntryType)
	}
	return inBraces && endsEntry && (t.Prev.Type == token.CollectEntryType || t.Prev.Type == token.MappingStartType)
}
