package typing

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"
)

// maxWork bounds the nodes that one Scope looks at. Past it every expression is Any.
const maxWork = 3_000_000

// Problem is a mistake in an expression.
type Problem struct {
	// Character counts from the expression's start.
	Character int
	Message   string
}

// Variable is what a name holds. A step's result is named "steps.ID" or "previous.ID".
type Variable struct {
	Type Type
	// Guards are the subjects that decide whether the value is there. Under a condition
	// on one of them the author may have made sure of it, and its type is Guarded.
	Guards  []string
	Guarded Type
}

// Scope holds the names that expressions can read, and what is known of them at one place in a flow.
type Scope struct {
	declared map[string]Variable
	// bound hides declared, until it is undone.
	bound map[string]Variable
	// tested lists, for each subject of the conditions in force, the results that it
	// was tested through, and "" where it was tested outright.
	tested map[string][]string
	trail  []change
	// impossible tells that the conditions in force cannot all hold.
	impossible bool

	problems []Problem
	work     int
}

// change is one entry of the trail. name is set if a variable was bound.
type change struct {
	name string
	undo func()
}

// NewScope has no names. One that it lacks is Any.
func NewScope() *Scope {
	return &Scope{declared: map[string]Variable{}, bound: map[string]Variable{}, tested: map[string][]string{}}
}

// Declare gives a name a value for good.
func (s *Scope) Declare(name string, v Variable) { s.declared[name] = v }

// Bind gives a name a type, until the function from an earlier Enter is called.
func (s *Scope) Bind(name string, t Type) { s.bind(name, Variable{Type: t}) }

func (s *Scope) bind(name string, v Variable) {
	old, had := s.bound[name]
	s.bound[name] = v
	s.trail = append(s.trail, change{name, func() {
		if s.bound[name] = old; !had {
			delete(s.bound, name)
		}
	}})
}

// Enter returns a function that forgets all that is bound and assumed from now on.
func (s *Scope) Enter() (leave func()) {
	mark, impossible := len(s.trail), s.impossible
	return func() {
		for _, c := range slices.Backward(s.trail[mark:]) {
			c.undo()
		}
		s.trail, s.impossible = s.trail[:mark], impossible
	}
}

// IsImpossible tells that what has been assumed cannot all hold.
func (s *Scope) IsImpossible() bool { return s.impossible }

func (s *Scope) variable(name string) Variable {
	if v, ok := s.bound[name]; ok {
		return v
	}
	if v, ok := s.declared[name]; ok {
		return v
	}
	return Variable{Type: Any}
}

// Lookup gives a name's type under the conditions in force.
func (s *Scope) Lookup(name string) Type {
	v := s.variable(name)
	if len(v.Guards) == 0 {
		return v.Type
	}
	throughAnother := func(through string) bool { return through != name }
	isGuarded := slices.ContainsFunc(v.Guards, func(subject string) bool { return slices.ContainsFunc(s.tested[subject], throughAnother) })
	if isGuarded || slices.ContainsFunc(s.tested[name], func(through string) bool { return through != "" && through != name }) {
		return v.Guarded
	}
	return v.Type
}

func (s *Scope) markTested(subject, through string) {
	old := s.tested[subject]
	if len(old) > 0 && old[len(old)-1] == through {
		return
	}
	s.tested[subject] = append(old, through)
	s.trail = append(s.trail, change{undo: func() { s.tested[subject] = old }})
}

// Infer gives an expression's type, and its mistakes.
func (s *Scope) Infer(n ast.Node) (Type, []Problem) {
	s.problems = nil
	t := s.infer(n)
	return t, s.problems
}

// quietly is infer for a node whose mistakes are reported elsewhere.
func (s *Scope) quietly(n ast.Node) Type {
	reported := len(s.problems)
	t := s.infer(n)
	s.problems = s.problems[:reported]
	return t
}

func (s *Scope) isSpent() bool {
	s.work++
	return s.work > maxWork
}

// IsSpent tells that the Scope has stopped working out types, to bound its cost.
func (s *Scope) IsSpent() bool { return s.work > maxWork }

func (s *Scope) report(at ast.Node, format string, args ...any) {
	if !s.impossible && s.work <= maxWork {
		s.problems = append(s.problems, Problem{at.Location().From, fmt.Sprintf(format, args...)})
	}
}
