package cli

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/schedule"
)

// vet sees each run that a command is about to drive. If it says to stop, the run is closed.
func (a *app) vet(r *runs.Run) (stop bool, err error) {
	check := a.checkFire
	if a.onlyTry != nil {
		check = a.onlyTry
	}
	err = check(r)
	if stop = err != nil || a.onlyTry != nil; stop {
		r.Close()
	}
	return stop, err
}

// vouchedFiles returns the files of a run that a command line can vouch for:
// by naming one by its path, or with a trust flag.
func (a *app) vouchedFiles(r *runs.Run) []*definitions.File {
	return slices.DeleteFunc(slices.Concat(r.Machine.Plan.Files, a.host.Catalog.MCPFiles()), func(f *definitions.File) bool {
		return f.Tier != definitions.Direct && (f.Tier != definitions.Project || !f.Trusted)
	})
}

func (a *app) pinsOf(r *runs.Run) map[string]string {
	pins := map[string]string{}
	for _, f := range a.vouchedFiles(r) {
		pins[f.Path] = pinOf(f)
	}
	return pins
}

func pinOf(f *definitions.File) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(f.Text))) }

// checkFire holds a run that a schedule is starting to the files as they were when it was added,
// unless they are trusted with no help from its command line. It checks the very text that would run.
func (a *app) checkFire(r *runs.Run) error {
	id, fired := schedule.Of(a.host.Starter)
	if !fired {
		return nil
	}
	store, err := a.host.Store()
	if err != nil {
		return err
	}
	s, err := store.Schedule(id)
	if err != nil {
		return err
	}
	changed := slices.DeleteFunc(a.vouchedFiles(r), func(f *definitions.File) bool { return s.Pins[f.Path] == pinOf(f) })
	if len(changed) == 0 {
		return nil
	}
	unflagged, _, err := config.Load(nil, a.host.Getenv)
	if err != nil {
		return err
	}
	unflagged.Trust.MCP = unflagged.MCP.TrustProject
	standing := a.host.CatalogTrusting(unflagged.Trust).ProjectFiles()
	var refusal error
	for _, f := range changed {
		switch {
		case f.Tier == definitions.Direct:
			a.notef("%s has changed since the schedule was added; read it, then remove the schedule and add it again", f.Path)
		case !slices.ContainsFunc(standing, func(t *definitions.File) bool { return t.Trusted && t.Path == f.Path && t.Text == f.Text }):
			a.notef(`%s is not as it was when the schedule was added; read it and run "fleet allow"`, f.Path)
		default:
			continue
		}
		refusal = exitRefused
	}
	return refusal
}
