package schedule

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	_ "time/tzdata" // for computers with no zoneinfo
)

// loadZone finds a zone by its IANA name, or with "" this computer's.
func loadZone(name string) (*time.Location, error) {
	if name == "" {
		return localZone()
	}
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		return nil, fmt.Errorf("there is no time zone %q; write one such as Europe/Paris or UTC", name)
	}
	return zone, nil
}

// localZone finds the name of this computer's zone, which Go calls only "Local".
func localZone() (*time.Location, error) {
	variable := os.Getenv("TZ")
	link, _ := os.Readlink("/etc/localtime")
	text, _ := os.ReadFile("/etc/timezone")
	now := time.Now()
	for _, name := range []string{variable, link, string(text), "UTC"} {
		if _, below, ok := strings.Cut(name, "zoneinfo/"); ok {
			name = below
		}
		if name = strings.Trim(name, ": \r\n"); name == "" {
			continue
		}
		agrees := func(zone *time.Location, t time.Time) bool { return offset(t.In(zone)) == offset(t) }
		if zone, err := loadZone(name); err == nil && (name == variable || agrees(zone, now) && agrees(zone, now.AddDate(0, 6, 0))) {
			return zone, nil
		}
	}
	return nil, errors.New("this computer's time zone has no name that fleet can find; give one, as in --tz Europe/Paris")
}
