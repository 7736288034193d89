package a2a

import (
	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// proof is a Credential made ready for one request.
type proof struct {
	transport http.RoundTripper
	tls       *TLS
	header    http.Header
	query     url.Values
	secrets   secrets
	// expire forgets a cached token that the agent has refused, and reports whether there was one.
	expire func() bool
}

// prove fails with an *Error, which holds no secret.
func (c *Client) prove(ctx context.Context, credential Credential) (*proof, error) {
	transport, err := c.transportWith(credential.TLS)
	if err != nil {
		return nil, errorf(denied, "", "cannot use the TLS credential: %v", err)
	}
	p := &proof{transport: transport, tls: credential.TLS, header: http.Header{}, query: url.Values{}, expire: func() bool { return false }}
	if credential.OAuth2 != nil {
		if credential.Bearer, p.expire, err = c.token(ctx, credential); err != nil {
			return nil, err
		}
	}
	p.secrets = c.secretsOf(credential)
	if credential.Bearer != "" {
		p.header.Set("Authorization", "Bearer "+strings.TrimSpace(credential.Bearer))
	}
	if b := credential.Basic; b != nil {
		p.header.Set("Authorization", "Basic "+b.encoded())
	}
	if k := credential.APIKey; k != nil && k.Query != "" {
		p.query.Set(k.Query, strings.TrimSpace(k.Value))
	} else if k != nil {
		p.header.Set(cmp.Or(k.Header, "X-API-Key"), strings.TrimSpace(k.Value))
	}
	for name, values := range p.header {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(values[0]) {
			return nil, errorf(denied, "", "the credential cannot go in the header %q; look for a line break in the secret, or a space in the name", name)
		}
	}
	return p, nil
}

func (b Basic) encoded() string {
	return base64.StdEncoding.EncodeToString([]byte(b.User + ":" + b.Password))
}

func (p *proof) addTo(req *http.Request) {
	maps.Copy(req.Header, p.header)
	if len(p.query) > 0 {
		query := req.URL.Query()
		maps.Copy(query, p.query)
		req.URL.RawQuery = query.Encode()
	}
}
