package planner

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reachflow/reachflow/internal/plan"
)

const (
	fromKey = "$from"
	// maxPathBytes keeps the expression of a $from small.
	maxPathBytes = 500
)

var (
	wholePath = regexp.MustCompile(`^(([^.\[\]]+|\[\d+\])(\.[^.\[\]]+|\[\d+\])*)?$`)
	pathPart  = regexp.MustCompile(`\[\d+\]|[^.\[\]]+`)
)

// quoter makes templates in which a planner's text stays text. It keeps its first error.
type quoter struct {
	// reads lists the task that each $from names.
	reads []string
	err   error
}

func (q *quoter) template(v any) plan.Template {
	if v == nil {
		return plan.Template{}
	}
	t, err := plan.NewTemplate(q.quote(v))
	q.err = cmp.Or(q.err, err)
	return t
}

func (q *quoter) quote(v any) any {
	switch v := v.(type) {
	case string:
		return strings.ReplaceAll(v, "${{", "$${{")
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = q.quote(item)
		}
		return list
	case map[string]any:
		if isReference(v) {
			return q.reference(v)
		}
		object := make(map[string]any, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			object[key] = q.quote(v[key])
		}
		return object
	}
	return v
}

// reference gives the expression of a $from. A field missing on its path, as under a tolerated failure, is nil.
func (q *quoter) reference(ref map[string]any) string {
	id, path := plan.AsText(ref[fromKey]), plan.AsText(ref["path"])
	_, hasPath := ref["path"]
	if !taskID.MatchString(id) || len(path) > maxPathBytes || !wholePath.MatchString(path) || len(ref) > 2 || len(ref) == 2 && !hasPath {
		q.err = cmp.Or(q.err, fmt.Errorf(`%s is not like {"$from": "ID", "path": "items[0].name"}`, plan.Shorten(plan.AsText(ref), 200)))
		return ""
	}
	q.reads = append(q.reads, id)
	parts := pathPart.FindAllString(path, -1)
	for i, part := range parts {
		// Outside brackets, digits such as 02134 name a field that the number 2134 would miss.
		bare := strings.Trim(part, "[]")
		if index, err := strconv.ParseUint(bare, 10, 31); err == nil && (bare != part || bare == strconv.FormatUint(index, 10)) {
			parts[i] = fmt.Sprintf("?.[%d]", index)
		} else {
			parts[i] = fmt.Sprintf("?.[%q]", bare)
		}
	}
	return fmt.Sprintf("${{ steps[%q].output%s }}", id, strings.Join(parts, ""))
}

func isReference(v any) bool {
	object, _ := v.(map[string]any)
	_, found := object[fromKey]
	return found
}

func holdsReference(v any) bool {
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, holdsReference)
	case map[string]any:
		return isReference(v) || holdsReference(slices.Collect(maps.Values(v)))
	}
	return false
}
