package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const trigger = "POST /flows/f/runs"

var started = reply{202, `{"id":"r1","flow":"f","version":2,"status":"running"}`}

func TestRunShowsStepsAndPrintsOnlyTheOutput(t *testing.T) {
	s := serve(t, routes{
		"POST /flows/f/runs": started,
		"GET /runs/r1/events": events(
			`{"id":1,"type":"step","step":{"path":"search","status":"succeeded","attempts":[{"number":2,"agent":"kb\u001b[2J"}]}}`,
			`{"id":2,"type":"run","status":"succeeded"}`),
		"GET /runs/r1": {body: `{"id":"r1","status":"succeeded","output":{"n":12345678901234567890},"temporal_url":"http://ui/r1"}`},
	})
	r := reachflow(t, "run", "f@2", "--input", "@-", "--idempotency-key", "k")
	require.Zero(t, r.code, r.stderr)
	assert.Equal(t, "{\n  \"n\": 12345678901234567890\n}\n", r.stdout)
	assert.Contains(t, r.stderr, `search  succeeded  kb\x1b[2J  attempt 2`)
	assert.True(t, strings.HasSuffix(r.stderr, "http://ui/r1\n"), r.stderr)
	body, header := s.got(trigger)
	assert.Equal(t, `{"input":{"from":"stdin"},"version":2}`, body)
	assert.Equal(t, "k", header.Get("Idempotency-Key"))

	assert.Equal(t, r.stdout, reachflow(t, "runs", "watch", "r1").stdout)
	assert.Equal(t, 2, strings.Count(reachflow(t, "runs", "watch", "r1", "--json").stdout, "\n"))
	assert.Equal(t, "r1\n", reachflow(t, "run", "f", "--detach").stdout)
}

func TestAFailedRunSaysWhereAndExitsWith1(t *testing.T) {
	serve(t, routes{
		trigger:               started,
		"GET /runs/r1/events": events(`{"id":1,"type":"run","status":"failed"}`),
		"GET /runs/r1":        {body: `{"status":"failed","error":{"type":"timeout","message":"slow\nerror: forged","step":"a"}}`},
	})
	r := reachflow(t, "run", "f")
	assert.Equal(t, 1, r.code)
	assert.Empty(t, r.stdout)
	assert.Contains(t, r.stderr, `step a: timeout: slow\nerror: forged`)
	assert.Contains(t, reachflow(t, "run", "f", "--json").stdout, `"type": "timeout"`)
}

func TestRunOfAFileActivatesOnlyAFlowWithNoCurrentVersion(t *testing.T) {
	inFolder(t, map[string]string{"f.flow.yaml": "name: f"})
	for current, activation := range map[string]string{"true": "", "false": `{"version":2}`} {
		s := serve(t, routes{
			"POST /flows?activate=false&file=f.flow.yaml": {201, `{"name":"f","version":2}`},
			"GET /flows/f":         {body: `{"current":` + current + `}`},
			"PUT /flows/f/current": {body: `{}`},
			trigger:                started,
		})
		require.Zero(t, reachflow(t, "run", "f.flow.yaml", "--detach").code)
		body, _ := s.got(trigger)
		assert.Equal(t, `{"version":2}`, body)
		body, _ = s.got("PUT /flows/f/current")
		assert.Equal(t, activation, body)
	}
}

func TestAFieldTakesItsTypeFromTheSchema(t *testing.T) {
	s := serve(t, routes{trigger: started, "GET /flows/f": {body: `{"input_schema":{
		"$defs": {"order": {"type":"object", "properties": {"id":{"type":"string"}, "next":{"$ref":"#/$defs/order"}}},
			"loop": {"$ref":"#/$defs/loop"}},
		"properties": {
			"zip":{"type":"string"}, "n":{"type":"integer"}, "x":{"type":["number","null"]}, "ok":{"type":"boolean"},
			"tags":{"type":"array","items":{"type":"string"}}, "order":{"$ref":"#/$defs/order"}, "a.b":{"type":"string"},
			"size":{"enum":["1","2"]}, "maybe":{"anyOf":[{"type":"string"},{"type":"null"}]}, "any":{"$ref":"#/$defs/loop"}}}}`}})
	run := func(fields string) result {
		args := []string{"run", "f", "--detach"}
		for field := range strings.FieldsSeq(fields) {
			args = append(args, "-i", field)
		}
		return reachflow(t, args...)
	}
	for fields, want := range map[string]string{
		`zip=12345 n=12345678901234567890`: `{"n":12345678901234567890,"zip":"12345"}`,
		`zip=a=b,c x=3 ok=TRUE`:            `{"ok":true,"x":3,"zip":"a=b,c"}`,
		`zip= x=null size=1 maybe=2`:       `{"maybe":"2","size":"1","x":null,"zip":""}`,
		`tags=1`:                           `{"tags":["1"]}`,
		`tags=a tags=b`:                    `{"tags":["a","b"]}`,
		`tags=["a"] order={"id":"1"}`:      `{"order":{"id":"1"},"tags":["a"]}`,
		`order.next.id=7 a.b=1`:            `{"a.b":"1","order":{"next":{"id":"7"}}}`,
		`any=1.5 other=007`:                `{"any":1.5,"other":"007"}`,
	} {
		r := run(fields)
		require.Zero(t, r.code, r.stderr)
		body, _ := s.got(trigger)
		assert.Equal(t, `{"input":`+want+`}`, body)
	}
	for fields, want := range map[string]string{
		`n=1.5`: `-i n: "1.5" is not a JSON integer`, `ok=yes`: "boolean", `zip=1 zip=2`: "more than once",
		`zip`: "KEY=VALUE", `n=1 n.a=2`: "n is not an object",
	} {
		r := run(fields)
		assert.Equal(t, 2, r.code, fields)
		assert.Contains(t, r.stderr, want)
	}

	inFolder(t, map[string]string{"in.json": "\ufeff{\r\n\"n\": 1, \"zip\": \"z\"}\r\n"})
	require.Zero(t, reachflow(t, "run", "f", "--detach", "--input", "@in.json", "-i", "n=2").code)
	body, _ := s.got(trigger)
	assert.Equal(t, `{"input":{"n":2,"zip":"z"}}`, body)
}
