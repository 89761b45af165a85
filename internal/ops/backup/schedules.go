package backup

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/schedule"
)

// presentSchedules returns the home's schedules, and the keys of those that were removed from it.
func (h Home) presentSchedules() (present []journal.Schedule, removed []string, err error) {
	if !files.Exists(filepath.Join(h.Dir, databaseName)) {
		return nil, nil, nil
	}
	store, err := journal.Open(h.Dir)
	if err != nil {
		return nil, nil, err
	}
	present, err = store.Schedules()
	removed, unread := store.RemovedSchedules()
	return present, removed, errors.Join(err, unread, store.Close())
}

// settleSchedules leaves a restored journal nothing to fire but the coming instants of
// schedules that nobody has removed, and says what becomes of each.
func (h Home) settleSchedules(restored *journal.Store, r *Report) error {
	present, removed, err := h.presentSchedules()
	if err != nil { // a damaged journal is a reason to restore
		r.notef("the journal that is replaced cannot say which schedules were removed from it: %v", err)
	}
	all, err := restored.Schedules()
	err = errors.Join(err, restored.RememberRemoved(removed))
	describe := func(s journal.Schedule, fate string) {
		l := schedule.Brief(s, h.Redactor)
		r.notef("schedule %s (%s in %s: %s) %s", l.ID, l.When, l.Project, l.Command, fate)
	}
	for _, s := range all {
		if slices.Contains(removed, s.Key()) {
			err = errors.Join(err, restored.RemoveSchedule(s.ID))
			describe(s, "was removed since, and stays removed")
			continue
		}
		next, failure := schedule.PassOver(restored, s, time.Now(), "it was due before the restore")
		err = errors.Join(err, failure)
		describe(s, "fires next at "+next.Format(time.DateTime+" MST"))
	}
	for _, s := range present {
		if !slices.ContainsFunc(all, func(other journal.Schedule) bool { return other.Key() == s.Key() }) {
			describe(s, "is not in the backup, and went with what was replaced")
		}
	}
	return err
}
