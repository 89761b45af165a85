// Package ledger lists the work that agents were given, and how each piece ended.
package ledger

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/ops/tasklog"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/suggest"
)

// The outcomes of an Entry.
const (
	Pending   = journal.Pending
	Success   = journal.Success
	Steered   = journal.Steered
	Failure   = journal.Failure
	Timeout   = journal.Timeout
	Abandoned = journal.Abandoned
)

// An Entry is one piece of work.
type Entry = tasklog.Entry

// Read returns every entry of log.jsonl and of the journal, the newest first. Of a task that is in both, the journal's counts.
func Read(h *runs.Host) ([]Entry, error) {
	entries, warning, err := tasklog.Read(h.Config.Ops.Log)
	if err != nil {
		return nil, err
	} else if warning != "" && h.Warn != nil {
		h.Warn(warning)
	}
	work, err := Work(h, "")
	known := map[string]bool{}
	for _, w := range work {
		known[w.Run] = true
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return known[e.ID] })
	for _, w := range work {
		entries = append(entries, tasklog.EntryOf(w))
	}
	slices.Reverse(entries)
	slices.SortStableFunc(entries, func(a, b Entry) int { return b.Dispatched.Compare(a.Dispatched) })
	return entries, err
}

// Work returns the journal's record of an agent, or with "" of all, oldest first.
// Nothing in it is pending unless its run is running or waiting.
func Work(h *runs.Host, agent string) ([]journal.Work, error) {
	store, err := h.Store()
	if err != nil {
		return nil, err
	}
	work, err := store.Work(agent)
	for i, w := range work {
		if w.Outcome != Pending {
			continue
		}
		r, err := store.Find(w.Run, "")
		switch {
		case err != nil && !errors.Is(err, journal.ErrNoRun):
			return nil, err
		case err == nil && (r.Status == machine.Running || r.Status == machine.Waiting):
		case err == nil && r.Status == machine.Succeeded && w.Kind == journal.Dispatched: // since its row was read
			work[i].Outcome = Success
		case w.Kind == journal.Dispatched:
			work[i].Outcome = Failure
		default:
			work[i].Outcome = Abandoned
		}
	}
	return work, err
}

// A Filter picks entries. Its zero value picks every dispatch.
type Filter struct {
	Agent, Outcome, Type string
	Stages               bool // the stages of workflows too
	Limit                int
}

// Outcomes lists them all.
func Outcomes() []string { return []string{Pending, Success, Steered, Failure, Timeout, Abandoned} }

// List returns the newest entries that a filter picks, fit to be shown.
func List(h *runs.Host, f Filter) ([]Entry, error) {
	if f.Outcome != "" && !slices.Contains(Outcomes(), f.Outcome) {
		return nil, runs.Usage(fmt.Errorf("%q is not an outcome%s", f.Outcome, suggest.Hint(f.Outcome, Outcomes())))
	}
	entries, err := Read(h)
	matches := func(want, have string) bool { return want == "" || want == have }
	picked := []Entry{}
	for _, e := range entries {
		if matches(f.Agent, e.Agent) && matches(f.Outcome, e.Outcome) && matches(f.Type, e.Type) && (f.Stages || e.Kind == journal.Dispatched) {
			e.Prompt = h.Redactor.String(e.Prompt)
			if picked = append(picked, e); len(picked) == f.Limit {
				break
			}
		}
	}
	return picked, err
}
