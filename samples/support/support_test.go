package support

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/a2a"
)

func TestUnderstandsMessages(t *testing.T) {
	kb := loadKnowledgeBase()
	for _, c := range []struct {
		message, intent, category, priority, article string
		person                                       bool
	}{
		{"I was charged twice for my order. Can I get a refund?", "refund", "billing", "high", "double-charge", false},
		{"MY PARCEL HASN’T ARRIVED", "problem", "shipping", "normal", "late-parcel", false},
		{"The mug arrived broken", "problem", "returns", "normal", "damaged-item", false},
		{"I forgot my password", "question", "account", "normal", "reset-password", false},
		{"Please cancel my order immediately", "cancel", "returns", "high", "cancel-order", false},
		{"Erase my personal data", "question", "account", "normal", "close-account", false},
		{"Let me speak to a human", "question", "other", "normal", "", true},
		{"Do you sell an item for cats?", "question", "other", "normal", "", false},
		{"", "question", "other", "normal", "", false},
	} {
		t.Run(c.message, func(t *testing.T) {
			wants, err := detectIntent(a2a.Message{}, customerMessage{c.message})
			require.NoError(t, err)
			assert.Equal(t, intent{c.intent, c.person}, wants)
			sorted, err := classify(a2a.Message{}, customerMessage{c.message})
			require.NoError(t, err)
			assert.Equal(t, triage{c.category, c.priority}, sorted)
			found, err := kb.search(a2a.Message{}, query{c.message, sorted.Category})
			require.NoError(t, err)
			assert.Equal(t, c.article, append(found.Articles, article{})[0].ID)
		})
	}
}

func TestReplyGivesTheAnswerOrTheTicket(t *testing.T) {
	r, err := writeReply(a2a.Message{}, replyRequest{Intent: "problem", OrderID: "A-1", Articles: []article{{Answer: "Do this."}, {Title: "More"}}})
	require.NoError(t, err)
	assert.Equal(t, "We are sorry about the trouble (order A-1). Do this. See also “More”.", r.Reply)
	r, err = writeReply(a2a.Message{}, replyRequest{TicketID: "T-1"})
	require.NoError(t, err)
	assert.Contains(t, r.Reply, "opened ticket T-1")
	_, err = writeReply(a2a.Message{}, replyRequest{})
	assert.ErrorContains(t, err, "needs an article")
}

func TestOneOperationOpensOneTicket(t *testing.T) {
	desk := newTicketDesk()
	var last ticket
	for _, m := range []a2a.Message{{ID: "1", OperationID: "a"}, {ID: "2", OperationID: "a"}, {ID: "3", OperationID: "b"}} {
		var err error
		last, err = desk.create(m, ticket{Reason: "asked", Message: "help"})
		require.NoError(t, err)
	}
	assert.Equal(t, 2, desk.tickets.Len())
	kept, err := desk.get(a2a.Message{}, ticket{ID: last.ID})
	require.NoError(t, err)
	assert.Equal(t, "help", kept.Message)
}

func TestRejectsDataOfTheWrongShape(t *testing.T) {
	for _, data := range []json.RawMessage{nil, json.RawMessage(`{"message":7}`)} {
		_, err := Agents()[0].Handle(t.Context(), a2a.Message{Skill: "detect_intent", Data: data})
		assert.ErrorContains(t, err, "contract")
	}
}
