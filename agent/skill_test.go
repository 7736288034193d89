package agent

import (
	"context"
	"encoding/json"
	"errors"
	"net/http/httptest"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/a2a"
	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/plan"
)

type size string

func (size) Enum() []string { return []string{"small", "large"} }

type order struct {
	Size  size  `json:"size" jsonschema:"How big."`
	Count int64 `json:"count,omitempty"`
}

func echo[T any](_ context.Context, v T) (T, error) { return v, nil }

func call(ctx context.Context, url string, m a2a.Message) (a2a.Task, error) {
	caller := a2a.NewClient(a2a.ClientOptions{})
	defer caller.Close()
	task, err := caller.Send(ctx, a2a.Endpoint{URL: url}, m)
	if err != nil {
		return task, err
	}
	return caller.Follow(ctx, a2a.Endpoint{URL: url}, task, nil)
}

func handle(t *testing.T, skills ...Skill) (url string) {
	handler, err := Agent{Name: "shop", Skills: skills}.Handler()
	require.NoError(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestDerivesTheContract(t *testing.T) {
	s := Func(Contract{ID: "order", Timeout: 90 * time.Second, ReadOnly: true, RateLimit: 5, Concurrency: 2, Cost: 0.5}, echo[order])
	require.NoError(t, s.err)
	assert.JSONEq(t, `{"type":"object","required":["size"],"properties":{
		"size":{"type":"string","enum":["small","large"],"description":"How big."},"count":{"type":"integer"}}}`, string(s.contract.Input.JSON()))
	c := s.contract
	assert.Equal(t, []any{"v1", plan.Duration(90 * time.Second), true, 5.0, 2, 0.5}, []any{c.Version, c.Timeout, *c.ReadOnly, c.RateLimit, c.Concurrency, c.Cost})
}

func TestWhatGoWritesFitsTheSchema(t *testing.T) {
	type mixed struct {
		Bytes  []byte
		Raw    json.RawMessage
		Number json.Number
		At     time.Time
		Addr   netip.Addr
		Size   *size
		Counts map[string]int
		Loose  map[string]any
		Orders []order
	}
	s := Func(Contract{ID: "mix"}, echo[mixed])
	require.NoError(t, s.err)
	for _, v := range []mixed{{}, {
		[]byte("x"), json.RawMessage(`{"a":1}`), "1.5", time.Now(), netip.IPv6Loopback(), new(size("small")),
		map[string]int{"a": 1}, map[string]any{"a": "b"}, []order{{Size: "large"}},
	}} {
		data, err := json.Marshal(v)
		require.NoError(t, err)
		value, err := plan.Decode(data)
		require.NoError(t, err)
		assert.Empty(t, s.contract.Output.Validate(value), string(data))
	}
}

func TestRefusesWhatCannotBeServed(t *testing.T) {
	type tree struct{ Children []tree }
	fine := Func(Contract{ID: "a"}, echo[order])
	for words, skills := range map[string][]Skill{
		"at least one skill":    nil,
		"make each with Func":   {{}},
		"needs an ID":           {Func(Contract{}, echo[order])},
		"has no function":       {Func[order, order](Contract{ID: "a"}, nil)},
		"int is not a struct":   {Func(Contract{ID: "a"}, echo[int])},
		"cycle":                 {Func(Contract{ID: "a"}, echo[tree])},
		"concurrency":           {Func(Contract{ID: "a", Concurrency: -1}, echo[order])},
		"version v1 of a twice": {fine, fine},
	} {
		_, err := Agent{Name: "shop", Skills: skills}.Handler()
		assert.ErrorContains(t, err, words)
	}
}

func TestCallsReachTheirVersion(t *testing.T) {
	url := handle(t, Func(Contract{ID: "order"}, echo[order]), Func(Contract{ID: "order", Version: "v2"}, func(ctx context.Context, text string) (string, error) {
		return text + " " + client.CallToken(ctx) + " " + Message(ctx).OperationID, nil
	}))
	task, err := call(t.Context(), url, a2a.Message{Data: json.RawMessage(`{"size":"small","count":9007199254740993,"other":1}`)})
	require.NoError(t, err)
	assert.Equal(t, `{"size":"small","count":9007199254740993}`, string(task.Data))
	task, err = call(t.Context(), url, a2a.Message{Version: "v2", Text: "hi", CallToken: "token", OperationID: "op"})
	require.NoError(t, err)
	assert.Equal(t, "hi token op", task.Text)

	for words, m := range map[string]a2a.Message{
		"only v1, v2": {Version: "v3", Text: "hi"},
		`"small"`:     {Data: json.RawMessage(`{"size":"Small"}`)},
		"size":        {Text: "no data"},
	} {
		_, err := call(t.Context(), url, m)
		assert.ErrorContains(t, err, "the agent rejected the task")
		assert.ErrorContains(t, err, words)
	}
}

func TestOnlyRejectBlamesTheCaller(t *testing.T) {
	for code, failure := range map[string]error{
		"rejected": errors.Join(Reject("no such order")),
		"failed":   &a2a.Error{Type: "invalid_input", Message: "no such order, says another skill"},
	} {
		url := handle(t, Func(Contract{ID: "a"}, func(context.Context, string) (string, error) { return "", failure }))
		_, err := call(t.Context(), url, a2a.Message{Text: "x"})
		var got *a2a.Error
		require.ErrorAs(t, err, &got)
		assert.Equal(t, code, got.Code)
		assert.Contains(t, got.Message, "no such order")
	}
}
