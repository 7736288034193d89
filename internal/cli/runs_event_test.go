package cli_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnEventIsSentWithItsPayload(t *testing.T) {
	const route = "POST /runs/r/events/order%2Fpaid"
	s := serve(t, routes{route: {status: http.StatusNoContent}})
	send := func(more ...string) result {
		return reachflow(t, append([]string{"runs", "event", "r", "order/paid"}, more...)...)
	}
	for typed, sent := range map[string]string{`{"n":1}`: `{"n":1}`, "@-": `{"from":"stdin"}`, "--idempotency-key=k": "null"} {
		assert.Equal(t, result{stdout: "sent the event order/paid to run r\n"}, send(typed))
		body, header := s.got(route)
		assert.Equal(t, sent, body)
		assert.Equal(t, sent == "null", header.Get("Idempotency-Key") == "k")
	}
	assert.Contains(t, send("{n: 1}").stderr, "the payload is not JSON")
	assert.Equal(t, 2, send("1", "2").code)
}
