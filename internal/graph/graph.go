// Package graph draws a flow as a Mermaid flowchart.
package graph

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/reachflow/reachflow/internal/plan"
)

// Mermaid returns the flowchart's source. A step that holds others is a subgraph,
// and a dotted arrow leads to the steps that run only in some case.
func Mermaid(flow *plan.Flow) string {
	d := &drawing{ids: map[*plan.Step]string{}}
	d.line("flowchart TD")
	d.depth++
	d.line(`start(["%s"])`, escape(flow.Name))
	d.line("start --> %s", d.sequence(flow.Steps))
	if len(flow.Finally) > 0 {
		d.aside(d.ids[flow.Steps[len(flow.Steps)-1]], "finally", flow.Finally)
	}
	return d.text.String()
}

type drawing struct {
	text  strings.Builder
	depth int
	// ids are numbers, since a step's name could be one of Mermaid's keywords.
	ids map[*plan.Step]string
}

func (d *drawing) line(format string, args ...any) {
	fmt.Fprintf(&d.text, "%s%s\n", strings.Repeat("  ", d.depth), fmt.Sprintf(format, args...))
}

// sequence draws steps one after another, and returns the first one's id.
func (d *drawing) sequence(steps []*plan.Step) string {
	for i, s := range steps {
		if d.step(s); i > 0 {
			d.line("%s --> %s", d.ids[steps[i-1]], d.ids[s])
		}
	}
	return d.ids[steps[0]]
}

func (d *drawing) aside(from, why string, steps []*plan.Step) {
	if len(steps) > 0 {
		d.line(`%s -. "%s" .-> %s`, from, escape(why), d.sequence(steps))
	}
}

func (d *drawing) step(s *plan.Step) {
	id := fmt.Sprint("s", len(d.ids)+1)
	d.ids[s] = id
	if len(s.Steps) == 0 && len(s.Switch) == 0 {
		d.line(`%s["%s"]`, id, label(s))
	} else {
		d.line(`subgraph %s ["%s"]`, id, label(s))
		d.depth++
		d.inside(id, s)
		d.depth--
		d.line("end")
	}
	if s.Call != nil {
		d.aside(id, "on question", s.Call.OnQuestion)
	}
	d.aside(id, "compensate", s.Compensate)
	d.aside(id, strings.TrimSpace("fallback "+strings.Join(s.FallbackOn, ", ")), s.Fallback)
}

func (d *drawing) inside(id string, s *plan.Step) {
	switch s.Kind {
	case plan.KindSwitch:
		d.line(`%sc{"?"}`, id)
		for _, c := range s.Switch {
			when := "otherwise"
			if !c.When.IsZero() {
				when = source(c.When)
			}
			d.line(`%sc -- "%s" --> %s`, id, escape(when), d.sequence(c.Steps))
		}
	case plan.KindParallel:
		byName := map[string]string{}
		for _, branch := range s.Steps {
			d.step(branch)
			byName[branch.Name] = d.ids[branch]
		}
		for _, branch := range s.Steps {
			for _, need := range branch.Needs {
				d.line("%s --> %s", byName[need], d.ids[branch])
			}
		}
	default:
		d.sequence(s.Steps)
	}
}

func label(s *plan.Step) string {
	what := string(s.Kind)
	switch {
	case s.Call != nil && s.Call.Ensemble > 0:
		what = fmt.Sprintf("call %s × %d", source(s.Call.Skill), s.Call.Ensemble)
	case s.Call != nil:
		what += " " + source(s.Call.Skill)
	case s.Foreach != nil:
		what += " " + source(s.Foreach.List)
	case s.Loop != nil && !s.Loop.Until.IsZero():
		what += " until " + source(s.Loop.Until)
	case s.Loop != nil:
		what += fmt.Sprint(" × ", s.Loop.Max)
	case s.Flow != nil:
		what += " " + s.Flow.Name
	case !s.Event.IsZero():
		what += " for " + source(s.Event)
	case !s.Wait.IsZero():
		what += " " + source(s.Wait)
	}
	if what = escape(what); s.HasID {
		what = escape(s.Name) + ": " + what
	}
	if !s.If.IsZero() {
		what += "<br>if " + escape(source(s.If))
	}
	return what
}

// source shows a template briefly, and a lone expression without its braces.
func source(t plan.Template) string {
	text := plan.AsText(t.Source())
	if segments, err := plan.Segments(text); err == nil && len(segments) == 1 {
		text = segments[0].Text
	}
	return plan.Shorten(strings.Join(strings.Fields(text), " "), 60)
}

// escape writes as an entity all that Mermaid, HTML or Markdown could read as more than text.
func escape(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,_-@=?!/+×…", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
