package a2a

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
)

const giveAnAddress = `register the agent by its URL, or set "endpoint"`

// parseAddress reads an HTTP or HTTPS URL or, for gRPC, also a grpc or grpcs one, or HOST:PORT, which gives a URL with no scheme.
func parseAddress(address string, grpc bool) (*url.URL, error) {
	if u, err := url.Parse("//" + address); grpc && err == nil && u.Host == address && u.Hostname() != "" && u.Port() != "" {
		return u, nil
	}
	if u, err := url.Parse(address); grpc && err == nil && (u.Scheme == "grpc" || u.Scheme == "grpcs") && u.Hostname() != "" && u.User == nil {
		return u, nil
	}
	u, err := parseHTTPURL(address)
	if err == nil && u.User != nil {
		return nil, fmt.Errorf(`the address %s holds a credential; leave it out, and use "auth"`, u.Redacted())
	}
	return u, err
}

// reachableURL repairs an address that means something only on the agent's own machine, or nothing at all.
func reachableURL(stated, fetchedFrom string, grpc bool) (string, error) {
	origin, err := parseHTTPURL(fetchedFrom)
	fetched := err == nil
	placeholder := !strings.ContainsAny(stated, ":/")
	switch {
	case stated == "" && !fetched:
		return "", errors.New("it names no URL; " + giveAnAddress)
	case placeholder && fetched:
		base, _ := cutCardPath(origin.Path)
		if strings.HasSuffix(base, ".json") {
			base = base[:max(0, strings.LastIndex(base, "/"))]
		}
		return origin.ResolveReference(&url.URL{Path: base + "/"}).String(), nil
	case fetched && strings.HasPrefix(stated, "/"):
		if u, err := origin.Parse(stated); err == nil {
			return u.String(), nil
		}
	}
	u, err := parseAddress(stated, grpc)
	if err != nil {
		return "", fmt.Errorf(`%w; correct the card, or set "endpoint"`, err)
	}
	wildcard := net.ParseIP(u.Hostname()).IsUnspecified()
	switch {
	case wildcard && !fetched:
		return "", fmt.Errorf("its address %s names no host; %s", stated, giveAnAddress)
	case !wildcard && (!fetched || !isLoopback(u) || isLoopback(origin)):
		return stated, nil
	case grpc && u.Port() != "":
		// gRPC seldom shares a port with the card.
		u.Host = net.JoinHostPort(origin.Hostname(), u.Port())
	default:
		u.Scheme, u.Host = origin.Scheme, origin.Host
	}
	return strings.TrimPrefix(u.String(), "//"), nil
}

func isLoopback(u *url.URL) bool {
	return strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback()
}
