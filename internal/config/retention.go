package config

import (
	"math"
	"time"
)

// Retention says what is kept of runs, and for how long. Zero is no limit.
type Retention struct {
	TranscriptsOff       bool
	LogMB, TotalMB, Days float64
}

var retentionSettings = []Setting{
	{Env: prefix + "SESSION_TELEMETRY", Default: "true", inverted: true, Help: "Keep agents' prompts and transcripts in the logs.", field: func(c *Config) any { return &c.Retention.TranscriptsOff }},
	{Env: prefix + "SESSION_TELEMETRY_MAX_MB", Default: "50", Help: "The size of one step's log; past it, the middle is left out.", field: func(c *Config) any { return &c.Retention.LogMB }},
	{Env: prefix + "SESSION_TELEMETRY_RETENTION_DAYS", Default: "30", zero: true, Help: "The age at which an ended run loses its logs, and gc removes it; 0 for never.", field: func(c *Config) any { return &c.Retention.Days }},
	{Env: prefix + "SESSION_TELEMETRY_MAX_TOTAL_MB", Default: "2048", zero: true, Help: "The size of all logs together, and of the ended runs that gc leaves; 0 for no limit.", field: func(c *Config) any { return &c.Retention.TotalMB }},
}

// LogBytes returns the most that one log holds.
func (r Retention) LogBytes() int64 { return bytesOf(r.LogMB) }

// TotalBytes returns the most that is kept in all.
func (r Retention) TotalBytes() int64 { return bytesOf(r.TotalMB) }

// Cutoff returns the time before which things are old, or the zero time if nothing is.
func (r Retention) Cutoff() time.Time {
	if r.Days == 0 {
		return time.Time{}
	}
	return time.Now().Add(-time.Duration(min(r.Days, 100_000) * float64(24*time.Hour)))
}

func bytesOf(megabytes float64) int64 { return int64(math.Ceil(min(megabytes, 1<<40) * (1 << 20))) }
