package hooks

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/runs"
)

// world holds one flow with one hook, and notes the triggers.
type world struct {
	hook     plan.Hook
	inactive bool
	started  []runs.Trigger
}

func (w *world) Flow(context.Context, string, string, int) (runs.Flow, error) {
	return runs.Flow{Version: 3, Current: !w.inactive, Plan: &plan.Flow{Hooks: []plan.Hook{w.hook}}}, nil
}

func (w *world) Start(_ context.Context, t runs.Trigger) (runs.Run, error) {
	w.started = append(w.started, t)
	return runs.Run{}, nil
}

func (w *world) Reveal(_ context.Context, _, name string) (string, error) {
	if name != "known" {
		return "", fault.NotFound.Errorf("no secret")
	}
	return "key", nil
}

func newWorld() *world { return &world{hook: plan.Hook{Name: "push", Secret: "known"}} }

func sum(key, body string) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(body))
	return mac.Sum(nil)
}

// post signs the body, unless the headers, given as names and values, hold another signature.
func (w *world) post(body string, headers ...string) error {
	header := http.Header{plan.DefaultSignatureHeader: {hex.EncodeToString(sum("key", body))}}
	for i := 0; i < len(headers); i += 2 {
		header.Set(headers[i], headers[i+1])
	}
	_, err := Service{w, w, w}.Receive(context.Background(), Delivery{Flow: "f", Hook: "push", Header: header, Body: []byte(body)})
	return err
}

func template(t *testing.T, v any) plan.Template {
	compiled, err := plan.NewTemplate(v)
	require.NoError(t, err)
	return compiled
}

func TestSignatures(t *testing.T) {
	w, right := newWorld(), sum("key", "{}")
	inHex := hex.EncodeToString(right)
	for _, wrong := range []string{"", "sha256=", inHex[:62], inHex + "00", hex.EncodeToString(sum("other", "{}")), hex.EncodeToString(sum("key", "{} "))} {
		require.ErrorIs(t, w.post("{}", plan.DefaultSignatureHeader, wrong), ErrSignature, wrong)
	}
	require.Empty(t, w.started)
	for _, form := range []string{inHex, strings.ToUpper(inHex), "sha256=" + inHex, base64.StdEncoding.EncodeToString(right)} {
		require.NoError(t, w.post("{}", plan.DefaultSignatureHeader, form), form)
	}
	w.hook.SignatureHeader = "x-signature"
	require.ErrorIs(t, w.post("{}"), ErrSignature)
	require.NoError(t, w.post("{}", "X-Signature", inHex))
	w.hook.Secret = "unset"
	require.ErrorIs(t, w.post("{}", "X-Signature", hex.EncodeToString(sum("", "{}"))), ErrSignature)
}

func TestTheBodyIsTheInputUnlessMapped(t *testing.T) {
	w := newWorld()
	require.NoError(t, w.post("\ufeff{\"id\": 9007199254740993, \"text\": \"${{ 1 }}\"}\r\n"))
	require.Equal(t, `{"id":9007199254740993,"text":"${{ 1 }}"}`, string(w.started[0].Input))

	w.hook.If = template(t, "${{ request.body.n > 1 }}")
	w.hook.Input = template(t, map[string]any{"event": `${{ request.headers["x-event"] }}`, "leak": `${{ "authorization" in request.headers }}`})
	require.NoError(t, w.post(`{"n": 1}`))
	require.Len(t, w.started, 1)
	require.NoError(t, w.post(`{"n": 2}`, "X-Event", "opened", "Authorization", "Bearer x"))
	require.JSONEq(t, `{"event": "opened", "leak": false}`, string(w.started[1].Input))
}

func TestRefusals(t *testing.T) {
	w := newWorld()
	require.ErrorContains(t, w.post("a=1"), "must be JSON")
	require.ErrorContains(t, w.post("\"\xff\""), "not UTF-8")
	w.hook.DedupeHeader = "X-Delivery"
	require.ErrorContains(t, w.post("{}"), "X-Delivery is missing")
	w.hook.If = template(t, "${{ request.body.n }}")
	require.ErrorContains(t, w.post(`{"n": 1}`), "true or false")
	w.inactive = true
	require.ErrorIs(t, w.post("{}"), fault.NotFound)
	require.Empty(t, w.started)
}
