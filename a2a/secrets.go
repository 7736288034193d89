package a2a

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"
)

const (
	redacted = "[secret]"
	// shortestSecret is there since hiding every occurrence of a letter or two would only garble a message.
	shortestSecret = 4
)

// secrets are the spellings in which an agent may echo a credential, the
// longest first. Errors, progress and questions are stored and shown, so they hold none.
type secrets []string

// secretsOf includes the OAuth2 token that is in use, and fetches none.
func (c *Client) secretsOf(credential Credential) secrets {
	values := []string{credential.Bearer}
	if k := credential.APIKey; k != nil {
		values = append(values, k.Value)
	}
	if b := credential.Basic; b != nil {
		values = append(values, b.Password, b.encoded())
	}
	if o := credential.OAuth2; o != nil {
		values = append(values, o.ClientSecret)
		if source, ok := c.tokens.values.Peek(o.key()); ok {
			if token := source.token.Load(); token != nil {
				values = append(values, token.AccessToken)
			}
		}
	}
	var s secrets
	for _, value := range values {
		if value = strings.TrimSpace(value); len(value) >= shortestSecret {
			quoted, _ := json.Marshal(value) // A string always encodes.
			s = append(s, value, url.QueryEscape(value), string(quoted[1:len(quoted)-1]))
		}
	}
	slices.SortStableFunc(s, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return slices.Compact(s)
}

func (s secrets) outOfText(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, redacted)
	}
	return text
}

// outOfData drops data that holds a secret, since a replacement might not leave JSON.
func (s secrets) outOfData(data json.RawMessage) json.RawMessage {
	if text := string(data); s.outOfText(text) != text {
		return nil
	}
	return data
}

// redact hides the secrets in an *Error, even one that the end of its excerpt cuts in two.
func (s secrets) redact(err error) error {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	e.Message, e.Details = s.outOfText(e.Message), s.outOfData(e.Details)
	if words, cut := strings.CutSuffix(e.Message, ellipsis); cut {
		for _, secret := range s {
			for n := min(len(secret), len(words)); n >= shortestSecret; n-- {
				if before, found := strings.CutSuffix(words, secret[:n]); found {
					e.Message = before + redacted + ellipsis
					return err
				}
			}
		}
	}
	return err
}
