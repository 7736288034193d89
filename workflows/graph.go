package workflows

import (
	"slices"
)

// graph hands out branches once those that they need have ended, the lowest index first.
type graph struct {
	ready      []int
	waitsFor   []int
	dependents [][]int
}

func newGraph(needs [][]int) *graph {
	g := &graph{waitsFor: make([]int, len(needs)), dependents: make([][]int, len(needs))}
	for i, needed := range needs {
		if g.waitsFor[i] = len(needed); len(needed) == 0 {
			g.ready = append(g.ready, i)
		}
		for _, need := range needed {
			g.dependents[need] = append(g.dependents[need], i)
		}
	}
	return g
}

func (g *graph) next() (i int, ok bool) {
	if len(g.ready) == 0 {
		return 0, false
	}
	i, g.ready = g.ready[0], g.ready[1:]
	return i, true
}

func (g *graph) done(i int) {
	if i >= len(g.dependents) {
		return
	}
	for _, next := range g.dependents[i] {
		if g.waitsFor[next]--; g.waitsFor[next] == 0 {
			at, _ := slices.BinarySearch(g.ready, next)
			g.ready = slices.Insert(g.ready, at, next)
		}
	}
}
