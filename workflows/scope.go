package workflows

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reachflow/reachflow/internal/protocol"
)

// scope is where a step runs: its place in the run, and the names that it can
// read. It is passed by value, and a block changes its own copy.
type scope struct {
	*run
	// prefix starts the path of each step here, as in "orders[17].".
	prefix string
	// path is the innermost step that has begun, and attempt its attempt.
	path    string
	attempt int
	within  *execution
	// generation differs for each retry of the blocks around the step.
	generation string
	names      *binding
	results    *results
	// previous holds the last round of each loop around the step.
	previous *results
	// undos gathers the compensations of the innermost block.
	undos *[]undo
	// cleanup marks a compensation or a finally, which no limit stops. status is then the flow's, once it is known.
	cleanup bool
	status  protocol.Status
	// retried is the innermost block around the step that may run again.
	retried *retriedBlock
}

// binding is one name, before those that it hides.
type binding struct {
	name  string
	value protocol.Tree
	outer *binding
}

// results holds the ended steps of the run or of one item, by id.
type results struct {
	byID  map[string]result
	outer *results
}

func (r *run) topScope() scope {
	s := scope{run: r, undos: new([]undo), results: &results{byID: map[string]result{}}}
	return s.bind("input", protocol.Tree{Value: r.Input})
}

// about gives `run`.
func (s scope) about() protocol.Tree {
	return protocol.Tree{
		Shape: protocol.Object,
		Keys:  []string{"id", "flow", "version", "namespace", "caller", "conversation", "usage", "status"},
		Parts: []protocol.Tree{
			leaf(s.Run.ID), leaf(s.Plan.Name), leaf(s.Version), leaf(s.Run.Namespace), leaf(s.Run.Caller),
			leaf(s.Conversation), usageTree(s.usage()), leaf(cmp.Or(s.status, protocol.Running)),
		},
	}
}

// usage is the whole run's, as far as this workflow knows.
func (r *run) usage() protocol.Usage {
	if r.Child != nil {
		return r.Child.Usage.Plus(r.journal.usage)
	}
	return r.journal.usage
}

func (s scope) bind(name string, value protocol.Tree) scope {
	s.names = &binding{name: name, value: value, outer: s.names}
	return s
}

// repetition is the scope of one item, whose steps have paths and results of their own.
func (s scope) repetition(index int) scope {
	s.prefix = fmt.Sprintf("%s[%d].", s.path, index)
	s.results = &results{byID: map[string]result{}, outer: s.results}
	return s
}

// key is the step's operation id.
func (s scope) key() string { return digest(s.Run.ID, s.path, s.generation) }

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// read gathers just the values that an expression reads, so that a large one
// costs nothing until it is used.
func (s scope) read(reads [][]string) protocol.Tree {
	data := protocol.Tree{Shape: protocol.Object}
	for _, read := range reads {
		if name := read[0]; !slices.Contains(data.Keys, name) {
			data.Put(name, s.lookUp(name, reads))
		}
	}
	return data
}

func (s scope) lookUp(name string, reads [][]string) protocol.Tree {
	switch name {
	case "steps":
		return s.results.read(name, reads)
	case "previous":
		return s.previous.read(name, reads)
	case "run":
		return s.about()
	case "step":
		return protocol.Tree{Shape: protocol.Object, Keys: []string{"attempt", "key"}, Parts: []protocol.Tree{leaf(s.attempt), leaf(s.key())}}
	}
	for b := s.names; b != nil; b = b.outer {
		if b.name == name {
			return b.value
		}
	}
	return protocol.Tree{}
}

// read gives the steps, and the fields of each, that reads names under root.
func (r *results) read(root string, reads [][]string) protocol.Tree {
	wanted := map[string][]string{}
	for _, read := range reads {
		switch {
		case read[0] != root:
		case len(read) == 1:
			for level := r; level != nil; level = level.outer {
				for _, id := range slices.Sorted(maps.Keys(level.byID)) {
					wanted[id] = stepFields
				}
			}
		case len(read) == 2:
			wanted[read[1]] = stepFields
		case !slices.Contains(wanted[read[1]], read[2]):
			wanted[read[1]] = append(slices.Clip(wanted[read[1]]), read[2])
		}
	}
	tree := protocol.Tree{Shape: protocol.Object}
	for _, id := range slices.Sorted(maps.Keys(wanted)) {
		// A loop's first round has no previous one.
		if _, found := r.find(id); found || root == "steps" {
			tree.Put(id, r.get(id).fields(wanted[id]))
		}
	}
	return tree
}

// get treats a step that was never reached, as in a branch not taken, as skipped.
func (r *results) get(id string) result {
	if found, ok := r.find(id); ok {
		return found
	}
	return result{skipped: true}
}

func (r *results) find(id string) (result, bool) {
	for level := r; level != nil; level = level.outer {
		if found, ok := level.byID[id]; ok {
			return found, true
		}
	}
	return result{}, false
}
