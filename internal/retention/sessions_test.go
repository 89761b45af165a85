package retention

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/journal"
)

func TestSessionsKeepTheirRuns(t *testing.T) {
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	home := t.TempDir()
	store, err := journal.Open(home)
	check(err)
	defer store.Close()
	session := func(id string, state map[string]any, worker machine.Status) {
		check(store.SaveSession(journal.SessionChange{ID: id, State: state, Events: []any{"said"}}))
		check(os.MkdirAll(store.SessionDir(id), 0o700))
		for starter, status := range map[string]machine.Status{journal.TurnStarter + id + "/1/": machine.Succeeded, "session/" + id + "/w/": worker} {
			r, err := store.Create(journal.Header{Starter: starter}, nil)
			check(err)
			check(r.Commit([]machine.Event{{Kind: machine.Began}}))
			check(r.Record(status, journal.Summary{}))
			r.Close()
		}
	}
	session("closed", map[string]any{"Turn": nil, "Queue": nil}, machine.Failed)
	session("open", nil, machine.Succeeded)
	session("mid-turn", map[string]any{"Turn": map[string]int{"Serial": 2}}, machine.Succeeded)
	session("queued", map[string]any{"Queue": []string{"go on"}}, machine.Succeeded)
	session("working", nil, machine.Waiting)
	cutoff := time.Now()
	time.Sleep(20 * time.Millisecond) // a tick of the coarsest clock
	session("recent", nil, machine.Succeeded)
	lock := flock.New(filepath.Join(store.SessionDir("open"), "lock"))
	check(lock.Lock())
	defer lock.Close()

	for _, dryRun := range []bool{true, false} {
		report, err := Collect(t.Context(), store, home, Policy{Cutoff: cutoff.Add(time.Nanosecond), DryRun: dryRun})
		check(err)
		var removed []string
		for _, r := range report.Removed {
			removed = append(removed, r.What+r.Session)
		}
		if !slices.Equal(removed, []string{"sessionclosed", "run", "run"}) || len(report.Kept) != 10 {
			t.Errorf("with DryRun %t: %+v", dryRun, report)
		}
	}
	for id, want := range map[string]int{"closed": 0, "open": 1} {
		if events, err := journal.SessionEvents[string](store, id, 0); len(events) != want || err != nil {
			t.Errorf("the session %s has the events %q (%v)", id, events, err)
		}
	}
}
