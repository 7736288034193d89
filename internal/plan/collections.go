package plan

import (
	"fmt"
	"maps"
	"math/bits"
)

func listsPrice(args []any) (operations, memory int) {
	items := 0
	for _, list := range args {
		items += len(list.([]any))
	}
	return items / 2, times(items, itemBytes)
}

// get gives nil for what is not there.
func get(e *evaluation, args []any) (any, error) {
	switch from := args[0].(type) {
	case nil:
		return nil, nil
	case map[string]any:
		key, err := e.key(args[1])
		return from[key], err
	case []any:
		index, ok := whole(args[1]).(int)
		if !ok {
			return nil, fmt.Errorf("the index is %s, but must be an integer", describe(args[1]))
		}
		item, _ := itemAt(from, index)
		return item, nil
	}
	return nil, fmt.Errorf("it reads a list or an object, not %s", describe(args[0]))
}

// flatten appends to flat all in items that is not a list, at any depth.
func (e *evaluation) flatten(flat, items []any, depth int) (_ []any, err error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	if err := e.spend(len(items), len(items)*itemBytes); err != nil {
		return nil, err
	}
	for _, item := range items {
		if list, ok := item.([]any); !ok {
			flat = append(flat, item)
		} else if flat, err = e.flatten(flat, list, depth+1); err != nil {
			return nil, err
		}
	}
	return flat, nil
}

// extreme makes max (1) and min (-1), which give nil for no values.
func extreme(direction int) func(*evaluation, []any) (any, error) {
	return func(e *evaluation, args []any) (any, error) {
		items, err := e.flatten(nil, args, 0)
		if err != nil || len(items) == 0 {
			return nil, err
		}
		best := items[0]
		for _, item := range items[1:] {
			order, err := e.order(item, best)
			if err != nil {
				return nil, err
			}
			if order == direction {
				best = item
			}
		}
		return best, nil
	}
}

func average(name string) func(*evaluation, []any) (any, error) {
	return func(e *evaluation, args []any) (any, error) {
		items, err := e.flatten(nil, args, 0)
		if err != nil {
			return nil, err
		}
		if err := e.spend(len(items)*bits.Len(uint(len(items)))/8, len(items)*itemBytes); err != nil {
			return nil, err
		}
		for i, item := range items {
			if !isNumber(item) {
				return nil, fmt.Errorf("item %d is %s, not a number", i, describe(item))
			}
			if err := e.spendDigits(item); err != nil {
				return nil, err
			}
			items[i] = toFloat(item)
		}
		v, err := callBuiltin(name, []any{items})
		if err != nil {
			return nil, err
		}
		return finite(toFloat(v))
	}
}

func sortList(e *evaluation, args []any) (any, error) {
	return e.sorted(args[0].([]any), args[0].([]any), args[1:])
}

// tally gives a list's distinct values, earliest first, and how often each appears.
func (e *evaluation) tally(items []any) (distinct []any, counts []int, err error) {
	distinct = []any{}
	places := map[string]int{}
	for _, item := range items {
		key, err := e.json(item)
		if err != nil {
			return nil, nil, err
		}
		place, seen := places[key]
		if !seen {
			if err := e.spend(1, fieldBytes); err != nil {
				return nil, nil, err
			}
			place = len(distinct)
			places[key], distinct, counts = place, append(distinct, item), append(counts, 0)
		}
		counts[place]++
	}
	return distinct, counts, nil
}

func uniq(e *evaluation, args []any) (any, error) {
	distinct, _, err := e.tally(args[0].([]any))
	return distinct, err
}

// majority finds the commonest value. Nils neither win nor count towards the
// share, and the earliest value wins a tie.
func majority(e *evaluation, args []any) (any, error) {
	distinct, counts, err := e.tally(args[0].([]any))
	if err != nil {
		return nil, err
	}
	var winner any
	most, votes := 0, 0
	for i, v := range distinct {
		if v == nil {
			continue
		}
		votes += counts[i]
		if counts[i] > most {
			winner, most = v, counts[i]
		}
	}
	return makeObject(e, nil, []any{"value", winner, "count", most, "share", float64(most) / float64(max(votes, 1))})
}

// entries makes a function that lists something of each field, in the order of their keys.
func entries(pick func(key string, v any) any) func(*evaluation, []any) (any, error) {
	return func(e *evaluation, args []any) (any, error) {
		object := args[0].(map[string]any)
		if err := e.spendItems(3 * len(object)); err != nil {
			return nil, err
		}
		keys, err := e.keys(object)
		list := make([]any, len(keys))
		for i, key := range keys {
			list[i] = pick(key, object[key])
		}
		return list, err
	}
}

func fromPairs(e *evaluation, args []any) (any, error) {
	var flat []any
	for i, item := range args[0].([]any) {
		pair, _ := item.([]any)
		if len(pair) != 2 {
			return nil, fmt.Errorf("item %d is %s, not a pair like [key, value]", i, describe(item))
		}
		flat = append(flat, pair...)
	}
	return makeObject(e, nil, flat)
}

// merge lets a later object's field replace an earlier one's.
func merge(e *evaluation, args []any) (any, error) {
	merged := map[string]any{}
	for _, arg := range args {
		keys, err := e.keys(arg.(map[string]any))
		if err != nil {
			return nil, err
		}
		if err := e.spend(0, (2+len(keys))*fieldBytes); err != nil {
			return nil, err
		}
		maps.Copy(merged, arg.(map[string]any))
	}
	return merged, nil
}
