package yamltree

import "github.com/goccy/go-yaml/token"

// The limits on a file.
const (
	MaxBytes = 512 << 10
	// MaxDepth bounds the nesting of lists and mappings.
	MaxDepth = 100
	// MaxKeys bounds one mapping written as a block.
	MaxKeys = 5000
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
	brackets := 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType:
			isKey, column := t.Type == token.MappingValueType, t.Position.Column
			if isKey && brackets > 0 {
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
		if len(open)+brackets > MaxDepth {
			d.report(d.place(t), tooDeep, MaxDepth)
			return false
		}
	}
	return true
}
