package provider

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// justPassed is how long after a time of day it still means today: the message
// may have been written a moment before the reset, or by a slower clock.
const justPassed = 5 * time.Minute

type resetPatterns struct{ cue, wait, amount, stamp, clock *regexp.Regexp }

var resets = sync.OnceValue(func() resetPatterns {
	const amount = `(\d{1,6}(?:\.\d+)?) ?(days?|d|hours?|hrs?|h|ms|minutes?|mins?|m|seconds?|secs?|s)`
	return resetPatterns{
		cue:    regexp.MustCompile(`(?i)\b(?:resets?|try again|retry)(?: (?:at|on|in|after))? `),
		wait:   regexp.MustCompile(`(?i)^(?:` + amount + `(?:,? and |,? )?)+\b`),
		amount: regexp.MustCompile(`(?i)` + amount),
		stamp:  regexp.MustCompile(`^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)`),
		clock: regexp.MustCompile(`(?i)^(?:([a-z]{3})[a-z]* (\d\d?)(?:st|nd|rd|th)?,? (?:\d{4},? )?(?:at )?)?` +
			`(\d\d?)(?::(\d\d))? ?([ap]m)?\b(?: ?\(([\w/+-]+)\)| (UTC))?`),
	}
})

// ResetTime finds when a limit lifts in a message such as "resets 3:20pm (UTC)",
// "try again at Mar 5th, 2027 9:00 AM" or "retry in 2h 30m". A time with no zone
// is in now's. It returns the zero time if the message does not say.
func ResetTime(text string, now time.Time) time.Time {
	p := resets()
	for _, cue := range p.cue.FindAllStringIndex(text, -1) {
		rest := text[cue[1]:min(len(text), cue[1]+100)]
		if at, err := time.Parse(time.RFC3339, p.stamp.FindString(rest)); err == nil {
			return at
		}
		if wait := p.wait.FindString(rest); wait != "" {
			return now.Add(duration(strings.ToLower(wait)))
		}
		if at := nextClockTime(p.clock.FindStringSubmatch(rest), now); !at.IsZero() {
			return at
		}
	}
	return time.Time{}
}

func duration(words string) (total time.Duration) {
	for _, m := range resets().amount.FindAllStringSubmatch(words, -1) {
		unit := map[byte]time.Duration{'d': 24 * time.Hour, 'h': time.Hour, 'm': time.Minute, 's': time.Second}[m[2][0]]
		if m[2] == "ms" {
			unit = time.Millisecond
		}
		n, _ := strconv.ParseFloat(m[1], 64)
		total += time.Duration(n * float64(unit))
	}
	return total
}

// nextClockTime returns the next time that fits a match of the clock pattern, or zero.
func nextClockTime(match []string, now time.Time) time.Time {
	if match == nil {
		return time.Time{}
	}
	month, day, hour, minute, half, zone := match[1], match[2], match[3], match[4], strings.ToLower(match[5]), match[6]+strings.ToUpper(match[7])
	if zone != "" {
		location, err := time.LoadLocation(zone)
		if err != nil {
			return time.Time{}
		}
		now = now.In(location)
	}
	layout, value := "15:04", hour+":"+minute
	if half != "" {
		layout, value = "3:04pm", value+half
		if minute == "" {
			layout, value = "3pm", hour+half
		}
	}
	if month != "" {
		layout, value = "Jan 2 "+layout, month+" "+day+" "+value
	}
	t, err := time.Parse(layout, value)
	if err != nil {
		return time.Time{}
	}
	for later := 0; ; later++ {
		at := time.Date(now.Year(), now.Month(), now.Day()+later, t.Hour(), t.Minute(), 0, 0, now.Location())
		if month != "" {
			at = time.Date(now.Year()+later, t.Month(), t.Day(), t.Hour(), t.Minute(), 0, 0, now.Location())
		}
		if now.Sub(at) < justPassed {
			return at
		}
	}
}
