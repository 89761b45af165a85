package schedule

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func mustParse(t rapid.TB, text, zone string) Spec {
	t.Helper()
	spec, err := Parse(text, zone)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func TestNext(t *testing.T) {
	for _, c := range []struct{ when, zone, after, want string }{
		{"30 2 * * *", "America/New_York", "2027-03-13T12:00:00Z", "03-14 03:00:00 EDT, 03-15 02:30:00 EDT"},
		{"30 2 * * *", "America/New_York", "2027-03-14T06:59:59Z", "03-14 03:00:00 EDT"},
		{"0,30 2,3 * * *", "America/New_York", "2027-03-13T12:00:00Z", "03-14 03:00:00 EDT, 03-14 03:30:00 EDT, 03-15 02:00:00 EDT"},
		{"30 1 * * *", "America/New_York", "2027-11-06T12:00:00Z", "11-07 01:30:00 EDT, 11-08 01:30:00 EST"},
		{"30 1 * * *", "America/New_York", "2027-11-07T06:10:00Z", "11-08 01:30:00 EST"},
		{"30 * * * *", "America/New_York", "2027-11-07T05:00:00Z", "11-07 01:30:00 EDT, 11-07 01:30:00 EST, 11-07 02:30:00 EST"},
		{"@daily", "America/Santiago", "2027-09-04T12:00:00Z", "09-05 01:00:00 -03, 09-06 00:00:00 -03"},
		{"0 12 * * *", "Europe/Paris", "2040-12-30T12:00:00Z", "12-31 12:00:00 CET, 01-01 12:00:00 CET"},
		{"0 0 29 2 *", "UTC", "2096-03-01T00:00:00Z", "02-29 00:00:00 UTC"},
		{"CRON_TZ=Asia/Kolkata 0 9 * * 6-7", "", "2027-01-01T00:00:00Z", "01-02 09:00:00 IST, 01-03 09:00:00 IST, 01-09 09:00:00 IST"},
		{"0 9 * * Sat-Sun", "UTC", "2027-01-01T00:00:00Z", "01-02 09:00:00 UTC, 01-03 09:00:00 UTC, 01-09 09:00:00 UTC"},
		{"0 9 * * 7", "UTC", "2027-01-01T00:00:00Z", "01-03 09:00:00 UTC"},
		{"0 9 * * 7-7", "UTC", "2027-01-01T00:00:00Z", "01-03 09:00:00 UTC, 01-10 09:00:00 UTC"},
		{"0 9 * * 1-7/2", "UTC", "2027-01-01T00:00:00Z", "01-01 09:00:00 UTC, 01-03 09:00:00 UTC, 01-04 09:00:00 UTC, 01-06 09:00:00 UTC"},
		{"0 9 * * tue-sun/2", "UTC", "2027-01-01T00:00:00Z", "01-02 09:00:00 UTC, 01-05 09:00:00 UTC"},
		{"0 9 * * sun-sun", "UTC", "2027-01-01T00:00:00Z", "01-03 09:00:00 UTC, 01-10 09:00:00 UTC"},
		{"*/20 * * * * *", "UTC", "2027-01-01T00:00:00Z", "01-01 00:00:20 UTC"},
		{"1d", "America/New_York", "2027-03-13T17:00:00Z", "03-14 13:00:00 EDT"},
		{"90", "UTC", "2027-01-01T00:00:00.9Z", "01-01 00:01:30 UTC"},
		{" @every  1h30m\r\n", "UTC", "2027-01-01T00:00:00Z", "01-01 01:30:00 UTC"},
	} {
		spec := mustParse(t, c.when, c.zone)
		spec = mustParse(t, spec.String(), spec.Zone.String()) // as it is stored
		at, _ := time.Parse(time.RFC3339, c.after)
		var got []string
		for range strings.SplitSeq(c.want, ", ") {
			at = spec.Next(at)
			got = append(got, at.Format("01-02 15:04:05 MST"))
		}
		if got := strings.Join(got, ", "); got != c.want {
			t.Errorf("%q in %s after %s: %s, want %s", c.when, c.zone, c.after, got, c.want)
		}
	}
}

func TestBadSpecs(t *testing.T) {
	for _, text := range []string{
		"", "TZ=UTC", "TZ=Mars/Olympus 5m", "TZ=Local 5m", "TZ=UTC TZ=UTC", "TZ=UTC TZ=UTC 1 1 1 1", "0", "-5m", "500ms", "1.5s", "99999d", "4294967295", "soon",
		"@every", "@every 1h 2h", "@reboot", "* * * *", "61 * * * *", "0 0 30 2 *", "*/0 * * * *", ", * * * *", "0 0 * * 8", "0 0 * * 8-7", "0 0 * * 1-7/0",
	} {
		if _, err := Parse(text, ""); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	if _, err := Parse("TZ=UTC 5m", "Asia/Tokyo"); err == nil {
		t.Error("two zones were accepted")
	}
}

// TestNextAgainstAWatchedClock walks the minutes around a change of offset, as a person watching the wall would.
func TestNextAgainstAWatchedClock(t *testing.T) {
	zones := []string{"America/New_York", "Europe/London", "Australia/Lord_Howe", "America/Santiago", "Africa/Cairo", "Antarctica/Troll"}
	rapid.Check(t, func(t *rapid.T) {
		minutes := rapid.SliceOfN(rapid.SampledFrom([]string{"00", "15", "30", "59"}), 1, 3).Draw(t, "minutes")
		hours := rapid.SliceOfN(rapid.SampledFrom([]string{"*", "23", "00", "01", "02", "03"}), 1, 2).Draw(t, "hours")
		spec := mustParse(t, strings.Join(minutes, ",")+" "+strings.Join(hours, ",")+" * * *", rapid.SampledFrom(zones).Draw(t, "zone"))
		_, change := time.Date(rapid.IntRange(2024, 2045).Draw(t, "year"), time.Month(rapid.SampledFrom([]int{2, 7}).Draw(t, "month")), 1, 0, 0, 0, 0, spec.Zone).ZoneBounds()
		everyHour := slices.Contains(hours, "*")
		matches := func(face time.Time) bool {
			return slices.Contains(minutes, face.Format("04")) && (everyHour || slices.Contains(hours, face.Format("15")))
		}
		begin := change.Add(-30 * time.Hour)
		latest, next := wall(begin), spec.Next(begin)
		for at := begin.Add(time.Minute); at.Sub(change) < 30*time.Hour; at = at.Add(time.Minute) {
			fires := everyHour && matches(wall(at))
			for !everyHour && latest.Before(wall(at)) {
				latest = latest.Add(time.Minute)
				fires = fires || matches(latest)
			}
			if fires != at.Equal(next) {
				t.Fatalf("at %v: fires is %v, but Next gave %v", at, fires, next)
			} else if fires {
				next = spec.Next(at)
			}
		}
	})
}
