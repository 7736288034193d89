package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reachflow/reachflow/client"
)

func TestOnlyAStoredFlowIsListedWithAVersion(t *testing.T) {
	assert.Contains(t, runRow(client.Run{Flow: "greet", Version: 3}), "greet@3")
	assert.Contains(t, runRow(client.Run{Flow: "skill:check_stock@v2"}), "skill:check_stock@v2")
}
