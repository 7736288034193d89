package flowtest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/reachflow/reachflow/internal/nearest"
)

// limitsKey holds the mocks that answer a limit's request for more.
const limitsKey = "limits"

var lastIndex = regexp.MustCompile(`\[\d+\]$`)

// keysFor lists the keys that may mock the step at path, the most exact first.
func keysFor(path string, more ...string) (keys []string) {
	for _, ending := range endings(path) {
		keys = append(keys, ending, lastIndex.ReplaceAllString(ending, ""))
	}
	return slices.Compact(append(keys, more...))
}

// pick uses up the next mock whose `when` holds of facts, and returns what it gives. With none, m is nil.
func (w *world) pick(wanted role, keys []string, facts map[string]any) (m *mock, gives map[string]any) {
	for _, key := range keys {
		w.sought[key] = true
		if m == nil {
			m = w.next(w.mocks[key], wanted, facts)
		}
	}
	if m == nil {
		return nil, nil
	}
	w.used[m] = true
	v, err := m.gives.EvalLarge(facts, w.now())
	if err != nil {
		w.stopf("line %d: the mock for %v failed: %v", m.line, facts["path"], err)
	}
	gives, _ = v.(map[string]any)
	return m, gives
}

func (w *world) next(mocks []*mock, wanted role, facts map[string]any) (last *mock) {
	for _, m := range mocks {
		if m.role != wanted {
			continue
		}
		if m.when != nil {
			holds, err := m.when.holds(facts, w.now())
			if err != nil {
				w.stopf("line %d: when, for %v: %v", m.when.line, facts["path"], err)
			}
			if !holds {
				continue
			}
		}
		if last = m; !w.used[m] {
			break
		}
	}
	return last
}

// strayMocks finds the keys that are misspelt, whose mocks would otherwise be passed over in silence.
func (w *world) strayMocks() (failures []string) {
	names, open := w.library.names()
	if open {
		return nil
	}
	names = append(names, limitsKey)
	for _, key := range slices.Sorted(maps.Keys(w.mocks)) {
		known := slices.ContainsFunc(keysFor(key, skillName(key)), func(name string) bool { return slices.Contains(names, name) })
		if !known && !w.sought[key] && !slices.Contains(w.lent, key) {
			failures = append(failures, fmt.Sprintf("line %d: the mock %q names no step, skill or event of the flow%s", w.mocks[key][0].line, key, nearest.Hint(key, names)))
		}
	}
	return failures
}
