package support

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
			wants, err := detectIntent(t.Context(), customerMessage{c.message})
			require.NoError(t, err)
			assert.Equal(t, intent{wish(c.intent), c.person}, wants)
			sorted, err := classify(t.Context(), customerMessage{c.message})
			require.NoError(t, err)
			assert.Equal(t, triage{category(c.category), priority(c.priority)}, sorted)
			found, err := kb.search(t.Context(), query{c.message, string(sorted.Category)})
			require.NoError(t, err)
			assert.Equal(t, c.article, append(found.Articles, article{})[0].ID)
		})
	}
}

func TestReplyGivesTheAnswerOrTheTicket(t *testing.T) {
	r, err := writeReply(t.Context(), replyRequest{Intent: "problem", OrderID: "A-1", Articles: []article{{Answer: "Do this."}, {Title: "More"}}})
	require.NoError(t, err)
	assert.Equal(t, "We are sorry about the trouble (order A-1). Do this. See also “More”.", r.Reply)
	r, err = writeReply(t.Context(), replyRequest{TicketID: "T-1"})
	require.NoError(t, err)
	assert.Contains(t, r.Reply, "opened ticket T-1")
	_, err = writeReply(t.Context(), replyRequest{})
	assert.ErrorContains(t, err, "needs an article")
}
