package app

import (
	"errors"
	"net/url"
	"strings"
)

func checkPublicURL(address string) error {
	if address == "" {
		return nil
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || strings.ContainsAny(address, "?#") {
		return errors.New("--public-url needs an HTTP or HTTPS URL with no password or query, such as https://flows.example.com")
	}
	return nil
}
