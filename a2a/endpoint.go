package a2a

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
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
}

func (e Endpoint) spoken() bool {
	major, _, _ := strings.Cut(cmp.Or(e.Version, currentVersion), ".")
	return major == "1" && strings.EqualFold(cmp.Or(e.Binding, bindingJSONRPC), bindingJSONRPC)
}

func (e Endpoint) protocol() string {
	return fmt.Sprintf("A2A %s over %s", cmp.Or(e.Version, currentVersion), cmp.Or(e.Binding, bindingJSONRPC))
}

// chooseEndpoint takes the first of a card's interfaces that can be called.
func (c *Card) chooseEndpoint(offered []Endpoint, fetchedFrom string) error {
	i := slices.IndexFunc(offered, Endpoint.spoken)
	if i < 0 {
		var protocols []string
		for _, e := range offered {
			protocols = append(protocols, e.protocol())
		}
		return fmt.Errorf("it offers %s, and this version of Reachflow calls only %s", excerpt(strings.Join(protocols, " and ")), spokenProtocol)
	}
	e := offered[i]
	if e.Binding == "" || e.Version == "" {
		c.warnf("the card does not name both its protocol version and its binding; assuming %s", spokenProtocol)
	}
	address, err := reachableURL(e.URL, fetchedFrom)
	if err != nil {
		return err
	}
	if address != e.URL {
		c.warnf("the card's address %q cannot be called from here; using %s, after where the card came from", e.URL, address)
	}
	c.Endpoint = Endpoint{URL: address, Binding: bindingJSONRPC, Version: currentVersion, Tenant: e.Tenant}
	return nil
}

// reachableURL repairs an address that means something only on the agent's own machine.
func reachableURL(stated, fetchedFrom string) (string, error) {
	origin, err := parseHTTPURL(fetchedFrom)
	fetched := err == nil
	switch {
	case stated == "" && !fetched:
		return "", errors.New("it names no URL; add one to supportedInterfaces, or register the agent by its URL")
	case stated == "":
		base, _ := cutCardPath(origin.Path)
		return origin.ResolveReference(&url.URL{Path: base + "/"}).String(), nil
	case fetched && strings.HasPrefix(stated, "/"):
		if u, err := origin.Parse(stated); err == nil {
			return u.String(), nil
		}
	}
	u, err := parseHTTPURL(stated)
	if err != nil {
		return "", err
	}
	wildcard := net.ParseIP(u.Hostname()).IsUnspecified()
	if wildcard && !fetched {
		return "", fmt.Errorf("its address %s names no host; correct it, or register the agent by its URL", u.Redacted())
	}
	if wildcard || fetched && isLoopback(u) && !isLoopback(origin) {
		u.Scheme, u.Host = origin.Scheme, origin.Host
		return u.String(), nil
	}
	return stated, nil
}

func isLoopback(u *url.URL) bool {
	return strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback()
}

func parseHTTPURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, fmt.Errorf("%q is not an HTTP or HTTPS URL, such as http://127.0.0.1:9001", excerpt(address))
	}
	return u, nil
}
