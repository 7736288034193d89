package agentfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reachflow/reachflow/internal/plan"
)

var zoneName = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)

// readTags reads a list of tags, or one that stands alone.
func (f *File) readTags(v value) error {
	if v.text(new(string)) == nil {
		return f.readTag(v)
	}
	entries, err := v.items(plan.MaxTags)
	for _, entry := range entries {
		if err := f.readTag(entry); err != nil {
			entry.reportf("tags: %v", err)
		}
	}
	return err
}

func (f *File) readTag(v value) error {
	var tag string
	if err := v.text(&tag); err != nil {
		return err
	}
	if !slices.Contains(f.Tags, tag) {
		f.Tags = append(f.Tags, tag)
	}
	return plan.CheckTag(tag)
}

func (f *File) readZone(v value) error {
	if err := v.text(&f.Zone); err != nil {
		return err
	}
	if f.Zone = strings.ToLower(f.Zone); !zoneName.MatchString(f.Zone) {
		return fmt.Errorf("%.80q is not a zone; use up to 63 letters, digits and inner hyphens, as in a worker's --zone", f.Zone)
	}
	return nil
}

func (f *File) readGeneration(v value) error {
	if json.Unmarshal(v.raw, &f.Generation) != nil || f.Generation < 0 {
		return errors.New("must be a whole number, 0 or more")
	}
	return nil
}
