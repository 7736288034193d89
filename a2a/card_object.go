package a2a

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// cardObject is a JSON object in a card. It is read a key at a time, so that a
// flaw in a key that is not used does no harm, and each repair is a warning.
type cardObject struct {
	card *Card
	keys map[string]json.RawMessage
}

var capital = regexp.MustCompile(`[A-Z]`)

// raw returns a key's value, or nil if it has none or null.
func (o cardObject) raw(key string) json.RawMessage {
	if value := o.keys[key]; present(value) {
		return value
	}
	if value := o.keys[strings.ToLower(capital.ReplaceAllString(key, "_$0"))]; present(value) {
		o.card.warnf("the card's keys are in snake_case; reading them as A2A's camelCase")
		return value
	}
	return nil
}

// text returns a string, or a number as it was written.
func (o cardObject) text(key string) string {
	value := o.raw(key)
	var text string
	var number json.Number
	switch {
	case value == nil, json.Unmarshal(value, &text) == nil:
		return strings.TrimSpace(text)
	case json.Unmarshal(value, &number) == nil:
		o.card.warnf("the card's %s is a number; reading it as text", key)
		return number.String()
	}
	o.card.warnf("the card's %s is not text; ignoring it", key)
	return ""
}

func (o cardObject) flag(key string) bool {
	value := string(o.raw(key))
	set, err := strconv.ParseBool(strings.Trim(value, `"`))
	if value != "" && (err != nil || value != strconv.FormatBool(set)) {
		o.card.warnf("the card's %s is %.40s, which is not true or false; reading it as %t", key, value, set)
	}
	return set
}

// object has nil keys if the value is not an object.
func (o cardObject) object(key string) cardObject { return o.child(o.raw(key)) }

func (o cardObject) child(value json.RawMessage) cardObject {
	child := cardObject{card: o.card}
	_ = json.Unmarshal(value, &child.keys) // anything else has no keys
	return child
}

// objects returns the objects in a list.
func (o cardObject) objects(key string) (found []cardObject) {
	var items []json.RawMessage
	if value := o.raw(key); value != nil && json.Unmarshal(value, &items) != nil {
		o.card.warnf("the card's %s is not a list; ignoring it", key)
	}
	for _, item := range items {
		if child := o.child(item); child.keys != nil {
			found = append(found, child)
		} else {
			o.card.warnf("an entry of the card's %s is not an object; ignoring it", key)
		}
	}
	return found
}

// texts returns a list of strings, or nil if the value is anything else.
func (o cardObject) texts(key string) (found []string) {
	if json.Unmarshal(o.raw(key), &found) != nil {
		return nil
	}
	return found
}
