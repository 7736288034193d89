package flowtest

import (
	"slices"
	"time"

	"github.com/reachflow/reachflow/internal/nearest"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/yamltree"
)

// role is what a mock stands in for.
type role int

const (
	forCall role = iota
	forQuestion
	forEvent
)

// readable lists what the expressions of each role's mocks can read.
var readable = map[role][]string{
	forCall:     {"agent", "at", "attempt", "call", "files", "key", "path", "skill", "text", "turn", "with"},
	forQuestion: {"agent", "at", "from", "path", "text", "with"},
	forEvent:    {"at", "name", "path"},
}

type mock struct {
	line int
	role role
	when *condition
	// gives is an object, with those of output, text, files, error, question, answer and event that the mock has.
	gives       plan.Template
	by          string
	delay       time.Duration
	usage       protocol.Usage
	offContract bool
}

func (r *reader) mocks(n *yamltree.Node) map[string][]*mock {
	all := map[string][]*mock{}
	if n.Kind == yamltree.Null || !r.is(n, yamltree.Mapping, "mocks") {
		return all
	}
	for _, p := range n.Pairs {
		entries := []*yamltree.Node{p.Value}
		if p.Value.Kind == yamltree.List {
			entries = r.list(p.Value, "a list of mocks")
		}
		for _, entry := range entries {
			all[p.Key.Text] = append(all[p.Key.Text], r.mock(entry))
		}
	}
	return all
}

func (r *reader) mock(entry *yamltree.Node) *mock {
	m := &mock{line: entry.Line}
	if entry.Kind == yamltree.Null {
		return m
	}
	if entry.Get("answer") != nil {
		m.role = forQuestion
	} else if entry.Get("event") != nil {
		m.role = forEvent
	}
	gives, before := map[string]any{}, len(r.mistakes)
	give := func(key string) func(*yamltree.Node) {
		return func(n *yamltree.Node) {
			r.template(n, n.Value(), readable[m.role])
			gives[key] = n.Value()
		}
	}
	r.mapping(entry, "a mock", keys{
		"output": give("output"), "text": give("text"), "files": give("files"), "answer": give("answer"), "event": give("event"),
		"error":    func(n *yamltree.Node) { gives["error"] = r.failure(n) },
		"question": func(n *yamltree.Node) { gives["question"] = r.longForm(n, "a question", "text", "with") },
		"when":     func(n *yamltree.Node) { m.when = new(r.condition(n, readable[m.role])) },
		"by":       func(n *yamltree.Node) { m.by = r.text(n, "by") },
		"delay":    func(n *yamltree.Node) { m.delay = r.duration(n) },
		"usage":    func(n *yamltree.Node) { m.usage = r.usage(n) },
		"off_contract": func(n *yamltree.Node) {
			m.offContract = r.is(n, yamltree.Bool, "off_contract") && n.Value() == true
		},
	})
	r.refuseMixture(entry)
	if len(r.mistakes) == before {
		m.gives = r.template(entry, gives, readable[m.role])
	}
	return m
}

// excludes lists, for a key, those that would mean nothing beside it.
var excludes = map[string][]string{
	"error":    {"output", "text", "files", "off_contract", "question"},
	"question": {"output", "text", "files", "off_contract"},
	"answer":   {"output", "text", "files", "off_contract", "error", "question", "usage", "event"},
	"event":    {"output", "text", "files", "off_contract", "error", "question", "usage"},
}

func (r *reader) refuseMixture(entry *yamltree.Node) {
	for _, p := range entry.Pairs {
		if p.Key.Text == "by" && entry.Get("answer") == nil {
			r.errorf(p.Key.Position, `"by" names who gave an "answer", and this mock has none`)
		}
		for _, other := range excludes[p.Key.Text] {
			if entry.Get(other) != nil {
				r.errorf(p.Key.Position, "a mock cannot have both %q and %q; to give one after the other, write a list of mocks", p.Key.Text, other)
			}
		}
	}
}

// longForm reads a mapping that may be written as the text of its first key.
func (r *reader) longForm(n *yamltree.Node, what string, names ...string) map[string]any {
	if n.Kind != yamltree.Mapping {
		return map[string]any{names[0]: r.text(n, what)}
	}
	fields, known := map[string]any{}, keys{}
	for _, name := range names {
		known[name] = func(value *yamltree.Node) { fields[name] = value.Value() }
	}
	r.mapping(n, what, known, names[0])
	return fields
}

func (r *reader) failure(n *yamltree.Node) map[string]any {
	fields := r.longForm(n, "an error", "type", "code", "message", "details")
	t, _ := plan.NewTemplate(fields["type"]) // a mistake in it is reported with the whole mock
	if name, static := t.Static(); static && name != nil {
		if why := unknownErrorType(plan.AsText(name)); why != "" {
			r.errorf(n.Position, "%s", why)
		}
	}
	return fields
}

func unknownErrorType(name string) (why string) {
	var types []string
	for _, t := range plan.ErrorTypes() {
		types = append(types, string(t))
	}
	if slices.Contains(types, name) {
		return ""
	}
	return "unknown error type " + show(name) + nearest.Hint(name, types)
}

func (r *reader) usage(n *yamltree.Node) (u protocol.Usage) {
	amount := func(n *yamltree.Node, whole bool) float64 {
		if v, ok := n.Value().(int); ok && v >= 0 && int64(v) <= 1e12 {
			return float64(v)
		}
		if v, ok := n.Value().(float64); ok && v >= 0 && v <= 1e12 && !whole {
			return v
		}
		r.errorf(n.Position, "usage takes numbers from 0 to 1e12, and whole ones for tokens")
		return 0
	}
	r.mapping(n, "usage", keys{
		"input_tokens":  func(n *yamltree.Node) { u.InputTokens = int64(amount(n, true)) },
		"output_tokens": func(n *yamltree.Node) { u.OutputTokens = int64(amount(n, true)) },
		"cost":          func(n *yamltree.Node) { u.Cost = amount(n, false) },
	})
	return u
}
