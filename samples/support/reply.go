package support

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/reachflow/reachflow/agent"
)

var openings = map[string]string{
	"refund":  "Thank you for asking about a refund",
	"cancel":  "Thank you for asking about a cancellation",
	"problem": "We are sorry about the trouble",
}

type replyRequest struct {
	Intent   string    `json:"intent"`
	Articles []article `json:"articles"`
	OrderID  string    `json:"order_id,omitempty"`
	TicketID string    `json:"ticket_id,omitempty"`
}

type reply struct {
	Reply string `json:"reply"`
}

func writeReply(_ context.Context, in replyRequest) (reply, error) {
	if len(in.Articles) == 0 && in.TicketID == "" {
		return reply{}, agent.Reject("a reply needs an article or a ticket_id")
	}
	opening := cmp.Or(openings[in.Intent], "Thank you for your message")
	if in.OrderID != "" {
		opening += fmt.Sprintf(" (order %s)", in.OrderID)
	}
	sentences := []string{opening + "."}
	for i, a := range in.Articles {
		if i == 0 {
			sentences = append(sentences, a.Answer)
		} else {
			sentences = append(sentences, fmt.Sprintf("See also “%s”.", a.Title))
		}
	}
	if in.TicketID != "" {
		sentences = append(sentences, fmt.Sprintf(
			"We have opened ticket %s with all that you told us, and a person will reply to you.", in.TicketID))
	}
	return reply{Reply: strings.Join(sentences, " ")}, nil
}
