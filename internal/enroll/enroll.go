// Package enroll turns an agent's URL or card into a registration.
package enroll

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/reachflow/reachflow/a2a"
	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/registry"
)

const fetchTimeout = 10 * time.Second

// Request names an instance of an agent by its URL, its Card or both. A Card is not fetched.
type Request struct {
	protocol.Origin
	URL  string
	Card json.RawMessage
	// Agent and Instance default to the card's name and an id made from the URL.
	Agent, Instance string
}

// Register adds the instance to the registry, or updates it, and returns its
// agent with warnings. A card that cannot be fetched or read is a fault.Invalid.
func Register(ctx context.Context, agents *a2a.Client, into *registry.Registry, r Request) (registry.Agent, []string, error) {
	r.URL = strings.TrimSpace(r.URL)
	if u, err := url.Parse(r.URL); err == nil && u.User != nil {
		return registry.Agent{}, nil, fault.Invalid.Errorf("url %s holds a credential, which everyone who lists agents would see; leave it out", u.Redacted())
	}
	card, err := readCard(ctx, agents, r)
	if err != nil {
		return registry.Agent{}, nil, fault.Invalid.Errorf("%s", reason(err))
	}
	contracts, warnings, err := readContracts(card)
	if err != nil {
		return registry.Agent{}, nil, err
	}
	endpoint, err := json.Marshal(card.Endpoint)
	if err != nil {
		return registry.Agent{}, nil, fmt.Errorf("encoding the agent's endpoint: %w", err)
	}
	agent, more, err := into.Register(ctx, registry.Registration{
		Namespace: r.Namespace, Caller: r.Caller, Agent: cmp.Or(r.Agent, card.Name), Instance: r.Instance,
		URL: instanceURL(r.URL, card), Description: card.Description, Card: card.Raw, Endpoint: endpoint, Contracts: contracts,
	})
	return agent, append(warnings, more...), err
}

func readCard(ctx context.Context, agents *a2a.Client, r Request) (*a2a.Card, error) {
	if len(r.Card) > 0 && string(r.Card) != "null" {
		return a2a.ParseCard(r.Card, r.URL)
	}
	if r.URL == "" {
		return nil, errors.New(`a registration needs the agent's "url" or its "card"`)
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	card, err := agents.FetchCard(ctx, r.URL)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("the agent did not send its card within %s; is it running?", fetchTimeout)
	}
	return card, err
}

// reason leaves out the type of an agent's error, which only means something for a call.
func reason(err error) string {
	if failure, ok := errors.AsType[*a2a.Error](err); ok {
		return failure.Message
	}
	return err.Error()
}

// instanceURL is the same for an agent's base URL and its card's, so that both name one instance.
func instanceURL(given string, card *a2a.Card) string {
	base, _, _ := strings.Cut(cmp.Or(given, card.Endpoint.URL), "/.well-known/")
	return strings.TrimRight(base, "/")
}

func readContracts(card *a2a.Card) (contracts []plan.Contract, warnings []string, err error) {
	warnings = append(warnings, card.Warnings...)
	for _, skill := range card.Skills {
		contract := plan.Contract{Skill: skill.ID, Version: plan.DefaultVersion}
		if len(skill.Contract) > 0 {
			var unknown []string
			if contract, unknown, err = plan.ParseContract(skill.ID, skill.Contract); err != nil {
				return nil, nil, fault.Invalid.Errorf("reading the card's contract for skill %q: %w", skill.ID, err)
			}
			for _, key := range unknown {
				warnings = append(warnings, fmt.Sprintf("skill %q: this version of Reachflow does not act on the contract's key %q", skill.ID, key))
			}
		}
		contract.Description = cmp.Or(contract.Description, skill.Description)
		contracts = append(contracts, contract)
	}
	return contracts, warnings, nil
}
