package a2a

// Credential is how a caller proves who it is. The zero value proves nothing.
// TLS may go with any one of the others.
type Credential struct {
	Bearer string
	APIKey *APIKey
	Basic  *Basic
	OAuth2 *OAuth2
	TLS    *TLS
}

// APIKey is a key that goes in the query parameter Query if that is set, or
// else in Header, which is X-API-Key if empty.
type APIKey struct{ Header, Query, Value string }

// Basic is a user and password for HTTP Basic authentication.
type Basic struct{ User, Password string }

// OAuth2 is a client that gets its tokens by the client credentials grant.
type OAuth2 struct {
	TokenURL, ClientID, ClientSecret string
	Scopes                           []string
}

// TLS is a client certificate with its key, the authority that signed the
// agent's certificate, or both, in PEM. CA is trusted beside the system's authorities.
type TLS struct{ Certificate, Key, CA string }
