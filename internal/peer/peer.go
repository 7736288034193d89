// Package peer turns an agent's stored address, which names secrets, into an
// endpoint with the credential to call it.
package peer

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/reachflow/reachflow/a2a"
	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/secrets"
)

// Address is where and how an instance is called. Its JSON is what the registry stores.
type Address struct {
	a2a.Endpoint
	Auth Auth `json:"auth,omitzero"`
}

// Resolver reads secrets at each use, so a new value holds from the next call.
type Resolver struct{ secrets *secrets.Secrets }

// New makes a Resolver.
func New(s *secrets.Secrets) *Resolver { return &Resolver{secrets: s} }

// Endpoint reads a stored Address, and fills in its credential. It fails as Credential does.
func (r *Resolver) Endpoint(ctx context.Context, namespace string, stored json.RawMessage) (a2a.Endpoint, error) {
	var address Address
	err := json.Unmarshal(stored, &address)
	if err != nil {
		return a2a.Endpoint{}, fmt.Errorf("reading an agent's stored address: %w; register the agent again", err)
	}
	address.Credential, err = r.Credential(ctx, namespace, address.Auth)
	return address.Endpoint, err
}

// Credential reveals the secrets that auth names. One that is missing, unreadable
// or unfit for its use is a *plan.Error denied. A store that is down is a fault.Unavailable.
func (r *Resolver) Credential(ctx context.Context, namespace string, auth Auth) (a2a.Credential, error) {
	read := reading{reveal: func(name string) (string, error) { return r.secrets.Reveal(ctx, namespace, name) }}
	var c a2a.Credential
	if b := auth.Bearer; b != nil {
		c.Bearer = read.token(b.Secret)
	}
	if k := auth.APIKey; k != nil {
		c.APIKey = &a2a.APIKey{Header: k.Header, Query: k.Query, Value: read.token(k.Secret)}
	}
	if b := auth.Basic; b != nil {
		c.Basic = &a2a.Basic{User: b.User, Password: read.password(b.Secret)}
	}
	if o := auth.OAuth2; o != nil {
		c.OAuth2 = &a2a.OAuth2{TokenURL: o.TokenURL, ClientID: o.ClientID, ClientSecret: read.password(o.Secret), Scopes: o.Scopes}
	}
	if auth.MTLS != nil {
		c.TLS = read.certificates(*auth.MTLS)
	}
	if read.err != nil {
		return a2a.Credential{}, read.err
	}
	return c, nil
}

// reading reveals secrets until one fails, and keeps that first error.
type reading struct {
	reveal func(name string) (string, error)
	err    error
}

func (r *reading) deny(format string, args ...any) {
	if r.err == nil {
		r.err = plan.Errorf(plan.Denied, "reading the agent's credential: "+format, args...)
	}
}

func (r *reading) text(name string) string {
	if r.err != nil || name == "" {
		return ""
	}
	value, err := r.reveal(name)
	switch {
	case errors.Is(err, fault.NotFound):
		r.deny(`%v; add it with "reachflow secrets set %s"`, err, name)
	case errors.Is(err, fault.Conflict):
		r.deny("%v", err)
	default:
		r.err = err
	}
	return strings.TrimPrefix(value, "\uFEFF")
}

// password may hold blanks, but the line break at its end is an editor's.
func (r *reading) password(name string) string { return strings.TrimRight(r.text(name), "\r\n") }

// token is a secret that goes into a header as it is.
func (r *reading) token(name string) string {
	value := strings.TrimSpace(r.text(name))
	if strings.ContainsFunc(value, unicode.IsControl) {
		r.deny("secret %q holds a line break or a control character, which a token cannot; set it again", name)
	}
	return value
}

func (r *reading) certificates(names MTLS) *a2a.TLS {
	t := &a2a.TLS{Certificate: r.text(names.CertificateSecret), Key: r.text(names.KeySecret), CA: r.text(names.CASecret)}
	if t.Certificate != "" {
		if _, err := tls.X509KeyPair([]byte(t.Certificate), []byte(t.Key)); err != nil {
			r.deny("secrets %q and %q are not a certificate and its key in PEM: %v", names.CertificateSecret, names.KeySecret, err)
		}
	}
	if t.CA != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(t.CA)) {
		r.deny("secret %q holds no certificate in PEM", names.CASecret)
	}
	return t
}
