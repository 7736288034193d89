// Package outbound sends notifications to the URLs that callers name, and keeps
// them from the server's own machine and link.
package outbound

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"
	"time"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
)

const (
	// timeout bounds one notification.
	timeout = 10 * time.Second
	// ClaimTime is how long a notification waits for a replica that died with it.
	ClaimTime = 3 * timeout
)

// Redelivery spreads the tries of one notification over about five hours.
var Redelivery = plan.Retry{Attempts: 40, MaxBackoff: plan.Duration(10 * time.Minute)}

// cloudServices holds the addresses at which clouds serve a machine's own credentials, outside the link-local ranges.
var cloudServices = []netip.Prefix{
	netip.MustParsePrefix("fd00:ec2::/32"), netip.MustParsePrefix("fd20:ce::254/128"),
	netip.MustParsePrefix("100.100.100.200/32"), netip.MustParsePrefix("168.63.129.16/32"),
}

// Guard says where notifications may go. Their URLs are the only addresses that a mere caller can make a server dial.
type Guard struct{ Loopback bool }

func (g Guard) checkAddress(ip netip.Addr) error {
	ip = ip.Unmap().WithZone("")
	allowed := ip.IsGlobalUnicast() || ip.IsLoopback() && g.Loopback
	for _, prefix := range cloudServices {
		allowed = allowed && !prefix.Contains(ip)
	}
	if !allowed {
		return fault.Invalid.Errorf("notifications are not sent to %s, which belongs to the server's own machine or link; use an address on the network", ip)
	}
	return nil
}

// CheckURL refuses at once what it can. A name is checked each time it is dialed.
func (g Guard) CheckURL(address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return fault.Invalid.Errorf("the URL for notifications must be like https://HOST/PATH")
	}
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil {
		return g.checkAddress(ip)
	}
	return nil
}

// Client uses no proxy, so that the address checked is the one reached.
func (g Guard) Client() *http.Client {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err != nil {
			return fmt.Errorf("reading the address %q: %w", address, err)
		}
		return g.checkAddress(to.Addr())
	}}
	return &http.Client{
		Timeout:   timeout,
		Transport: &http.Transport{DialContext: dialer.DialContext, IdleConnTimeout: time.Minute, MaxIdleConns: 100},
	}
}
