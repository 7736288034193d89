package store_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/memory"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/runs"
	"github.com/reachflow/reachflow/internal/store"
)

const nothingFound = `{"found":false,"value":null,"version":0}`

// rememberer calls the memory skills, on a clock of its own.
type rememberer struct {
	*memory.Memory
	t    *testing.T
	now  *time.Time
	call protocol.Call
}

func newRememberer(t *testing.T, s *store.Store) rememberer {
	now := noon
	m := memory.New(memory.Config{Store: s, Now: func() time.Time { return now }})
	return rememberer{m, t, &now, protocol.Call{Run: protocol.RunRef{Origin: origin}}}
}

// do gives a skill's output, or the type of its error.
func (r rememberer) do(skill, fields string) string {
	for _, b := range r.Builtins() {
		if b.Contract.Skill == "memory."+skill {
			output, err := b.Call(r.t.Context(), r.call, json.RawMessage("{"+fields+"}"))
			if failure, ok := errors.AsType[*plan.Error](err); ok {
				return string(failure.Type)
			}
			encoded := must(plan.Encode(must(output, err)))
			require.Empty(r.t, b.Contract.Output.Validate(must(plan.Decode(encoded))))
			return string(encoded)
		}
	}
	return "no such skill"
}

func TestMemoryKeepsVersionsAndExpires(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		const at = `"scope": "notes", "key": "a\u0000é"`
		r := newRememberer(t, s)
		for _, c := range []struct{ skill, fields, want string }{
			{"get", ``, nothingFound},
			{"delete", ``, nothingFound},
			{"put", `, "value": 1, "if_version": 1`, "conflict"},
			{"put", `, "value": null, "if_version": 0`, `{"version":1}`},
			{"get", ``, `{"found":true,"value":null,"version":1}`},
			{"put", `, "value": 1, "if_version": 0`, "conflict"},
			{"put", `, "value": 9007199254740993, "if_version": 1.0`, `{"version":2}`},
			{"put", `, "value": 1, "ttl": "soon"`, "invalid_input"},
			{"put", `, "value": 1, "ttl": "0s"`, "invalid_input"},
			{"put", `, "value": "` + strings.Repeat("x", memory.MaxValueBytes) + `"`, "too_large"},
			{"delete", ``, `{"found":true,"value":9007199254740993,"version":2}`},
			{"put", `, "value": 1, "if_version": 0, "ttl": "1d"`, `{"version":3}`},
		} {
			require.Equal(t, c.want, r.do(c.skill, at+c.fields), "%s %.80s", c.skill, c.fields)
		}
		*r.now = noon.Add(24*time.Hour - time.Second)
		require.NoError(t, r.Sweep(t.Context()))
		require.Contains(t, r.do("get", at), `"found":true`)
		*r.now = noon.Add(24 * time.Hour)
		require.Equal(t, nothingFound, r.do("get", at))
		require.NoError(t, r.Sweep(t.Context()))
		*r.now = noon
		require.Equal(t, nothingFound, r.do("get", at), "the sweep has removed it")
		require.Equal(t, `{"version":4}`, r.do("put", at+`, "value": 1, "if_version": 0`))
	})
}

func TestMemoryScopesKeepApart(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		outside := newRememberer(t, s)
		get := func(r rememberer, scope string) string { return r.do("get", `"key": "k", "scope": "`+scope+`"`) }
		for _, scope := range []string{"run", "conversation", "Run", " "} {
			require.Equal(t, "invalid_input", get(outside, scope), scope)
		}
		step, agent, other, stranger := outside, outside, outside, outside
		step.call.Run.ID, step.call.Conversation = "r", "chat"
		_, _, err := s.InsertRun(t.Context(), runs.Run{RunRef: step.call.Run, Flow: "f", Conversation: "chat"})
		require.NoError(t, err)
		agent.call.Run.ID, agent.call.Serves, agent.call.Conversation = "gateway", "r", "its own"
		other.call.Run.ID, other.call.Conversation = "other", "other"
		stranger.call = step.call
		stranger.call.Run.Namespace = "other"
		for _, scope := range []string{"run", "conversation", "notes"} {
			step.call.Key = scope
			require.Equal(t, `{"version":1}`, step.do("put", `"key": "k", "value": 7, "scope": "`+scope+`"`))
			require.Contains(t, get(agent, scope), `"value":7`)
			require.Equal(t, scope == "notes", get(other, scope) != nothingFound)
			require.Equal(t, nothingFound, get(stranger, scope))
		}
		require.Equal(t, nothingFound, get(other, "run:r"))

		require.NoError(t, step.Sweep(t.Context()))
		require.Contains(t, get(step, "run"), `"value":7`)
		cancelRun(t, s, "r")
		require.NoError(t, step.Sweep(t.Context()))
		require.Equal(t, nothingFound, get(step, "run"))
		require.Contains(t, get(step, "conversation"), `"value":7`)
	})
}

func TestARepeatedWriteGivesItsFirstAnswer(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		const at, create = `"scope": "run", "key": "k"`, `, "value": 1, "if_version": 0`
		r := newRememberer(t, s)
		r.call.Run.ID = "r"
		for range 2 {
			r.call.Key, r.call.Attempt = "create", 1
			require.Equal(t, `{"version":1}`, r.do("put", at+create))
			r.call.Attempt = 2
			require.Equal(t, "conflict", r.do("put", at+create))
			r.call.Key = "delete"
			require.Equal(t, `{"found":true,"value":1,"version":1}`, r.do("delete", at))
		}
	})
}

func TestOnlyOneRivalCreatesAKey(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		r, answers := newRememberer(t, s), make([]string, 12)
		var all sync.WaitGroup
		for i := range answers {
			all.Go(func() { answers[i] = r.do("put", `"scope": "locks", "key": "k", "value": 1, "if_version": 0`) })
		}
		all.Wait()
		require.Equal(t, len(answers)-1, strings.Count(fmt.Sprint(answers), "conflict"))
	})
}

func TestMemoryIsSearchedByKeysAndValues(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		r := newRememberer(t, s)
		for _, fields := range []string{
			`"key": "refund", "value": "within a month"`, `"key": "ada", "value": {"notes": ["asked for a\nrefund"]}`,
			`"key": "shipping", "value": 5`, `"key": "old refund", "value": 1, "ttl": "1s"`,
		} {
			require.Equal(t, `{"version":1}`, r.do("put", `"scope": "notes", `+fields))
		}
		*r.now = noon.Add(time.Minute)
		keys := func(query string, limit int) []string {
			var found struct{ Items []memory.Entry }
			require.NoError(t, json.Unmarshal([]byte(r.do("search", fmt.Sprintf(`"scope": "notes", "query": %q, "limit": %d`, query, limit))), &found))
			return each(found.Items, func(e memory.Entry) string { return e.Key })
		}
		require.Equal(t, []string{"refund", "ada"}, keys("refund", 10))
		require.Equal(t, []string{"refund"}, keys("refund", 1))
		require.Empty(t, keys("zebra", 10))
		require.Equal(t, "invalid_input", r.do("search", `"scope": "notes", "query": " ", "limit": 1`))
	})
}
