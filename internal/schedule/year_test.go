package schedule

import (
	"fmt"
	"testing"
	"time"

	"github.com/fleet/fleet/internal/journal"
)

// TestAYearInThreeZones takes its counts from the calendar of 2027, which begins and ends on a Friday.
// New York has no 02:30 on March 14th, London no 01:30 on March 28th, and Lord Howe no 02:15
// on October 3rd. Each has 01:30 twice on another Sunday.
func TestAYearInThreeZones(t *testing.T) {
	zones := []string{"America/New_York", "Europe/London", "Australia/Lord_Howe"}
	counts := map[string]int{"30 1 * * *": 365, "30 2 * * 0": 52, "15 2 1-7 * *": 12 * 7, "0 0 31 * *": 7, "0 9 13 2 5": 4 + 1}
	if testing.Short() {
		t.Skip("it commits some 1,500 fires")
	}
	id := func(zone, when string) string { return fmt.Sprintf("%x", zone+when) }
	inWorld(t, func(w *world) {
		for _, zone := range zones {
			for when := range counts {
				w.add(id(zone, when), when, zone, journal.Terms{})
			}
		}
		w.Poll = 24 * time.Hour
		for range 46 { // a new daemon every eight days
			w.serveFor(8 * 24 * time.Hour)
		}
		for _, zone := range zones {
			for when, want := range counts {
				runs, days, in := 0, map[int]bool{}, mustParse(w.T, when, zone).Zone
				for _, r := range w.runs(id(zone, when)) {
					if at := r.Started.In(in); at.Year() == 2027 {
						runs, days[at.YearDay()] = runs+1, true
					}
				}
				if runs != want || len(days) != want {
					w.Errorf("%q in %s: %d runs on %d days, want %d", when, zone, runs, len(days), want)
				}
			}
		}
	})
}
