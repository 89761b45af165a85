package retention

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/internal/journal"
)

// removeSessions removes the old sessions that are closed and have nothing unfinished. The runs of all others are needed.
func (p *pass) removeSessions() (err error) {
	sessions, err := p.store.SessionUses()
	for _, s := range sessions {
		gone := false
		if s.Updated.Before(p.Cutoff) && !s.Unfinished && !slices.ContainsFunc(s.Runs, func(r *journal.Run) bool { return !r.Over() }) {
			var failure error
			gone, failure = p.removeSession(s.ID)
			err = errors.Join(err, failure)
		}
		for _, r := range s.Runs {
			if !gone {
				p.needed[r.ID] = "it belongs to the session " + s.ID
			}
		}
	}
	return err
}

func (p *pass) removeSession(id string) (gone bool, err error) {
	dir := p.store.SessionDir(id)
	lock := flock.New(filepath.Join(dir, "lock"), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if free, err := lock.TryLock(); !free && !errors.Is(err, os.ErrNotExist) {
		return false, err
	}
	if !p.DryRun {
		if err := p.store.RemoveSession(id); err != nil {
			return false, err
		}
	}
	p.report.Removed = append(p.report.Removed, Removal{What: "session", Session: id, Why: "age", Bytes: measure(dir).bytes})
	return true, p.remove(dir)
}
