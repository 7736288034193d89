package flowtest

import (
	"maps"
	"slices"
	"strings"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// Merge adds more to all. A step stays unreached only if it is so in both.
func Merge(all, more []Coverage) []Coverage {
	for _, c := range more {
		i := slices.IndexFunc(all, func(known Coverage) bool { return known.Source == c.Source })
		if i < 0 {
			c.Unreached = slices.Clone(c.Unreached)
			all = append(all, c)
			continue
		}
		all[i].Unreached = slices.DeleteFunc(all[i].Unreached, func(step string) bool { return !slices.Contains(c.Unreached, step) })
	}
	return all
}

type flowStep struct{ flow, step string }

// reach counts a step as reached once it waits or has ended, and so is known not to be skipped.
func (w *world) reach(flow string, step protocol.StepRecord) {
	if step.Status == protocol.Running || step.Status == protocol.Skipped || w.steps[step.Parent].Kind == plan.KindPlan {
		return
	}
	for _, name := range endings(step.Path) {
		if w.library.flows[flow].steps[name] != nil {
			w.reached[flowStep{flow, name}] = true
			return
		}
	}
}

func (w *world) coverage() (all []Coverage) {
	for _, name := range slices.Sorted(maps.Keys(w.library.flows)) {
		f := w.library.flows[name]
		c := Coverage{Flow: name, Source: f.source, Unreached: []string{}}
		walk(f.plan, func(step *plan.Step) {
			if !w.reached[flowStep{name, step.Name}] {
				c.Unreached = append(c.Unreached, step.Name)
			}
		})
		all = append(all, c)
	}
	return all
}

// endings lists a path and what follows each of its dots, since a step's name may hold dots too.
func endings(path string) (all []string) {
	for more := true; more; _, path, more = strings.Cut(path, ".") {
		all = append(all, path)
	}
	return all
}

func walk(flow *plan.Flow, visit func(*plan.Step)) {
	plan.Walk(slices.Concat(flow.Steps, flow.Finally), func(step *plan.Step) bool {
		visit(step)
		return true
	})
}
