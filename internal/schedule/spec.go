package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// A Spec says when a schedule fires. Exactly one of Every and Cron is set.
type Spec struct {
	// Every is an interval of elapsed time, in whole seconds.
	Every time.Duration
	// Cron is five fields, six with the seconds first, or a name such as @daily.
	Cron string
	Zone *time.Location

	calendar *cron.SpecSchedule // in UTC, which stands in for the wall clock
}

const maxInterval = 3650 * 24 * time.Hour

// Parse reads a cron expression or an interval. Its zone is that of a leading
// TZ= or CRON_TZ=, else the one that is named, else this computer's.
func Parse(text, zone string) (s Spec, err error) {
	fields := strings.Fields(text)
	if len(fields) > 0 {
		if key, name, _ := strings.Cut(fields[0], "="); key == "TZ" || key == "CRON_TZ" {
			if zone != "" && zone != name {
				return s, fmt.Errorf("the schedule %q has another time zone than %s", text, zone)
			}
			zone, fields = name, fields[1:]
		}
	}
	switch {
	case len(fields) == 2 && (fields[0] == "every" || fields[0] == "@every"):
		s.Every, err = parseInterval(fields[1])
	case len(fields) == 1 && !strings.HasPrefix(fields[0], "@"):
		s.Every, err = parseInterval(fields[0])
	default:
		s.Cron = strings.Join(fields, " ")
		s.calendar, err = parseCron(fields)
	}
	if err != nil {
		return s, fmt.Errorf(`the schedule %q: %w; write an interval such as 30m, or a quoted cron expression such as "0 9 * * 1-5"`, text, err)
	}
	s.Zone, err = loadZone(zone)
	return s, err
}

// parseInterval also takes a number of days, and a bare number of seconds.
func parseInterval(text string) (time.Duration, error) {
	every, err := time.ParseDuration(text)
	digits, inDays := strings.CutSuffix(text, "d")
	if n, notNumber := strconv.ParseUint(digits, 10, 32); notNumber == nil {
		if every, err = time.Duration(n)*time.Second, nil; inDays {
			every = time.Duration(min(n, 10000)) * 24 * time.Hour
		}
	}
	switch {
	case err != nil:
		return 0, errors.New("it is not an interval")
	case every < time.Second || every > maxInterval || every%time.Second != 0:
		return 0, errors.New("an interval is whole seconds, from 1s to 3650d")
	}
	return every, nil
}

func parseCron(fields []string) (*cron.SpecSchedule, error) {
	if len(fields) >= 5 {
		days := strings.Split(fields[len(fields)-1], ",")
		for i := range days {
			days[i] = withoutSeven(days[i])
		}
		fields[len(fields)-1] = strings.Join(days, ",")
	}
	parser := cron.NewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)
	parsed, err := parser.Parse("TZ=UTC " + strings.Join(fields, " "))
	if err != nil {
		return nil, err
	}
	calendar, ok := parsed.(*cron.SpecSchedule)
	if !ok || calendar.Next(time.Unix(0, 0)).IsZero() {
		return nil, errors.New("no date matches it")
	}
	return calendar, nil
}

// withoutSeven lists the days of a range that ends on Sunday, since the library has no 7 for that.
func withoutSeven(days string) string {
	if days == "7" {
		return "0"
	}
	m := regexp.MustCompile(`^(\w+)-(7|sun)(?:/([1-9]\d?))?$`).FindStringSubmatch(strings.ToLower(days))
	if m == nil {
		return days
	}
	first, err := strconv.Atoi(m[1])
	if err != nil {
		first = slices.Index([]string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}, m[1])
	}
	if first < 0 || first > 7 || first == 0 && m[2] == "sun" {
		return days
	}
	step, _ := strconv.Atoi(cmp.Or(m[3], "1")) // it is all digits
	var listed []string
	for day := first; day <= 7; day += step {
		listed = append(listed, strconv.Itoa(day%7))
	}
	return strings.Join(listed, ",")
}

// String gives the spec, without its zone, as Parse takes it.
func (s Spec) String() string {
	if s.Every == 0 {
		return s.Cron
	}
	return "every " + strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(s.Every.String())
}
