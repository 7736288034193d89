package a2a

import (
	"maps"
	"slices"
	"strings"
)

// readCapabilities returns an Endpoint with all but its address and protocol.
func (c *Card) readCapabilities(doc cardObject) Endpoint {
	can := doc.object("capabilities")
	e := Endpoint{Streaming: can.flag("streaming"), Push: can.flag("pushNotifications"), Credential: c.options.Credential}
	if listed := doc.texts("capabilities"); listed != nil {
		c.warnf(`the card's capabilities are a list; looking in it for "streaming" and "pushNotifications"`)
		for _, name := range listed {
			e.Streaming = e.Streaming || squeezed(name) == "streaming"
			e.Push = e.Push || squeezed(name) == "pushnotifications"
		}
	} else if can.keys == nil && doc.raw("capabilities") != nil {
		c.warnf("the card's capabilities are not an object; assuming none")
	}
	c.hasExtended = can.flag("extendedAgentCard") || doc.flag("supportsAuthenticatedExtendedCard") || doc.flag("supportsExtendedAgentCard")
	return e
}

// squeezed is a name without its letter case and punctuation.
func squeezed(name string) string { return notInID.ReplaceAllString(strings.ToLower(name), "") }

func (c *Card) noteModes(doc cardObject) {
	for _, mode := range slices.Concat(doc.texts("defaultInputModes"), doc.texts("defaultOutputModes")) {
		if !strings.Contains(mode, "/") {
			c.warnf("the card's mode %.40q is not a media type; ignoring it, since calls do not depend on modes", mode)
		}
	}
}

// noteSecurity reads only the names of schemes, since the operator's credential decides what is sent.
func (c *Card) noteSecurity(doc cardObject) {
	required := len(doc.objects("security"))+len(doc.objects("securityRequirements")) > 0
	if !required || c.options.Credential != (Credential{}) {
		return
	}
	var named string
	if schemes := doc.object("securitySchemes").keys; len(schemes) > 0 {
		named = " (" + strings.Join(slices.Sorted(maps.Keys(schemes)), ", ") + ")"
	}
	c.warnf(`the card asks for authentication%s, and no "auth" is given; the agent may refuse calls`, named)
}
