package a2a

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
)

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
