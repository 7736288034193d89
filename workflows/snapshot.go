package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// Past these sizes, a snapshot's values go to the store and it holds their handles.
const (
	pageSnapshotBytes = 128 << 10
	undoSnapshotBytes = 4 << 10
)

// freeze captures what the given reads see, for another workflow to read in its turn.
func (s scope) freeze(ctx workflow.Context, reads [][]string, room int) (snapshot protocol.Snapshot, failure *plan.Error) {
	add := func(tree protocol.Tree, name ...string) {
		value := tree.Value
		if tree.Shape != protocol.Leaf && failure == nil {
			value, failure = s.compute(ctx, protocol.Evaluation{Data: tree})
		}
		const handleBytes = 128
		if room -= len(value.Data); room < 0 && len(value.Data) > handleBytes && failure == nil {
			value, failure = s.store(ctx, protocol.Tree{Value: value})
		}
		snapshot = append(snapshot, protocol.Frozen{Name: name, Value: value})
	}
	data := s.read(reads)
	for i, name := range data.Keys {
		switch tree := data.Parts[i]; name {
		case "run", "step":
		case "steps", "previous":
			for j, step := range tree.Parts {
				for k, field := range step.Parts {
					add(field, name, tree.Keys[j], step.Keys[k])
				}
			}
		default:
			add(tree, name)
		}
	}
	return snapshot, failure
}

// site is the scope's place, with what steps there would read.
func (s scope) site(ctx workflow.Context, steps []*plan.Step, room int) (protocol.Site, *plan.Error) {
	names, failure := s.freeze(ctx, plan.Reads(steps), room)
	return protocol.Site{Path: s.path, Prefix: s.prefix, Generation: s.generation, Cleanup: s.cleanup, Status: s.status, Names: names}, failure
}

// at gives the scope of a site.
func (s scope) at(site protocol.Site) scope {
	s.path, s.prefix, s.generation, s.cleanup, s.status = site.Path, site.Prefix, site.Generation, site.Cleanup, site.Status
	s.results, s.previous = thaw(site.Names, "steps", nil), thaw(site.Names, "previous", nil)
	for _, frozen := range site.Names {
		if len(frozen.Name) == 1 {
			s = s.bind(frozen.Name[0], protocol.Tree{Value: frozen.Value})
		}
	}
	return s
}

// thaw gives the steps that a snapshot holds under root.
func thaw(snapshot protocol.Snapshot, root string, outer *results) *results {
	thawed := &results{byID: map[string]result{}, outer: outer}
	for _, frozen := range snapshot {
		if name := frozen.Name; len(name) == 3 && name[0] == root {
			if thawed.byID[name[1]].frozen == nil {
				thawed.byID[name[1]] = result{frozen: map[string]protocol.Value{}}
			}
			thawed.byID[name[1]].frozen[name[2]] = frozen.Value
		}
	}
	return thawed
}
