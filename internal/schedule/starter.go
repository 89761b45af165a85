package schedule

import (
	"strings"
	"time"

	"github.com/fleet/fleet/internal/journal"
)

// The starters of the runs that a daemon wakes begin with one of these.
const (
	firedPrefix = "schedule/"
	// ServedPrefix is for runs that are begun through a daemon's dashboard or API.
	ServedPrefix = "serve/"
)

// starter names a fire's run. The journal takes only one run with it.
func starter(f journal.Fire) string {
	return firedPrefix + f.Schedule + "/" + f.At.UTC().Format(time.RFC3339)
}

// Of returns the id of the schedule that a run's starter names, if it names one.
func Of(starter string) (id string, ok bool) {
	rest, ok := strings.CutPrefix(starter, firedPrefix)
	id, _, _ = strings.Cut(rest, "/")
	return id, ok
}
