package peer

import (
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/secrets"
)

// Auth is how to authenticate to an agent, as an agent file says it. It holds
// the names of secrets and never their values, so it may be stored and shown.
type Auth struct {
	Bearer *Bearer `json:"bearer,omitempty"`
	APIKey *APIKey `json:"api_key,omitempty"`
	Basic  *Basic  `json:"basic,omitempty"`
	OAuth2 *OAuth2 `json:"oauth2,omitempty"`
	MTLS   *MTLS   `json:"mtls,omitempty"`
}

// Bearer is a fixed token.
type Bearer struct {
	Secret string `json:"secret"`
}

// APIKey is a key in one header or one query parameter.
type APIKey struct {
	Secret string `json:"secret"`
	Header string `json:"header,omitempty"`
	Query  string `json:"query,omitempty"`
}

// Basic is a user, and the secret that holds its password.
type Basic struct {
	User   string `json:"user"`
	Secret string `json:"secret"`
}

// OAuth2 is the client credentials grant.
type OAuth2 struct {
	TokenURL string   `json:"token_url"`
	ClientID string   `json:"client_id"`
	Secret   string   `json:"secret"`
	Scopes   []string `json:"scopes,omitempty"`
}

// MTLS is a client certificate with its key, the authority that signed the agent's certificate, or both. Each is PEM.
type MTLS struct {
	CertificateSecret string `json:"certificate_secret,omitempty"`
	KeySecret         string `json:"key_secret,omitempty"`
	CASecret          string `json:"ca_secret,omitempty"`
}

// Check returns a fault.Invalid that names every mistake. The secrets need not exist yet.
func (a Auth) Check() error {
	var m mistakes
	var authorizers []string
	if b := a.Bearer; b != nil {
		authorizers = append(authorizers, "bearer")
		m.secret("bearer.secret", b.Secret)
	}
	if k := a.APIKey; k != nil {
		if strings.EqualFold(k.Header, "Authorization") {
			authorizers = append(authorizers, "api_key")
		}
		m.secret("api_key.secret", k.Secret)
		m.unless((k.Header == "") != (k.Query == ""), "auth.api_key needs one of header and query, such as header: X-API-Key")
		m.unless(k.Header == "" || httpguts.ValidHeaderFieldName(k.Header), "auth.api_key.header is not a header's name, such as X-API-Key")
	}
	if b := a.Basic; b != nil {
		authorizers = append(authorizers, "basic")
		m.secret("basic.secret", b.Secret)
		m.unless(b.User != "" && !strings.Contains(b.User, ":"), "auth.basic.user needs a name with no colon")
	}
	if o := a.OAuth2; o != nil {
		authorizers = append(authorizers, "oauth2")
		m.secret("oauth2.secret", o.Secret)
		m.unless(o.ClientID != "", "auth.oauth2.client_id is missing")
		u, err := url.Parse(o.TokenURL)
		m.unless(err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil,
			"auth.oauth2.token_url needs an HTTP or HTTPS URL with no password in it")
	}
	if t := a.MTLS; t != nil {
		if t.CertificateSecret != "" || t.KeySecret != "" || t.CASecret == "" {
			m.secret("mtls.certificate_secret", t.CertificateSecret)
			m.secret("mtls.key_secret", t.KeySecret)
		}
		if t.CASecret != "" {
			m.secret("mtls.ca_secret", t.CASecret)
		}
	}
	m.unless(len(authorizers) < 2, "auth has "+strings.Join(authorizers, " and ")+", which each set the Authorization header; keep one")
	if len(m) > 0 {
		return fault.Invalid.Errorf("%s", strings.Join(m, "; "))
	}
	return nil
}

type mistakes []string

func (m *mistakes) unless(right bool, mistake string) {
	if !right {
		*m = append(*m, mistake)
	}
}

func (m *mistakes) secret(key, name string) {
	m.unless(secrets.CheckName(name) == nil, "auth."+key+` needs the name of a secret, as given to "reachflow secrets set NAME"`)
}
