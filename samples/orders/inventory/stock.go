package main

import (
	"context"
	"maps"
	"slices"

	"github.com/reachflow/reachflow/agent"
)

// shelves holds the units of each item, by warehouse.
var shelves = map[string]map[string]int{
	"MUG-1":    {"east": 2, "west": 40},
	"LAMP-2":   {"east": 1},
	"KETTLE-3": {},
}

var inventory = agent.Agent{
	Name:        "inventory",
	Description: "Knows what the warehouses hold.",
	Skills: []agent.Skill{
		agent.Func(agent.Contract{ID: "check_stock", Version: "v1", ReadOnly: true,
			Description: "Tells whether an item is in stock."}, inStock),
		agent.Func(agent.Contract{ID: "check_stock", Version: "v2", ReadOnly: true,
			Description: "Lists the warehouses that have a quantity of an item in stock."}, whereInStock),
	},
}

type item struct {
	SKU string `json:"sku" jsonschema:"The item's code, such as MUG-1."`
}

type presence struct {
	InStock bool `json:"in_stock"`
}

func inStock(ctx context.Context, i item) (presence, error) {
	found, err := whereInStock(ctx, demand{i, 1})
	return presence{InStock: len(found.Warehouses) > 0}, err
}

type demand struct {
	item
	Quantity int `json:"quantity"`
}

type supply struct {
	Warehouses []string `json:"warehouses" jsonschema:"Those that can ship the whole quantity."`
}

func whereInStock(_ context.Context, d demand) (supply, error) {
	units, known := shelves[d.SKU]
	if !known {
		return supply{}, agent.Reject("there is no item %.100q", d.SKU)
	}
	if d.Quantity < 1 {
		return supply{}, agent.Reject("the quantity is %d, but must be at least 1", d.Quantity)
	}
	found := supply{Warehouses: []string{}}
	for _, warehouse := range slices.Sorted(maps.Keys(units)) {
		if units[warehouse] >= d.Quantity {
			found.Warehouses = append(found.Warehouses, warehouse)
		}
	}
	return found, nil
}
