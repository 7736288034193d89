package dsl

import (
	"strings"
)

var waitKeys = vocabulary{of: "wait", reserved: []string{"event"}}

func (c *compiler) parseWait(s *step) {
	n := s.fields.value("wait")
	if n.Get("event") != nil {
		c.fields(n, waitKeys)
		return
	}
	if !strings.Contains(n.Text, opener) {
		if _, ok := c.duration(n, "wait"); !ok {
			return
		}
	}
	s.Wait = c.template(n, s)
}
