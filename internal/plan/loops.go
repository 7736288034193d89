package plan

import (
	"fmt"

	"github.com/expr-lang/expr/ast"
)

// loops holds the functions that take a predicate, each with the check of what
// its predicate gives.
var loops = map[string]action{
	"all": needBoolean, "any": needBoolean, "none": needBoolean, "one": needBoolean,
	"count": needBoolean, "filter": needBoolean,
	"find": needBoolean, "findIndex": needBoolean, "findLast": needBoolean, "findLastIndex": needBoolean,
	"map": keepItem, "reduce": keepItem, "sum": keepItem, "sortBy": keepItem, "groupBy": groupKey,
}

// loop rewrites a call of one of the loops, so that each round pays for its body.
func (r *rewriter) loop(n *ast.BuiltinNode) ast.Node {
	list := call(n, needList, r.rewrite(n.Arguments[0]))
	var body ast.Node = &ast.PointerNode{}
	if len(n.Arguments) > 1 {
		body = n.Arguments[1]
		if predicate, ok := body.(*ast.PredicateNode); ok {
			body = predicate.Node
		}
	}
	before, wasInReduce := r.nodes, r.inReduce
	r.inReduce = n.Name == "reduce"
	rewritten := r.rewrite(body)
	r.inReduce = wasInReduce
	round := &site{node: body, cost: 1 + (r.nodes-before)/4, do: loops[n.Name]}
	predicate := &ast.PredicateNode{Node: round.call(rewritten)}
	rest := r.each(n.Arguments[min(2, len(n.Arguments)):])

	over := func(name string, list ast.Node, rest ...ast.Node) ast.Node {
		return &ast.BuiltinNode{Name: name, Arguments: append([]ast.Node{list, predicate}, rest...)}
	}
	switch n.Name {
	case "sum":
		return call(n, sum, over("map", list))
	case "sortBy":
		items := &ast.IdentifierNode{Value: "$items"}
		sorted := call(n, sortBy, append([]ast.Node{items, over("map", items)}, rest...)...)
		return &ast.VariableDeclaratorNode{Name: items.Value, Value: list, Expr: sorted}
	case "groupBy":
		return call(n, groups, over(n.Name, list))
	case "filter":
		return call(n, keepList, over(n.Name, list))
	}
	return over(n.Name, list, rest...)
}

func needList(_ *evaluation, n ast.Node, args []any) (any, error) {
	name, _ := callee(n)
	list, ok := args[0].([]any)
	if !ok {
		return nil, wrong(n, 0, args[0], name+" needs a list")
	}
	if name == "reduce" && len(list) == 0 && len(operands(n)) < 3 {
		return nil, fmt.Errorf("%s is empty, so reduce needs a first value as its third argument", clip(operands(n)[0].String()))
	}
	return args[0], nil
}

func keepItem(e *evaluation, _ ast.Node, args []any) (any, error) {
	return args[0], e.spend(0, itemBytes)
}

func keepList(e *evaluation, _ ast.Node, args []any) (any, error) {
	return args[0], e.spendItems(len(args[0].([]any)))
}

func groupKey(e *evaluation, _ ast.Node, args []any) (any, error) {
	key, err := e.key(args[0])
	if err != nil {
		return nil, err
	}
	return key, e.spend(2, fieldBytes)
}

func groups(_ *evaluation, _ ast.Node, args []any) (any, error) {
	grouped := args[0].(map[any][]any)
	object := make(map[string]any, len(grouped))
	for key, items := range grouped {
		object[key.(string)] = items
	}
	return object, nil
}

func sum(e *evaluation, n ast.Node, args []any) (total any, err error) {
	total = 0
	for i, item := range args[0].([]any) {
		if !isNumber(item) {
			return nil, fmt.Errorf("item %d of %s is %s, but sum needs numbers", i, clip(n.String()), describe(item))
		}
		if total, err = e.arithmetic("+", total, item); err != nil {
			return nil, err
		}
	}
	return total, nil
}

func sortBy(e *evaluation, _ ast.Node, args []any) (any, error) {
	return e.sorted(args[0].([]any), args[1].([]any), args[2:])
}
