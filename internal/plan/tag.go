package plan

import (
	"fmt"
	"regexp"
)

// MaxTags is how many tags an instance may have, and a call may ask for.
const MaxTags = 32

var tagPattern = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._-]{0,62}$`)

// CheckTag refuses text that cannot be an instance's tag.
func CheckTag(tag string) error {
	if !tagPattern.MatchString(tag) {
		return fmt.Errorf("%.80q is not a tag; use up to 63 letters, digits, dots, hyphens and underscores, starting with a letter or digit", tag)
	}
	return nil
}
