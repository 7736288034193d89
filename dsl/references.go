package dsl

import (
	"slices"
	"strings"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/yamltree"
)

// shape is the fields of a value that the language provides.
type shape struct {
	known []string
	// reserved fields belong to the language, and this version refuses them.
	reserved []string
}

var (
	shapes = map[string]shape{
		"run":      {known: []string{"id", "flow", "version", "namespace", "caller", "conversation", "usage"}, reserved: []string{"status"}},
		"step":     {known: []string{"attempt", "key"}},
		"error":    {known: []string{"type", "code", "message", "step", "agent", "details", "output"}},
		"question": {known: []string{"text", "with", "agent", "number"}},
	}
	resultShape = shape{known: []string{"output", "text", "status", "error", "agent", "results", "files", "usage"}, reserved: []string{"answered_by"}}
	usageShape  = shape{known: []string{"calls", "input_tokens", "output_tokens", "tokens", "cost"}}
)

// reference is one name that an expression reads, with the fields after it.
type reference struct {
	plan.Reference
	in expression
}

// locate finds one part of a reference in the file.
func (c *compiler) locate(r reference, part int) yamltree.Position {
	return c.document.Locate(r.in.node, r.in.offset+r.Offsets[part])
}

func (c *compiler) checkReferences() {
	input := make(map[string]bool, len(c.inputFields))
	for _, name := range c.inputFields {
		input[name] = true
	}
	for _, e := range c.expressions {
		visible := namesAt(e.step)
		for _, read := range e.references {
			r := reference{Reference: read, in: e}
			switch name := r.Path[0]; {
			case c.isFull():
				return
			case !slices.Contains(visible, name):
				c.errorf(c.locate(r, 0), "unknown name %q%s", brief(name), c.adviseOnName(name, visible))
			case name == "steps":
				c.checkStepRead(r)
			case name == "input":
				if c.inputFields != nil && len(r.Path) > 1 && !input[r.Path[1]] {
					c.checkField(r, 1, shape{known: c.inputFields})
				}
			case name == "run" && len(r.Path) > 1 && r.Path[1] == "usage":
				c.checkField(r, 2, usageShape)
			case shapes[name].known != nil:
				c.checkField(r, 1, shapes[name])
			}
		}
	}
}

// namesAt lists the names that a step's expressions can read. s is nil for the flow's output.
func namesAt(s *step) []string {
	names := []string{"input", "run", "steps"}
	if s == nil {
		return names
	}
	names = append(names, "step")
	for b := s.block; b.owner != nil; b = b.owner.block {
		switch b.role {
		case forEachItem:
			names = append(names, b.owner.Foreach.As, "index")
		case forEachQuestion:
			names = append(names, "question")
		case onFailure:
			names = append(names, "error")
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *compiler) adviseOnName(name string, visible []string) string {
	switch {
	case c.ids[name] != nil:
		return "; to read that step, write steps." + name + ".output"
	case slices.Contains(c.inputFields, name):
		return "; to read that field, write input." + name
	case name == "item" && slices.Contains(visible, "index"):
		return "; as has renamed it, so use one of: " + strings.Join(visible, ", ")
	case name == "item", name == "index":
		return "; it exists only in the steps of a foreach"
	case name == "error":
		return "; it exists only in a fallback, so read steps.ID.error"
	case name == "question":
		return "; it exists only in the steps of on_question"
	case name == "step":
		return "; it exists only in a step"
	}
	return choices(name, visible)
}

// checkField checks one part of a reference, if it is that long.
func (c *compiler) checkField(r reference, part int, s shape) {
	if len(r.Path) <= part || slices.Contains(s.known, r.Path[part]) {
		return
	}
	owner, field := strings.Join(r.Path[:part], "."), r.Path[part]
	if slices.Contains(s.reserved, field) {
		c.errorf(c.locate(r, part), unsupported, owner+"."+field)
		return
	}
	c.errorf(c.locate(r, part), "%s has no field %q%s", owner, brief(field), adviseOnField(field, s.known))
}

// adviseOnField knows that a.b-c reads as a subtraction.
func adviseOnField(field string, valid []string) string {
	for _, name := range valid {
		if strings.HasPrefix(name, field+"-") {
			return `; "-" subtracts, so write ["` + name + `"] in place of .` + name
		}
	}
	return choices(field, valid)
}

func (c *compiler) checkStepRead(r reference) {
	if len(r.Path) == 1 {
		c.checkUnnamedRead(r)
		return
	}
	target := c.awaitStep(r.in.step, r.Path[1], func() yamltree.Position { return c.locate(r, 1) })
	if target == nil || len(r.Path) == 2 {
		return
	}
	c.checkField(r, 2, resultShape)
	switch isFanOut := target.Kind == plan.KindParallel || target.Kind == plan.KindForeach; {
	case r.Path[2] == "error":
		c.checkField(r, 3, shapes["error"])
	case r.Path[2] == "usage":
		c.checkField(r, 3, usageShape)
	case r.Path[2] == "results" && !isFanOut && target.Kind != "":
		c.errorf(c.locate(r, 2), "only parallel and foreach have results, and %q is a %s step; read its output", target.Name, target.Kind)
	}
}

// checkUnnamedRead warns that steps[x] gives a step no sibling to wait for.
func (c *compiler) checkUnnamedRead(r reference) {
	for s := r.in.step; s != nil && len(s.needs) == 0 && c.overflow == nil; s = s.block.owner {
		if s.block.role == together {
			c.warnf(c.locate(r, 0), "this reads steps without naming one, so it waits for no sibling under parallel; list those it reads in needs")
			return
		}
	}
}
