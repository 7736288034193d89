// Package vote is a sample: three agents that read a product review in
// different ways, and a judge for when they disagree.
package vote

import (
	"context"
	"regexp"
	"strings"

	"github.com/reachflow/reachflow/agent"
)

// Agents returns the agents that vote.flow.yaml calls.
func Agents() []agent.Agent {
	return []agent.Agent{
		voter("word-counter", "Counts kind and unkind words.", countWords),
		voter("negation-reader", `Reads "not good" as bad.`, heedNegation),
		voter("ending-reader", `Reads only what follows the last "but".`, readEnding),
		{Name: "judge", Description: "Settles a split vote.", Skills: []agent.Skill{
			agent.Func(agent.Contract{ID: "judge_ballots", Description: "Picks the ballot that accounts for the most words.", ReadOnly: true}, judge),
		}},
	}
}

var word = regexp.MustCompile(`[\pL']+`)

type review struct {
	Review string `json:"review"`
}

type sentiment string

func (sentiment) Enum() []string { return []string{"positive", "negative", "neutral"} }

type ballot struct {
	Sentiment sentiment `json:"sentiment"`
	Evidence  string    `json:"evidence" jsonschema:"The words that the vote rests on."`
}

// voter gives every agent the same contract, which is what lets them form an ensemble.
func voter(name, description string, read func(words []string) (score int, evidence []string)) agent.Agent {
	contract := agent.Contract{ID: "rate_review", Description: "Votes on a review's sentiment.", ReadOnly: true}
	rate := func(_ context.Context, r review) (ballot, error) {
		score, evidence := read(word.FindAllString(strings.ToLower(r.Review), -1))
		b := ballot{Sentiment: "neutral", Evidence: strings.Join(evidence, " ")}
		if score > 0 {
			b.Sentiment = "positive"
		} else if score < 0 {
			b.Sentiment = "negative"
		}
		return b, nil
	}
	return agent.Agent{Name: name, Description: description, Skills: []agent.Skill{agent.Func(contract, rate)}}
}

type ballots struct {
	Ballots []*ballot `json:"ballots" jsonschema:"Null for a voter that failed."`
}

func judge(_ context.Context, in ballots) (ballot, error) {
	var best ballot
	most := -1
	for _, b := range in.Ballots {
		if b == nil {
			continue
		}
		if words := len(strings.Fields(b.Evidence)); words > most {
			best, most = *b, words
		}
	}
	if most < 0 {
		return best, agent.Reject("there is no ballot to judge")
	}
	return best, nil
}
