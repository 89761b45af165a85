package provider

import (
	"testing"
	"time"
	_ "time/tzdata"
)

func TestResetTime(t *testing.T) {
	now := time.Date(2027, time.March, 13, 14, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"Limit reached, resets 3:20pm (UTC)":                  "2027-03-13T15:20:00Z",
		"resets 12:58pm (UTC)":                                "2027-03-13T12:58:00Z", // a moment ago
		"resets 12am (UTC)":                                   "2027-03-14T00:00:00Z",
		"resets 7am (America/New_York)":                       "2027-03-14T11:00:00Z", // the clocks go forward
		"Your limit will reset at 16:30.":                     "2027-03-13T15:30:00Z",
		"try again at 9:05 AM UTC":                            "2027-03-14T09:05:00Z",
		"resets Mar 20 at 5pm (Asia/Tokyo)":                   "2027-03-20T08:00:00Z",
		"try again at Jan 2nd, 2028 9:00 AM.":                 "2028-01-02T08:00:00Z",
		"Do not retry now. Try again in 2 hours, 30 minutes.": "2027-03-13T15:30:00Z",
		"quota will reset after 1d1h2m3s.":                    "2027-03-14T14:02:03Z",
		"Please retry in 1.5s":                                "2027-03-13T13:00:01.5Z",
		"try again in 20ms":                                   "2027-03-13T13:00:00.02Z",
		"resets at 2027-04-01T00:00:00+02:00":                 "2027-03-31T22:00:00Z",
		"at 3:20pm":                                           "",
		"resets 3 sockets":                                    "",
		"retry 3":                                             "",
		"resets 25:00":                                        "",
		"resets 3pm (Nowhere/Land)":                           "",
	} {
		var got string
		if at := ResetTime(text, now); !at.IsZero() {
			got = at.UTC().Format(time.RFC3339Nano)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestFaultClasses(t *testing.T) {
	for f, want := range map[Fault]Class{
		{Status: 429, Text: "Rate limit reached for requests"}:   RateLimit,
		{Status: 429, Text: "Quota exceeded; retry in 20s"}:      RateLimit,
		{Status: 429, Text: "You exceeded your current quota"}:   Quota,
		{Class: RateLimit, Text: "You've hit your weekly limit"}: Quota,
		{Status: 429, RetryAt: time.Now().Add(time.Hour)}:        Quota,
		{Status: 401}:                          Auth,
		{Status: 402}:                          Quota,
		{Status: 529}:                          Transient,
		{Status: 400, Text: "quota.go is bad"}: Exit,
	} {
		if got := f.Err("agent", "log in"); got.Class != want {
			t.Errorf("%+v: got class %d, want %d", f, got.Class, want)
		}
	}
}
