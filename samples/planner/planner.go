// Package planner is a sample: an agent that turns a shopping request into a
// list of tasks, and the agents that do the tasks and merge their answers.
package planner

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/reachflow/reachflow/agent"
)

// Agents returns the agents that planner.flow.yaml calls.
func Agents() []agent.Agent {
	return []agent.Agent{
		{Name: "quote-planner", Description: "Plans a quote, and puts it together.", Skills: []agent.Skill{
			agent.Func(agent.Contract{ID: "plan_quote", Description: "Lists the tasks that price a request.", ReadOnly: true}, planQuote),
			agent.Func(agent.Contract{ID: "merge_quote", Description: "Adds up the answers of those tasks.", ReadOnly: true}, mergeQuote),
		}},
		{Name: "pricing", Description: "Knows what goods and parcels cost.", Skills: []agent.Skill{
			agent.Func(agent.Contract{ID: "price_goods", Description: "Prices and weighs a quantity of an item.", ReadOnly: true}, priceGoods),
			agent.Func(agent.Contract{ID: "price_parcel", Description: "Prices a parcel by its weight.", ReadOnly: true}, priceParcel),
		}},
	}
}

var countedItem = regexp.MustCompile(`(\d+) +([a-z]+?)s?\b`)

type request struct {
	Request string `json:"request"`
}

type task struct {
	ID    string         `json:"id"`
	Skill string         `json:"skill"`
	With  map[string]any `json:"with"`
	Needs []string       `json:"needs,omitempty"`
}

type taskList struct {
	Tasks []task `json:"tasks"`
}

// planQuote gives each item two tasks, of which the second takes its input from the first.
func planQuote(_ context.Context, r request) (list taskList, err error) {
	for i, found := range countedItem.FindAllStringSubmatch(strings.ToLower(r.Request), -1) {
		quantity, err := strconv.Atoi(found[1])
		if err != nil {
			return list, agent.Reject("%.20s is too large a quantity", found[1])
		}
		goods := fmt.Sprintf("item%d", i+1)
		list.Tasks = append(list.Tasks,
			task{ID: goods, Skill: "price_goods", With: map[string]any{"item": found[2], "quantity": quantity}},
			task{ID: goods + "_parcel", Skill: "price_parcel", Needs: []string{goods},
				With: map[string]any{"grams": map[string]string{"$from": goods, "path": "grams"}}})
	}
	if len(list.Tasks) == 0 {
		return list, agent.Reject(`the request names no quantity of an item; try "2 lamps and 6 mugs"`)
	}
	return list, nil
}
