package main

import (
	"testing"

	"github.com/reachflow/reachflow/samples/internal/contracts"
)

func TestAgentFileHoldsTheDerivedContracts(t *testing.T) {
	contracts.Match(t, "../inventory.agent.yaml", "http://127.0.0.1:9011", inventory)
}
