package schedule

import "time"

// Next returns the first instant after a time. An interval counts from that time's second.
//
// Where clocks change, an expression that names its hours fires once for each time
// of day: at the change for one that is left out, and the first time round for one
// that is repeated. One for every hour keeps to elapsed time.
func (s Spec) Next(after time.Time) time.Time {
	after = after.Truncate(time.Second).In(s.Zone)
	if s.Every != 0 {
		return after.Add(s.Every)
	}
	const everyHour = 1<<24 - 1
	namesHours := s.calendar.Hour&everyHour != everyHour
	for within := after; ; { // once for each stretch in which the zone keeps one offset
		start, end := within.ZoneBounds()
		if !end.IsZero() && !end.After(within) { // a zone's rule stops a day short of a leap year's end
			end = end.Add(24 * time.Hour)
		}
		from := after.UTC().Add(offset(within))
		if passed := wall(start.Add(-time.Second)); namesHours && !start.IsZero() && passed.After(from) {
			from = passed
		}
		match := s.calendar.Next(from)
		if match.IsZero() { // February 29th, around 2100
			match = s.calendar.Next(from.AddDate(4, 0, 0))
		}
		if at := match.Add(-offset(within)).In(s.Zone); end.IsZero() || at.Before(end) {
			return at
		} else if namesHours && match.Before(wall(end)) {
			return end
		}
		within, after = end, end.Add(-time.Second)
	}
}

func offset(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}

// wall returns what the clocks of t's zone show, as a time in UTC.
func wall(t time.Time) time.Time { return t.UTC().Add(offset(t)) }

// reach counts the instants from first, which is one, to now. It returns the last two of them.
func (s Spec) reach(first, now time.Time) (count int, previous, last time.Time) {
	if s.Every != 0 {
		passed := now.Sub(first) / s.Every
		last = first.Add(passed * s.Every)
		return int(passed) + 1, last.Add(-s.Every), last
	}
	for at := first; !at.After(now); at = s.Next(at) {
		count, previous, last = count+1, last, at
	}
	return count, previous, last
}
