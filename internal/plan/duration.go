package plan

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Duration is a length of time, written as the language writes it: 500ms, 30s, 5m, 2h, 7d.
type Duration time.Duration

const day = 24 * time.Hour

// MaxDuration is the longest duration that the language takes.
const MaxDuration = Duration(3650 * day)

var leadingDays = regexp.MustCompile(`^(\d+(?:\.\d+)?)d`)

// ParseDuration reads a duration of zero or more, in any letter case. Units can be joined: 1d12h.
func ParseDuration(text string) (Duration, error) {
	rest := strings.ToLower(strings.TrimSpace(text))
	var days float64
	if m := leadingDays.FindStringSubmatch(rest); m != nil {
		days, _ = strconv.ParseFloat(m[1], 64) // the pattern admits only numbers
		rest = "0s" + rest[len(m[0]):]
	}
	d, err := time.ParseDuration(rest)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a duration; write one like 500ms, 30s, 5m, 2h or 7d", text)
	}
	if days*float64(day)+float64(d) > float64(MaxDuration) {
		return 0, fmt.Errorf("%q is longer than the limit of %s", text, MaxDuration)
	}
	return Duration(time.Duration(days*float64(day)) + d), nil
}

func (d Duration) String() string {
	t := time.Duration(d)
	if t > 0 && t%day == 0 {
		return strconv.FormatInt(int64(t/day), 10) + "d"
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(t.String())
}

// MarshalText writes the duration as the language does.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what ParseDuration does.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration(string(text))
	return err
}
