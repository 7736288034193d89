package cli_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnAnswerIsJSONOrText(t *testing.T) {
	const route = "POST /questions/q/answer"
	s := serve(t, routes{route: {status: http.StatusNoContent}})
	for typed, sent := range map[string]string{
		"A window seat": `"A window seat"`, `{"seat":"1A"}`: `{"seat":"1A"}`, "2": "2", `"2"`: `"2"`, "@-": `{"from":"stdin"}`,
	} {
		assert.Equal(t, result{stdout: "answered question q\n"}, reachflow(t, "questions", "answer", "q", typed))
		body, _ := s.got(route)
		assert.Equal(t, sent, body)
	}
	slip := reachflow(t, "questions", "answer", "q", `{seat: 1A}`)
	assert.Equal(t, 2, slip.code)
	assert.Contains(t, slip.stderr, "the answer is not JSON")
}

func TestWithNoTerminalARunSaysHowToAnswer(t *testing.T) {
	const (
		run      = `{"id":"r","status":"succeeded","output":1}`
		question = `{"id":"q","path":"book","agent":"travel","text":"Which \u001b[2Jseat?"}`
	)
	s := serve(t, routes{
		"POST /flows/trip/runs": {body: run}, "GET /runs/r": {body: run},
		"GET /questions/q": {body: question}, "GET /questions/old": {body: `{"closed":true}`},
		"GET /questions?run=r": {body: `{"items":[` + question + `]}`},
		"GET /runs/r/events": events(
			`{"id":1,"type":"progress","progress":{"path":"book","agent":"travel","text":"searching"}}`,
			`{"id":2,"type":"question","question":{"id":"old"}}`,
			`{"id":3,"type":"question","question":{"id":"q"}}`,
			`{"id":4,"type":"run","status":"succeeded"}`),
	})
	assert.Contains(t, reachflow(t, "run", "trip", "--conversation", "chat").stderr, `  book  travel: searching
travel asks, at step book:
  Which \x1b[2Jseat?
  Answer with: reachflow questions answer q 'YOUR ANSWER'
succeeded`)
	body, _ := s.got("POST /flows/trip/runs")
	assert.JSONEq(t, `{"conversation":"chat"}`, body)
	assert.Contains(t, reachflow(t, "questions", "list", "--run", "r").stdout, `Which \x1b[2Jseat?`)
}
