// Package lowport finds loopback ports for servers that must be told a number
// and cannot be handed a listener.
package lowport

import (
	"fmt"
	"math/rand/v2"
	"net"
)

// The range lies below every system's ephemeral ports, so that no outgoing
// connection takes a port before its server does.
const first, end = 11000, 32768

// Free returns n different ports that were free a moment ago.
func Free(n int) ([]int, error) {
	var ports []int
	for refused := 0; len(ports) < n; {
		port := first + rand.IntN(end-first)
		l, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
		if err != nil {
			if refused++; refused == 100 {
				return nil, fmt.Errorf("finding a free port on 127.0.0.1: %w", err)
			}
			continue
		}
		defer l.Close()
		ports = append(ports, port)
	}
	return ports, nil
}
