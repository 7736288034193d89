package planner

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/reachflow/reachflow/agent"
)

const maxQuantity = 10_000

var catalog = map[string]struct{ cents, grams int }{
	"mug":    {900, 350},
	"lamp":   {4000, 1200},
	"kettle": {3000, 900},
}

type goods struct {
	Item     string `json:"item"`
	Quantity int    `json:"quantity"`
}

type parcel struct {
	Grams int `json:"grams"`
}

type line struct {
	For   string `json:"for"`
	Cents int    `json:"cents"`
}

type pricedGoods struct {
	line
	parcel
}

func priceGoods(_ context.Context, g goods) (pricedGoods, error) {
	each, known := catalog[g.Item]
	if !known {
		return pricedGoods{}, agent.Reject("there is no item %.100q, only %v", g.Item, slices.Sorted(maps.Keys(catalog)))
	}
	if g.Quantity < 1 || g.Quantity > maxQuantity {
		return pricedGoods{}, agent.Reject("the quantity is %d, but must be from 1 to %d", g.Quantity, maxQuantity)
	}
	return pricedGoods{line{fmt.Sprintf("%d x %s", g.Quantity, g.Item), g.Quantity * each.cents}, parcel{g.Quantity * each.grams}}, nil
}

func priceParcel(_ context.Context, p parcel) (line, error) {
	if p.Grams < 1 {
		return line{}, agent.Reject("a parcel weighs at least a gram")
	}
	return line{fmt.Sprintf("a parcel of %d g", p.Grams), 300 + p.Grams/10}, nil
}

type answers struct {
	Answers map[string]line `json:"answers" jsonschema:"By task id."`
}

type quote struct {
	Lines []line `json:"lines"`
	Cents int    `json:"cents"`
}

func mergeQuote(_ context.Context, in answers) (q quote, err error) {
	for _, id := range slices.Sorted(maps.Keys(in.Answers)) {
		q.Lines = append(q.Lines, in.Answers[id])
		q.Cents += in.Answers[id].Cents
	}
	return q, nil
}
