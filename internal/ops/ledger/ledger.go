// Package ledger lists the work that agents were given, and how each piece ended.
package ledger

import (
	"slices"
	"time"

	"github.com/fleet/fleet/internal/runs"
)

// The outcomes of an Entry.
const (
	Pending = "pending"
	Success = "success"
	Steered = "steered" // stopped by a person
	Failure = "failure"
	Timeout = "timeout"
)

// An Entry is one piece of work, in the form of a line of log.jsonl.
type Entry struct {
	ID         string     `json:"task_id"`
	Agent      string     `json:"agent"`
	Type       string     `json:"task_type"`
	Prompt     string     `json:"prompt"`
	Dispatched time.Time  `json:"dispatched_at"`
	Completed  *time.Time `json:"completed_at"`
	Outcome    string     `json:"outcome"`
	Steers     int        `json:"steer_count"`
}

// Read returns every entry, the newest first.
func Read(h *runs.Host) ([]Entry, error) {
	entries, err := readFile(h.Config.Ops.Log)
	slices.Reverse(entries)
	slices.SortStableFunc(entries, func(a, b Entry) int { return b.Dispatched.Compare(a.Dispatched) })
	return entries, err
}
