package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var versionPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._+-]{0,63}$`)

// ParseContract reads the contract of the skill id from the keys of an agent
// file's skill. It returns, in order, the keys that a Contract does not hold,
// but for those that start with x-. Nothing, or null, is a contract that promises nothing.
func ParseContract(id string, raw json.RawMessage) (c Contract, unknownKeys []string, err error) {
	c = Contract{Skill: id, Version: DefaultVersion}
	if len(bytes.TrimSpace(raw)) == 0 {
		return c, nil, nil
	}
	v, err := Decode(raw)
	if err != nil {
		return Contract{}, nil, fmt.Errorf("the contract of skill %s: %w", quote(id), err)
	}
	keys, ok := v.(map[string]any)
	if !ok && v != nil {
		return Contract{}, nil, fmt.Errorf("the contract of skill %s is %s, but must be an object", quote(id), describe(v))
	}
	for _, key := range sortedKeys(keys) {
		if keys[key] == nil || strings.HasPrefix(key, "x-") {
			continue
		}
		err := c.set(key, keys[key])
		if (key == "input" || key == "output") && keys[key+"_schema"] != nil {
			err = fmt.Errorf("%s_schema is given too; keep one of them", key)
		}
		if errors.Is(err, errUnknownKey) {
			unknownKeys = append(unknownKeys, key)
		} else if err != nil {
			return Contract{}, nil, fmt.Errorf("the contract of skill %s: %s: %w", quote(id), key, err)
		}
	}
	if c.ReadOnly != nil && *c.ReadOnly && c.Idempotent != nil && !*c.Idempotent {
		return Contract{}, nil, fmt.Errorf("the contract of skill %s says read_only but not idempotent; what changes nothing is safe to repeat, so remove one", quote(id))
	}
	return c, unknownKeys, nil
}

var errUnknownKey = errors.New("unknown key")

func (c *Contract) set(key string, v any) (err error) {
	switch key {
	case "id":
		if v != c.Skill {
			return fmt.Errorf("is %s, which names another skill", describe(v))
		}
	case "version":
		if c.Version = AsText(v); !versionPattern.MatchString(c.Version) || is[bool](v) {
			return fmt.Errorf("is %s; write one like v1 or v2.1", describe(v))
		}
	case "description":
		c.Description, err = expect[string](v, "text")
	case "input":
		c.Input, err = openShortForm(v)
	case "output":
		c.Output, err = openShortForm(v)
	case "input_schema":
		c.Input, err = schemaOf(v)
	case "output_schema":
		c.Output, err = schemaOf(v)
	case "timeout":
		if c.Timeout, err = ParseDuration(clip(AsText(v))); err == nil && c.Timeout == 0 {
			return errors.New("must be longer than zero")
		}
	case "idempotent":
		c.Idempotent = new(bool)
		*c.Idempotent, err = expect[bool](v, "true or false")
	case "read_only":
		c.ReadOnly = new(bool)
		*c.ReadOnly, err = expect[bool](v, "true or false")
	case "rate_limit":
		c.RateLimit, err = amount(v, 0.0001, 1e6, "calls a second")
	case "concurrency":
		if c.Concurrency, err = expect[int](v, "a whole number of calls"); err == nil && (c.Concurrency < 1 || c.Concurrency > 10_000) {
			return fmt.Errorf("is %d, but must be from 1 to 10000", c.Concurrency)
		}
	case "cost":
		c.Cost, err = amount(v, 0, 1e9, "the cost of a call")
	case "validation":
		word := strings.ToLower(AsText(v))
		if c.Lenient = word == "warn"; !c.Lenient && word != "strict" {
			return fmt.Errorf("is %s, but must be strict or warn", describe(v))
		}
	default:
		return errUnknownKey
	}
	return err
}

func openShortForm(v any) (Schema, error) {
	fields, err := expect[map[string]any](v, "a mapping from field names to types")
	if err != nil {
		return Schema{}, err
	}
	return ShortForm(fields, false)
}

func amount(v any, least, most float64, of string) (float64, error) {
	n, ok := v.(float64)
	if whole, isWhole := v.(int); isWhole {
		n, ok = float64(whole), true
	}
	if !ok || n < least || n > most {
		return 0, fmt.Errorf("is %s, but must be a number from %s to %s: %s", describe(v), AsText(least), AsText(most), of)
	}
	return n, nil
}

func expect[T any](v any, wanted string) (T, error) {
	typed, ok := v.(T)
	if !ok {
		return typed, fmt.Errorf("is %s, but must be %s", describe(v), wanted)
	}
	return typed, nil
}
