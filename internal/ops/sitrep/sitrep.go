// Package sitrep reports what has changed since the last report.
package sitrep

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/ops/ci"
	"github.com/fleet/fleet/internal/ops/ledger"
	"github.com/fleet/fleet/internal/ops/probe"
	"github.com/fleet/fleet/internal/ops/score"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/schedule"
)

// firstWindow is how far back the first report looks for runs.
const firstWindow = 4 * time.Hour

// An Item is one thing whose status is followed.
type Item struct {
	Kind    string `json:"kind" jsonschema:"agent, endpoint, runtime, service, ci, schedule or daemon"`
	Name    string `json:"name"`
	Status  string `json:"status"`
	OK      bool   `json:"ok"`
	Message string `json:"message,omitempty"`
}

// A Report is how things are, and how that differs from the baseline.
type Report struct {
	At       time.Time      `json:"at"`
	Previous *time.Time     `json:"previous" jsonschema:"when the baseline was saved"`
	OK       bool           `json:"ok" jsonschema:"every item is"`
	Changes  []Change       `json:"changes"`
	Items    []Item         `json:"items"`
	Since    time.Time      `json:"since"`
	Runs     []runs.Listing `json:"runs" jsonschema:"those that began, stopped or were interrupted since"`
	// Open is the status of each run that has not ended.
	Open  map[string]machine.Status `json:"open"`
	Trust []score.Agent             `json:"trust"`
}

// Take makes a report, and leaves the baseline as it is. With no window, runs count from the baseline.
func Take(ctx context.Context, h *runs.Host, window time.Duration) (*Report, error) {
	store, err := h.Store()
	if err != nil {
		return nil, err
	}
	before := readBaseline(h)
	r := &Report{At: time.Now().UTC(), Previous: before.At, Items: []Item{}, Runs: []runs.Listing{}, Open: map[string]machine.Status{}}
	if r.Since = r.At.Add(-cmp.Or(window, firstWindow)); window == 0 && before.At != nil {
		r.Since = *before.At
	}
	if err := cmp.Or(r.addRuns(store, before), r.addProbes(ctx, h), r.addSchedules(h, store)); err != nil {
		return nil, err
	}
	entries, err := ledger.Read(h)
	r.Trust = append([]score.Agent{}, score.Agents(entries, &h.Config.Ops, r.At)...)
	r.Changes = changes(before.Items, r.Items)
	r.OK = !slices.ContainsFunc(r.Items, func(i Item) bool { return !i.OK })
	return r, err
}

func (r *Report) addProbes(ctx context.Context, h *runs.Host) error {
	var group errgroup.Group
	var repos []ci.Repo
	group.Go(func() (err error) {
		repos, err = ci.Read(ctx, h, "")
		return err
	})
	results, err := probe.All(ctx, h, probe.Everything(&h.Config.Ops))
	err = cmp.Or(group.Wait(), err)
	for _, p := range results {
		r.Items = append(r.Items, Item{p.Kind, p.Name, p.Status, p.OK, p.Message})
	}
	for _, repo := range repos {
		r.Items = append(r.Items, Item{"ci", repo.Name, repo.Status, repo.OK, repo.Message})
	}
	return err
}

func (r *Report) addRuns(store *journal.Store, before baseline) error {
	all, err := store.List("", -1)
	within := func(t time.Time) bool { return t.After(r.Since) }
	for _, run := range all {
		open := slices.Contains([]machine.Status{machine.Running, machine.Waiting, machine.Stopped}, run.Status)
		if open {
			r.Open[run.ID] = run.Status
		}
		if was, known := before.Open[run.ID]; within(run.Started) || within(run.Stopped) || (open || known) && was != run.Status {
			r.Runs = append(r.Runs, runs.ListingOf(run))
		}
	}
	return err
}

// addSchedules gives each the outcome of its latest firing that has one.
func (r *Report) addSchedules(h *runs.Host, store *journal.Store) error {
	all, err := schedule.List(store, h.Redactor)
	for _, s := range all {
		item := Item{Kind: "schedule", Name: s.ID, Status: "scheduled", OK: true}
		for _, fire := range slices.Backward(s.Recent) {
			if fire.Outcome == journal.Refused || fire.Status != "" && fire.Status != machine.Running {
				item.Status, item.Message = cmp.Or(string(fire.Status), string(fire.Outcome)), cmp.Or(fire.Message, fire.Reason)
				item.OK = fire.Outcome != journal.Refused && fire.Status != machine.Failed && fire.Status != machine.Stopped
			}
		}
		r.Items = append(r.Items, item)
	}
	if len(all) > 0 {
		daemon := Item{"daemon", "fleet serve", probe.Offline, false, "no schedule will fire"}
		if schedule.DaemonRunning(h.Config.Home) {
			daemon.Status, daemon.OK, daemon.Message = probe.Online, true, ""
		}
		r.Items = append(r.Items, daemon)
	}
	return err
}
