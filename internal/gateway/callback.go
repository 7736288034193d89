package gateway

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"
	"time"

	"github.com/reachflow/reachflow/internal/fault"
)

// deliveryTimeout bounds one notification.
const deliveryTimeout = 10 * time.Second

// cloudServices holds the addresses at which clouds serve a machine's own credentials, outside the link-local ranges.
var cloudServices = []netip.Prefix{
	netip.MustParsePrefix("fd00:ec2::/32"), netip.MustParsePrefix("fd20:ce::254/128"),
	netip.MustParsePrefix("100.100.100.200/32"), netip.MustParsePrefix("168.63.129.16/32"),
}

// callbacks says where notifications may go. Their URLs are the only addresses that a mere caller can make a server dial.
type callbacks struct{ loopback bool }

func (c callbacks) checkAddress(ip netip.Addr) error {
	ip = ip.Unmap().WithZone("")
	allowed := ip.IsGlobalUnicast() || ip.IsLoopback() && c.loopback
	for _, prefix := range cloudServices {
		allowed = allowed && !prefix.Contains(ip)
	}
	if !allowed {
		return fault.Invalid.Errorf("notifications are not sent to %s, which belongs to the server's own machine or link; use an address on the network", ip)
	}
	return nil
}

// checkURL refuses at once what it can. A name is checked each time it is dialed.
func (c callbacks) checkURL(address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return fault.Invalid.Errorf("a push config's url must be like https://HOST/PATH")
	}
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil {
		return c.checkAddress(ip)
	}
	return nil
}

// client uses no proxy, so that the address checked is the one reached.
func (c callbacks) client() *http.Client {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err != nil {
			return fmt.Errorf("reading the address %q: %w", address, err)
		}
		return c.checkAddress(to.Addr())
	}}
	return &http.Client{
		Timeout:   deliveryTimeout,
		Transport: &http.Transport{DialContext: dialer.DialContext, IdleConnTimeout: time.Minute, MaxIdleConns: 100},
	}
}
