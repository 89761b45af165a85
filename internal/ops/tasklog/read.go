package tasklog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/fleet/fleet/internal/journal"
)

// Read returns the entries of a file. A line that is no entry, as a torn one, is passed over.
func Read(path string) (entries []Entry, _ error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		var written struct {
			Entry
			Dispatched string `json:"dispatched_at"`
			Completed  string `json:"completed_at"`
		}
		if json.Unmarshal(line, &written) != nil {
			continue
		}
		e := written.Entry
		e.Kind = journal.Dispatched
		e.Type, e.Outcome, e.Steers = cmp.Or(e.Type, "general"), cmp.Or(e.Outcome, journal.Pending), max(e.Steers, 0)
		if dispatched := parseTime(written.Dispatched); dispatched != nil {
			e.Dispatched, e.Completed = *dispatched, parseTime(written.Completed)
			entries = append(entries, e)
		}
	}
	return entries, err
}

// parseTime takes a time without a zone for UTC.
func parseTime(text string) *time.Time {
	for _, zone := range []string{"", "Z"} {
		if t, err := time.Parse(time.RFC3339, text+zone); err == nil {
			return new(t.UTC())
		}
	}
	return nil
}
