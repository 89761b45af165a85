package tasklog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/journal"
)

// Read returns the entries of a file. It passes over lines that are none, and
// says so in a warning unless they are blank or torn.
func Read(path string) (entries []Entry, warning string, _ error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", nil
	}
	var number, faulty int
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		number++
		if e, fault := parse(line); fault == nil {
			entries = append(entries, e)
		} else if !unfinished(line) {
			faulty++
			warning = cmp.Or(warning, fmt.Sprintf("%s:%d: %v", path, number, fault))
		}
	}
	if faulty > 0 {
		warning += fmt.Sprintf("; lines that are left out: %d", faulty)
	}
	return entries, warning, err
}

func parse(line []byte) (Entry, error) {
	var written struct {
		Entry
		Dispatched string      `json:"dispatched_at"`
		Completed  string      `json:"completed_at"`
		Steers     json.Number `json:"steer_count"` // which takes 1.0 and "1" too
	}
	err := json.Unmarshal(line, &written)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(strings.TrimPrefix(wrong.Field, "Entry."), "an entry"), wrong.Value)
	}
	e, dispatched := written.Entry, parseTime(written.Dispatched)
	if err != nil {
		return e, err
	} else if dispatched == nil {
		return e, fmt.Errorf("dispatched_at: %.40q is not a time such as 2026-03-01T15:30:00Z", written.Dispatched)
	}
	steers, _ := written.Steers.Float64() // none is 0
	e.Kind, e.Type, e.Outcome = journal.Dispatched, cmp.Or(e.Type, "general"), cmp.Or(e.Outcome, journal.Pending)
	e.Dispatched, e.Completed, e.Steers = *dispatched, parseTime(written.Completed), max(int(steers), 0)
	return e, nil
}

func unfinished(line []byte) bool {
	err := json.NewDecoder(bytes.NewReader(bytes.TrimSpace(line))).Decode(new(json.RawMessage))
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// parseTime takes a time without a zone for UTC.
func parseTime(text string) *time.Time {
	for _, zone := range []string{"Z07:00", "Z0700", ""} {
		if t, err := time.Parse("2006-01-02T15:04:05"+zone, strings.Replace(text, " ", "T", 1)); err == nil {
			return new(t.UTC())
		}
	}
	return nil
}
