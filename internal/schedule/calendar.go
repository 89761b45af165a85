package schedule

// A Calendar holds the seconds, minutes, hours, days of the month, months and days of the
// week that match, each as a bit. An instant matches it when all six do.
type Calendar [6]uint64

// Calendars returns what a cron expression means, for a scheduler that reads
// expressions otherwise. An instant is among the spec's if it matches any of them.
func (s Spec) Calendars() []Calendar {
	const star, every = 1 << 63, 1<<63 - 1
	c := s.calendar
	if c == nil {
		return nil
	} else if c.Dom&star != 0 || c.Dow&star != 0 {
		return []Calendar{{c.Second, c.Minute, c.Hour, c.Dom, c.Month, c.Dow}}
	}
	return []Calendar{{c.Second, c.Minute, c.Hour, c.Dom, c.Month, every}, {c.Second, c.Minute, c.Hour, every, c.Month, c.Dow}}
}
