package planner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reachflow/reachflow/internal/nearest"
	"github.com/reachflow/reachflow/internal/plan"
)

// checkOrder makes sure that every task can start: ids differ, and needs exist and form no cycle.
func checkOrder(steps []*plan.Step) error {
	needs := make(map[string][]string, len(steps))
	for _, step := range steps {
		if _, taken := needs[step.Name]; taken {
			return fmt.Errorf("two tasks have the id %q", step.Name)
		}
		needs[step.Name] = step.Needs
	}
	var trail []string
	begun, ended := map[string]bool{}, map[string]bool{}
	var visit func(id string) error
	visit = func(id string) error {
		if ended[id] {
			return nil
		}
		if trail = append(trail, id); begun[id] {
			return fmt.Errorf("tasks wait for each other in a cycle: %s", strings.Join(trail[slices.Index(trail, id):], " → "))
		}
		begun[id] = true
		for _, need := range needs[id] {
			if _, exists := needs[need]; !exists {
				return fmt.Errorf("task %q needs %.100q, which is not in the plan%s", id, need, nearest.Hint(need, slices.Collect(maps.Keys(needs))))
			}
			if err := visit(need); err != nil {
				return err
			}
		}
		trail, ended[id] = trail[:len(trail)-1], true
		return nil
	}
	for _, step := range steps {
		if err := visit(step.Name); err != nil {
			return err
		}
	}
	return nil
}
