package api

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// Guard keeps web pages on other sites away from another door of the server, as
// they are kept from the API. The door also answers to the host of publicURL,
// which is the one that it hands out.
func Guard(publicURL string, door http.Handler) http.Handler {
	sameOrigin := http.NewCrossOriginProtection()
	public, err := url.Parse(publicURL)
	isPublic := func(host string) bool {
		return err == nil && strings.EqualFold(public.Hostname(), (&url.URL{Host: host}).Hostname())
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case foreignHost(r) && !isPublic(r.Host):
			writeProblem(w, http.StatusForbidden, fmt.Sprintf("this server does not answer to the name %.100q; use 127.0.0.1, or name it in --public-url", r.Host))
		case sameOrigin.Check(r) != nil:
			writeProblem(w, http.StatusForbidden, "a page on another site may not call the agents here")
		default:
			door.ServeHTTP(w, r)
		}
	})
}
