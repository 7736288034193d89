package a2a

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	grpcv1 "github.com/a2aproject/a2a-go/v2/a2agrpc/v1"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
)

func TestPresentsCredentialsAndHidesThem(t *testing.T) {
	for want, credential := range map[string]Credential{
		"Bearer sesame":      {Bearer: "sesame\r\n"},
		"Basic dTpzZXNhbWU=": {Basic: &Basic{User: "u", Password: "sesame"}},
		"sesame":             {APIKey: &APIKey{Header: "X-Key", Value: "sesame"}},
		"key=sesame%26":      {APIKey: &APIKey{Query: "key", Value: "sesame&"}},
	} {
		client, at := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			got := r.Header.Get("Authorization") + r.Header.Get("X-Key") + r.URL.RawQuery
			assert.Equal(t, want, got)
			answering(401, "wrong: "+got)(w, r)
		}))
		at.Credential = credential
		assert.Regexp(t, `wrong: .*\[secret\]$`, failure(t, client.Ping(t.Context(), at), denied).Message)
	}
}

func TestRefusesACredentialThatCannotBeSent(t *testing.T) {
	client, at := serve(t, noSuchTask)
	for _, at.Credential = range []Credential{{Bearer: "ses\name"}, {TLS: &TLS{CA: "sesame"}}, {TLS: &TLS{Key: "sesame"}}, {OAuth2: &OAuth2{}}} {
		assert.NotContains(t, failure(t, client.Ping(t.Context(), at), denied).Message, "ses")
	}
}

func TestCachesAnOAuth2TokenUntilItIsRefused(t *testing.T) {
	var issued, oldest atomic.Int32
	_, authority := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if _, secret, _ := r.BasicAuth(); secret != "sesame" || r.FormValue("scope") != "a b" {
			answering(401, `{"error":"invalid_client","error_description":"not barley"}`)(w, r)
			return
		}
		answering(200, fmt.Sprintf(`{"access_token":"%d","expires_in":3600}`, issued.Add(1)))(w, r)
	}))
	client, at := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer ", oldest.Load()) {
			answering(401, "")(w, r)
			return
		}
		answering(200, plainMessage)(w, r)
	}))
	at.Credential.OAuth2 = &OAuth2{TokenURL: authority.URL, ClientID: "id", ClientSecret: "sesame", Scopes: []string{"a", "b"}}
	for _, token := range []int32{1, 1, 2, 2} {
		oldest.Store(token)
		_, err := client.Send(t.Context(), at, Message{})
		require.NoError(t, err)
		assert.Equal(t, token, issued.Load())
	}
	at.Credential.OAuth2.ClientSecret = "barley"
	assert.Contains(t, failure(t, client.Ping(t.Context(), at), denied).Message, "invalid_client not [secret]")
}

func TestPresentsAClientCertificate(t *testing.T) {
	server := httptest.NewUnstartedServer(noSuchTask)
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	pair := &TLS{CA: "\uFEFF" + certificate, Certificate: certificate, Key: string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))}
	overGRPC := listenGRPC(t, grpcv1.NewHandler(a2asrv.NewHandler(sdkAgent{})).RegisterWith,
		grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: server.TLS.Certificates, ClientAuth: tls.RequireAnyClientCert})))

	client := NewClient(ClientOptions{})
	defer client.Close()
	for _, at := range []Endpoint{{URL: server.URL}, {URL: overGRPC, Binding: bindingGRPC}} {
		at.Credential.TLS = pair
		require.NoError(t, client.Ping(t.Context(), at))
		at.Credential.TLS = &TLS{CA: certificate}
		require.Error(t, client.Ping(t.Context(), at))
	}
}
