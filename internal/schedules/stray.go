package schedules

import (
	"time"

	"github.com/robfig/cron/v3"

	"github.com/reachflow/reachflow/internal/plan"
)

// isStray tells a time that Temporal matches and the schedule does not name.
// East of UTC, it takes the first pass of a repeated hour for the hour before,
// and so matches a daily 01:30 in Berlin at 02:30 too.
func isStray(s plan.Schedule, matched time.Time) bool {
	// The checker has passed both the zone and the cron time.
	zone, zoneErr := time.LoadLocation(s.Timezone)
	parsed, cronErr := cron.ParseStandard(s.Cron)
	spec, isCalendar := parsed.(*cron.SpecSchedule)
	if zoneErr != nil || cronErr != nil || !isCalendar {
		return false
	}
	spec.Location = zone
	hour, before := matched.In(zone).Hour(), matched.Add(-time.Hour)
	repeats := matched.Add(time.Hour).In(zone).Hour() == hour
	return repeats && spec.Hour&(1<<hour) == 0 && spec.Next(before.Add(-time.Second)).Equal(before)
}
