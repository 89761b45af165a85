package schedule

import (
	"errors"
	"time"

	"github.com/fleet/fleet/internal/journal"
)

// PassOver records as missed a schedule's queued fires and its instants up to now, so that
// none is caught up on, and returns its next. No daemon may be using the store.
func PassOver(store *journal.Store, s journal.Schedule, now time.Time, why string) (next time.Time, err error) {
	spec, err := Parse(s.When, s.Zone)
	if err != nil {
		return next, err
	}
	fires, err := store.Fires(s.ID)
	for _, f := range fires {
		if f.Outcome == journal.Queued {
			f.Outcome, f.Message = journal.Missed, why
			err = errors.Join(err, store.SettleFire(f))
		}
	}
	if s.Next.After(now) {
		return s.Next.In(spec.Zone), err
	}
	count, _, last := spec.reach(s.Next, now)
	next = spec.Next(last)
	return next, errors.Join(err, store.ClaimFires(s, next, []journal.Fire{{Schedule: s.ID, At: last, Outcome: journal.Missed, Count: count, Message: why}}))
}
