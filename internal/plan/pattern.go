package plan

import (
	"fmt"
	"regexp"
	resyntax "regexp/syntax"
)

// pattern is a regular expression. Matching costs its size for each byte, at worst.
type pattern struct {
	compiled *regexp.Regexp
	size     int
}

func (e *evaluation) matches(text, source string) (bool, error) {
	p, err := e.pattern(source)
	if err != nil {
		return false, err
	}
	if err := e.spend(times(p.size, len(text))/12+len(source)/bytesPerOperation, 0); err != nil {
		return false, err
	}
	return p.compiled.MatchString(text), nil
}

// pattern compiles once for each evaluation. A wider cache would make the price
// depend on what the process did before.
func (e *evaluation) pattern(source string) (pattern, error) {
	if p, ok := e.patterns[source]; ok {
		return p, nil
	}
	if err := e.spend(times(len(source), 100), times(len(source), 1<<10)); err != nil {
		return pattern{}, err
	}
	tree, err := resyntax.Parse(source, resyntax.Perl)
	if err != nil {
		return pattern{}, fmt.Errorf("%s is not a regular expression: %s", quote(source), clip(err.Error()))
	}
	p := pattern{size: patternSize(tree)}
	if err := e.spend(times(p.size, 8), times(p.size, 256)); err != nil {
		return pattern{}, err
	}
	if p.compiled, err = regexp.Compile(source); err != nil {
		return pattern{}, err
	}
	if e.patterns == nil {
		e.patterns = map[string]pattern{}
	}
	e.patterns[source] = p
	return p, nil
}

func patternSize(tree *resyntax.Regexp) int {
	size := 1
	if tree.Op == resyntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, part := range tree.Sub {
		size += patternSize(part)
	}
	return times(size, max(1, tree.Min, tree.Max))
}
