package temporal

import (
	"testing"
	"time"

	"github.com/fleet/fleet/internal/schedule"
)

// Temporal wants both kinds of day to match, where cron takes either.
func TestEitherKindOfDayGivesTwoCalendars(t *testing.T) {
	when, err := schedule.Parse("0 9 13 * 5", "UTC")
	if err != nil {
		t.Fatal(err)
	}
	c := specOf(when, time.Now()).Calendars
	if len(c) != 2 || len(c[0].DayOfMonth) != 1 || c[0].DayOfMonth[0].Start != 13 || len(c[0].DayOfWeek) != 7 ||
		len(c[1].DayOfMonth) != 31 || len(c[1].DayOfWeek) != 1 || c[1].DayOfWeek[0].Start != 5 {
		t.Errorf("%+v", c)
	}
}
