package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/reachflow/reachflow/internal/nearest"
)

// Limits on one expression.
const (
	maxExpressionBytes = 64 << 10
	maxExpressionNodes = 10_000
)

// Reference is a name that an expression reads, with the fields that follow it
// as far as they are written out: steps.a.output[0].id gives steps, a, output.
type Reference struct {
	Path []string
	// Offsets holds the byte offset in the expression of each part of Path.
	Offsets []int
}

// ParseExpression parses an expression, written without its braces, and checks
// that its functions exist. An error is a *SyntaxError. The nodes' own
// locations count characters, not bytes.
func ParseExpression(src string) (ast.Node, error) {
	s, err := parse(src)
	if err != nil {
		return nil, err
	}
	return s.root, nil
}

// References lists the free names of an expression in the order they are
// written. Names bound by let are not free. An error is a *SyntaxError.
func References(src string) ([]Reference, error) {
	s, err := parse(src)
	if err != nil {
		return nil, err
	}
	return s.references, nil
}

// syntax is a parsed and checked expression.
type syntax struct {
	root       ast.Node
	references []Reference
	// free holds the identifiers that the environment must supply.
	free map[*ast.IdentifierNode]bool

	offsets []int // the byte offset of each character, and of the end
	bound   []string
	nodes   int
}

func parse(src string) (*syntax, error) {
	if len(src) > maxExpressionBytes {
		return nil, &SyntaxError{0, fmt.Sprintf("the expression is longer than the limit of %d KiB", maxExpressionBytes>>10)}
	}
	s := &syntax{free: map[*ast.IdentifierNode]bool{}}
	for offset := range src {
		s.offsets = append(s.offsets, offset)
	}
	s.offsets = append(s.offsets, len(src))
	tree, err := parser.Parse(src)
	if err != nil {
		var located *file.Error
		if !errors.As(err, &located) {
			return nil, &SyntaxError{0, err.Error()}
		}
		if located.Message == "unexpected token EOF" {
			return nil, &SyntaxError{len(src), "the expression ends too soon"}
		}
		return nil, &SyntaxError{s.offset(located.Location), clip(located.Message)}
	}
	s.root = tree.Node
	if err := s.check(s.root); err != nil {
		return nil, err
	}
	slices.SortStableFunc(s.references, func(a, b Reference) int { return a.Offsets[0] - b.Offsets[0] })
	return s, nil
}

func (s *syntax) offset(l file.Location) int { return s.offsets[min(max(l.From, 0), len(s.offsets)-1)] }

func (s *syntax) errorAt(n ast.Node, format string, args ...any) error {
	return &SyntaxError{s.offset(n.Location()), fmt.Sprintf(format, args...)}
}

// check visits n and all below it, and collects the references.
func (s *syntax) check(n ast.Node) error {
	// The parser's own limit counts the shared operand of a ?: b and a < b < c
	// once, though nesting them doubles the work each time.
	if s.nodes++; s.nodes > maxExpressionNodes {
		return &SyntaxError{0, fmt.Sprintf("the expression has more than %d parts; split it over several steps", maxExpressionNodes)}
	}
	if root, reference := s.chain(n); root != nil {
		if root.Value == "$env" {
			return s.errorAt(root, "$env is not available; read a name such as input or steps")
		}
		if !slices.Contains(s.bound, root.Value) && !s.free[root] {
			s.free[root] = true
			s.references = append(s.references, reference)
		}
		return nil
	}
	switch n := n.(type) {
	case *ast.VariableDeclaratorNode:
		if strings.HasPrefix(n.Name, "$") {
			return s.errorAt(n, "a variable's name cannot start with $")
		}
		if err := s.check(n.Value); err != nil {
			return err
		}
		s.bound = append(s.bound, n.Name)
		defer func() { s.bound = s.bound[:len(s.bound)-1] }()
		return s.check(n.Expr)
	case *ast.BuiltinNode, *ast.CallNode:
		if err := s.checkCall(n); err != nil {
			return err
		}
	case *ast.PointerNode:
		if !slices.Contains([]string{"", "index", "acc"}, n.Name) {
			return s.errorAt(n, "unknown name #%s; write #, #.%[1]s, #index or #acc", clip(n.Name))
		}
	}
	for _, operand := range operands(n) {
		if err := s.check(operand); err != nil {
			return err
		}
	}
	return nil
}

func (s *syntax) checkCall(n ast.Node) error {
	name, isMethod := callee(n)
	f, known := functions[name]
	switch given := len(operands(n)); {
	case isMethod && !slices.Contains(methods, name):
		if slices.Contains(Functions(), name) {
			return s.errorAt(n, "%s is a function, not a method; write %[1]s(value)", name)
		}
		return s.errorAt(n, "unknown method %s%s", quote(name), nearest.Hint(name, methods))
	case isMethod || loops[name] != nil:
	case !known:
		return s.errorAt(n, "unknown function %s%s", quote(name), nearest.Hint(name, Functions()))
	case given < f.least || given > len(f.takes) && !f.variadic:
		return s.errorAt(n, "%s takes %s, not %d", name, f.arity(), given)
	}
	return nil
}

// chain reads n as a name followed by written-out fields. The root is nil if it is anything else.
func (s *syntax) chain(n ast.Node) (root *ast.IdentifierNode, r Reference) {
	for {
		switch link := n.(type) {
		case *ast.ChainNode:
			n = link.Node
		case *ast.MemberNode:
			field, ok := link.Property.(*ast.StringNode)
			if !ok {
				return nil, Reference{}
			}
			r.Path, r.Offsets = append(r.Path, field.Value), append(r.Offsets, s.offset(field.Location()))
			n = link.Node
		case *ast.IdentifierNode:
			r.Path, r.Offsets = append(r.Path, link.Value), append(r.Offsets, s.offset(link.Location()))
			slices.Reverse(r.Path)
			slices.Reverse(r.Offsets)
			return link, r
		default:
			return nil, Reference{}
		}
	}
}
