package peer_test

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/a2a"
	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/peer"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/secrets"
)

// vault stores the secrets of namespace "team". Reading the one named "down" is an outage.
type vault struct {
	secrets.Store
	sealed map[string][]byte
}

func (v vault) Secret(_ context.Context, _, name string) (secrets.Secret, error) {
	if name == "down" {
		return secrets.Secret{}, fault.Unavailable.Errorf("the database is down")
	}
	if v.sealed[name] == nil {
		return secrets.Secret{}, fault.NotFound.Errorf("no secret %q", name)
	}
	return secrets.Secret{Sealed: v.sealed[name]}, nil
}

func resolve(t *testing.T, values map[string]string, auth string) (a2a.Endpoint, error) {
	v := vault{sealed: map[string][]byte{"foreign": []byte("sealed by another key")}}
	s, err := secrets.New(v, secrets.NewKey())
	require.NoError(t, err)
	for name, value := range values {
		v.sealed[name], err = s.Seal("team", name, value)
		require.NoError(t, err)
	}
	return peer.New(s).Endpoint(t.Context(), "team", []byte(`{"url": "http://127.0.0.1:1", "auth": `+auth+`}`))
}

func TestEachSchemeGetsItsSecret(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	values := map[string]string{
		"s":    "sesame ",
		"cert": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})),
		"key":  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}
	saved := map[string]string{"s": "\uFEFFsesame \r\n", "cert": "\uFEFF" + values["cert"], "key": "\uFEFF" + values["key"]}
	for auth, want := range map[string]a2a.Credential{
		`{}`:                          {},
		`{"bearer": {"secret": "s"}}`: {Bearer: "sesame"},
		`{"api_key": {"secret": "s", "query": "k"}, "basic": {"user": "u", "secret": "s"}}`: {
			APIKey: &a2a.APIKey{Query: "k", Value: "sesame"}, Basic: &a2a.Basic{User: "u", Password: "sesame "},
		},
		`{"oauth2": {"token_url": "http://127.0.0.1:1/t", "client_id": "c", "secret": "s", "scopes": ["a"]}}`: {
			OAuth2: &a2a.OAuth2{TokenURL: "http://127.0.0.1:1/t", ClientID: "c", ClientSecret: "sesame ", Scopes: []string{"a"}},
		},
		`{"mtls": {"certificate_secret": "cert", "key_secret": "key"}}`: {TLS: &a2a.TLS{Certificate: values["cert"], Key: values["key"]}},
		`{"mtls": {"ca_secret": "cert"}}`:                               {TLS: &a2a.TLS{CA: values["cert"]}},
	} {
		require.NoError(t, check(t, auth))
		endpoint, err := resolve(t, values, auth)
		require.NoError(t, err)
		assert.Equal(t, a2a.Endpoint{URL: "http://127.0.0.1:1", Credential: want}, endpoint)
		fromFiles, err := resolve(t, saved, auth)
		require.NoError(t, err)
		assert.Equal(t, endpoint, fromFiles, "a BOM and a last line break change nothing")
		stored, err := json.Marshal(peer.Address{Endpoint: endpoint})
		require.NoError(t, err)
		assert.NotRegexp(t, "sesame|BEGIN|auth", string(stored))
	}
}

func TestAnUnusableSecretIsDeniedAndAnOutageIsNot(t *testing.T) {
	values := map[string]string{"s": "open\nsesame"}
	for auth, want := range map[string]string{
		`{"bearer": {"secret": "absent"}}`:                         "reachflow secrets set absent",
		`{"bearer": {"secret": "foreign"}}`:                        "another master key",
		`{"bearer": {"secret": "s"}}`:                              "line break",
		`{"mtls": {"ca_secret": "s"}}`:                             "no certificate",
		`{"mtls": {"certificate_secret": "s", "key_secret": "s"}}`: "not a certificate and its key",
	} {
		_, err := resolve(t, values, auth)
		var failure *plan.Error
		require.ErrorAs(t, err, &failure)
		assert.Equal(t, plan.Denied, failure.Type)
		assert.Contains(t, failure.Message, want)
		assert.NotContains(t, failure.Message, "sesame")
	}
	_, err := resolve(t, nil, `{"bearer": {"secret": "down"}}`)
	assert.ErrorIs(t, err, fault.Unavailable)
}

func check(t *testing.T, text string) error {
	var auth peer.Auth
	require.NoError(t, json.Unmarshal([]byte(text), &auth))
	return auth.Check()
}

func TestCheckNamesTheMistake(t *testing.T) {
	for auth, want := range map[string]string{
		`{"bearer": {}}`:                                "auth.bearer.secret",
		`{"api_key": {"secret": "s"}}`:                  "one of header and query",
		`{"api_key": {"secret": "s", "header": "a b"}}`: "auth.api_key.header",
		`{"basic": {"secret": "s", "user": "a:b"}}`:     "auth.basic.user",
		`{"oauth2": {"token_url": "ftp://a"}}`:          "auth.oauth2.token_url",
		`{"mtls": {"certificate_secret": "c"}}`:         "auth.mtls.key_secret",
		`{"bearer": {"secret": "s"}, "basic": {}}`:      "bearer and basic",
	} {
		assert.ErrorContains(t, check(t, auth), want)
	}
}
