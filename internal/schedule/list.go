package schedule

import (
	"errors"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/redact"
)

// A Listing is a schedule as it is shown, with its secrets redacted. Its times are in its own zone.
type Listing struct {
	ID       string    `json:"id"`
	When     string    `json:"when"`
	Zone     string    `json:"zone"`
	Workflow string    `json:"workflow"`
	Command  string    `json:"command"` // quoted as for a shell, without "fleet"
	Project  string    `json:"project"`
	Overlap  string    `json:"overlap"` // skip or queue
	CatchUp  string    `json:"catchUp"` // once or none
	Next     time.Time `json:"next"`
	// Last is the latest of Recent that started or was refused, or nil.
	Last   *Result                 `json:"last"`
	Recent []Result                `json:"recent"` // newest first
	Totals map[journal.Outcome]int `json:"totals"`
}

// A Result is what became of Count instants in a row, of which At is the last.
type Result struct {
	At      time.Time       `json:"at"`
	Outcome journal.Outcome `json:"outcome"`
	Count   int             `json:"count"`
	Message string          `json:"message,omitempty"`
	// Run is the run that it started, and Status and Reason say how that stands now.
	Run    string         `json:"run,omitempty"`
	Status machine.Status `json:"status,omitempty"`
	Reason string         `json:"reason,omitempty"`
}

// List describes the schedules of every project, oldest first.
func List(store *journal.Store, hide *redact.Redactor) ([]Listing, error) {
	all, err := store.Schedules()
	listings := make([]Listing, len(all))
	for i := 0; i < len(all) && err == nil; i++ {
		listings[i], err = Describe(store, all[i], hide)
	}
	return listings, err
}

// Brief describes a schedule without its fires.
func Brief(s journal.Schedule, hide *redact.Redactor) Listing {
	zone, err := time.LoadLocation(s.Zone)
	if err != nil {
		zone = time.UTC // the schedule must still be seen, to be removed
	}
	hide = hide.With(s.Secrets)
	words := make([]string, len(s.Words))
	for i, word := range s.Words {
		words[i] = hide.String(redact.Printable(word))
	}
	command := strings.ReplaceAll(shellquote.Join(words...), `\`+redact.Mark, redact.Mark)
	l := Listing{
		ID: s.ID, When: s.When, Zone: s.Zone, Workflow: s.Workflow, Command: command, Project: s.Project,
		Overlap: "skip", CatchUp: "none", Next: s.Next.In(zone), Recent: []Result{}, Totals: map[journal.Outcome]int{},
	}
	if s.Queue {
		l.Overlap = "queue"
	}
	if s.CatchUp {
		l.CatchUp = "once"
	}
	for _, outcome := range []journal.Outcome{journal.Started, journal.Refused, journal.Skipped, journal.Missed} {
		l.Totals[outcome] = s.Totals[outcome]
	}
	return l
}

// Describe describes one schedule.
func Describe(store *journal.Store, s journal.Schedule, hide *redact.Redactor) (Listing, error) {
	l := Brief(s, hide)
	zone, hide := l.Next.Location(), hide.With(s.Secrets)
	fires, err := store.Fires(s.ID)
	for _, f := range fires {
		result, err := resultOf(store, f)
		if err != nil {
			return l, err
		}
		result.At, result.Message = f.At.In(zone), hide.String(result.Message)
		if l.Recent = append(l.Recent, result); l.Last == nil && (f.Outcome == journal.Started || f.Outcome == journal.Refused) {
			l.Last = &result
		}
	}
	return l, err
}

func resultOf(store *journal.Store, f journal.Fire) (Result, error) {
	result := Result{Outcome: f.Outcome, Count: f.Count, Message: f.Message, Run: f.Run}
	run, err := store.Find(f.Run, "")
	if errors.Is(err, journal.ErrNoRun) {
		return result, nil
	} else if err != nil {
		return result, err
	}
	if result.Status, result.Reason = run.Status, run.Reason; run.Status != machine.Stopped && run.Status != machine.Waiting {
		return result, nil
	}
	wake, err := run.Wake()
	result.Message = wake.Message
	return result, err
}
