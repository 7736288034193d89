package embedded

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/reachflow/reachflow/internal/lowport"
)

const defaultPort, defaultUIPort = 7233, 8233

var loopback = netip.MustParseAddr("127.0.0.1")

// reserve binds an address of Config. Temporal and its UI take no listener, so
// the caller closes this one just before they bind the same address.
func reserve(address string, usualPort uint16) (net.Listener, error) {
	if address == "" {
		if l, err := bind(netip.AddrPortFrom(loopback, usualPort)); err == nil {
			return l, nil
		}
		return bind(netip.AddrPortFrom(loopback, 0))
	}
	at, err := parseLoopback(address)
	if err != nil {
		return nil, err
	}
	return bind(at)
}

func parseLoopback(address string) (netip.AddrPort, error) {
	host, portText, splitErr := net.SplitHostPort(address)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if splitErr != nil || portErr != nil {
		return netip.AddrPort{}, fmt.Errorf("%q is not a host and a port, such as 127.0.0.1:%d", address, defaultPort)
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = loopback.String()
	}
	ip, err := netip.ParseAddr(host)
	if err != nil || !ip.IsLoopback() {
		return netip.AddrPort{}, fmt.Errorf("%q is not on loopback, and this server lets anyone in; try 127.0.0.1:%d", address, port)
	}
	return netip.AddrPortFrom(ip, uint16(port)), nil
}

func bind(at netip.AddrPort) (net.Listener, error) {
	if at.Port() == 0 {
		ports, err := lowport.Free(1)
		if err != nil {
			return nil, err
		}
		at = netip.AddrPortFrom(at.Addr(), uint16(ports[0]))
	}
	l, err := net.Listen("tcp", at.String())
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return nil, fmt.Errorf("cannot listen on %s (%w); stop what uses the port, or choose another", at, op.Err)
	}
	return l, err
}

func addressOf(l net.Listener) netip.AddrPort {
	at := l.Addr().(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(at.Addr().Unmap(), at.Port())
}
