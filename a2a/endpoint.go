package a2a

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
)

const (
	bindingJSONRPC = string(sdk.TransportProtocolJSONRPC)
	currentVersion = string(sdk.Version)
	spokenProtocol = "A2A " + currentVersion + " over " + bindingJSONRPC
)

// Endpoint is where and how an agent is called. Its JSON form may be stored.
type Endpoint struct {
	URL string `json:"url"`
	// Binding is "JSONRPC" if empty.
	Binding string `json:"binding"`
	// Version is the protocol's, and "1.0" if empty.
	Version string `json:"version"`
	// Tenant tells apart agents that share one URL.
	Tenant string `json:"tenant,omitempty"`
	// Streaming and Push are what the agent's card says that it can do.
	Streaming bool `json:"streaming,omitempty"`
	Push      bool `json:"push,omitempty"`
	// Credential is presented with every call.
	Credential Credential `json:"-"`
}

func (e Endpoint) spoken() bool {
	major, _, _ := strings.Cut(cmp.Or(e.Version, currentVersion), ".")
	return major == "1" && strings.EqualFold(cmp.Or(e.Binding, bindingJSONRPC), bindingJSONRPC)
}

func (e Endpoint) protocol() string {
	return fmt.Sprintf("A2A %s over %s", cmp.Or(e.Version, currentVersion), cmp.Or(e.Binding, bindingJSONRPC))
}

func parseHTTPURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, fmt.Errorf("%q is not an HTTP or HTTPS URL, such as http://127.0.0.1:9001", excerpt(address))
	}
	return u, nil
}
