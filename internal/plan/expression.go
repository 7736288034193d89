package plan

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
)

// expression is a compiled expression. Expr's machine runs its variables,
// branches and loops. Whatever touches a value is rewritten into a call to a
// site, which counts the work and words the errors.
type expression struct {
	source     string
	program    *vm.Program
	references []Reference
}

// site is one place in an expression where values are worked on.
type site struct {
	node ast.Node // as the author wrote it
	cost int
	do   action
}

// action works on the values of a node's operands.
type action func(e *evaluation, n ast.Node, args []any) (any, error)

// evaluation is the state of one Eval.
type evaluation struct {
	budget
	env      map[string]any
	now      time.Time
	patterns map[string]pattern
	zones    map[string]*time.Location
}

// siteFunction cannot be hidden by a variable, whose name never starts with $.
const siteFunction = "$site"

var expressions = newCache(compileExpression)

func compileExpression(source string) (*expression, error) {
	s, err := parse(source)
	if err != nil {
		return nil, err
	}
	config := conf.CreateNew()
	config.Optimize = false
	config.Functions[siteFunction] = &builtin.Function{Name: siteFunction, Func: runSite}
	r := rewriter{free: s.free}
	root := r.rewrite(s.root)
	if r.misplaced != nil {
		return nil, s.errorAt(r.misplaced, "#acc has a value only inside reduce")
	}
	program, err := compiler.Compile(&parser.Tree{Node: root, Source: file.NewSource(source)}, config)
	if err != nil {
		return nil, &SyntaxError{0, clip(err.Error())}
	}
	return &expression{source: source, program: program, references: s.references}, nil
}

// runSite takes the evaluation, the site, and the values of its operands.
func runSite(args ...any) (any, error) {
	e, s, values := args[0].(*evaluation), args[1].(*site), args[2:]
	if err := e.spend(s.cost, 0); err != nil {
		return nil, err
	}
	_, isMethod := callee(s.node)
	for i, v := range values {
		if i > 0 || !isMethod { // a month keeps its type for Month().String()
			values[i] = adopt(v)
		}
	}
	return s.do(e, s.node, values)
}

// eval gives the expression's value as plain JSON, or an *Error.
func (x *expression) eval(e *evaluation) (any, error) {
	machine := vm.VM{MemoryBudget: math.MaxInt} // the evaluation keeps its own budget
	v, err := machine.Run(x.program, e)
	if err == nil {
		v, err = e.plain(v)
	}
	if err != nil {
		return nil, x.failure(err)
	}
	return v, nil
}

func (x *expression) failure(err error) *Error {
	failure := &Error{Type: Expression}
	reason := err.Error()
	var spent *overBudget
	var located *file.Error
	if errors.As(err, &spent) {
		failure.Type, failure.Code, reason = spent.errorType, overBudgetCode, spent.reason
	} else if errors.As(err, &located) {
		reason = located.Message
	}
	failure.Message = fmt.Sprintf("${{ %s }}: %s", clip(x.source), reason)
	return failure
}

// wrong reports that the operand at index i of n is not what n needs.
func wrong(n ast.Node, i int, v any, needs string) error {
	return fmt.Errorf("%s, but %s", tell(operands(n)[i], v), needs)
}

// tell says what a part of the expression turned out to be.
func tell(n ast.Node, v any) string {
	switch n.(type) {
	case *ast.NilNode, *ast.BoolNode, *ast.StringNode, *ast.IntegerNode, *ast.FloatNode:
		return "one value is " + describe(v)
	}
	return clip(n.String()) + " is " + describe(v)
}
