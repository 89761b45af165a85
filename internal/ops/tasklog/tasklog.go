// Package tasklog reads and writes log.jsonl, which has one line for each dispatched task.
package tasklog

import (
	"time"

	"github.com/fleet/fleet/internal/journal"
)

// An Entry is one piece of work, in the form of a line of log.jsonl.
type Entry struct {
	ID         string     `json:"task_id" jsonschema:"its run, unless another program logged it"`
	Agent      string     `json:"agent"`
	Type       string     `json:"task_type"`
	Prompt     string     `json:"prompt"`
	Dispatched time.Time  `json:"dispatched_at"`
	Completed  *time.Time `json:"completed_at"`
	Outcome    string     `json:"outcome"`
	Steers     int        `json:"steer_count"`
	Kind       string     `json:"kind" jsonschema:"dispatch, or for a stage gated or ungated"`
}

// EntryOf returns work as it is listed.
func EntryOf(w journal.Work) Entry {
	e := Entry{w.Run, w.Agent, w.Type, w.Title, time.UnixMilli(w.Began).UTC(), nil, w.Outcome, w.Steers, w.Kind}
	if w.Ended != 0 {
		e.Completed = new(time.UnixMilli(w.Ended).UTC())
	}
	return e
}
