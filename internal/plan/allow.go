package plan

import (
	"path"
	"slices"
	"strings"
)

// Allows tells whether one of an `allow` list's globs matches "SKILL" or
// "SKILL@VERSION", with or without the version. A bad glob matches nothing.
func Allows(globs []string, skill string) bool {
	name, _, _ := strings.Cut(skill, "@")
	return slices.ContainsFunc(globs, func(glob string) bool {
		whole, _ := path.Match(glob, skill)
		bare, _ := path.Match(glob, name)
		return whole || bare
	})
}
