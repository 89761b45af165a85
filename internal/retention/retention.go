// Package retention bounds what runs leave on the disk. Logs go by themselves,
// after a run and as it loops; whole runs go only when a person asks.
//
// A run that has not ended loses only the logs of past visits, and one that something else needs only logs.
package retention

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/fleet/fleet/internal/journal"
)

// A Policy says what is to go.
type Policy struct {
	Cutoff time.Time // what is older goes; the zero time spares all
	Total  int64     // in bytes; past it the oldest goes first. 0 is no limit
	// Discard are the ids of runs that go whatever their age, even with the only copy of changes.
	Discard []string
	DryRun  bool
}

// A Report says what went, or in a dry run would go.
type Report struct {
	DryRun  bool      `json:"dryRun"`
	Removed []Removal `json:"removed"`
	Kept    []Keeping `json:"kept"`
	Freed   int64     `json:"freedBytes"`
	// Database is the size of its file afterwards.
	Database int64 `json:"databaseBytes"`
}

// A Removal is a "run", the "logs" of one, a "session", or a stale "file".
type Removal struct {
	What    string `json:"what"`
	Run     string `json:"run,omitempty"`
	Session string `json:"session,omitempty"`
	Path    string `json:"path,omitempty"`
	Why     string `json:"why"` // "age", "size", "discarded" or "stale"
	Bytes   int64  `json:"bytes"`
}

// A Keeping is a run that the policy would have removed.
type Keeping struct {
	Run string `json:"run"`
	Why string `json:"why"`
}

// A pass is one application of a policy to a home.
type pass struct {
	Policy
	home    string
	store   *journal.Store
	needed  map[string]string  // why, by run
	trimmed map[string]Removal // the logs that have gone, by run
	report  Report
}

func newPass(store *journal.Store, home string, policy Policy) *pass {
	report := Report{DryRun: policy.DryRun, Removed: []Removal{}, Kept: []Keeping{}}
	return &pass{Policy: policy, home: home, store: store, trimmed: map[string]Removal{}, report: report}
}

// Collect applies a policy to all that is stored. What fails does not stop the rest, and the report says what was done.
func Collect(ctx context.Context, store *journal.Store, home string, policy Policy) (_ Report, err error) {
	p := newPass(store, home, policy)
	trimming := p.trimLogs(ctx) // first, as that makes room without needing any
	if p.needed, err = store.Needed(); err == nil {
		err = p.removeSessions()
	}
	if err == nil { // so it is known which runs are needed
		err = p.removeRuns(ctx)
	}
	err = errors.Join(trimming, err, p.removeStaleFiles())
	if !p.DryRun && ctx.Err() == nil {
		err = errors.Join(err, store.Compact(p.Cutoff))
	}
	for _, r := range p.report.Removed {
		p.report.Freed += r.Bytes
	}
	size, unknown := store.Size()
	p.report.Database = size
	return p.report, errors.Join(err, unknown)
}

// due says why something of this age goes while so much is kept, or returns "".
func (p *pass) due(changed time.Time, total int64) string {
	switch {
	case changed.Before(p.Cutoff):
		return "age"
	case p.Total > 0 && total > p.Total:
		return "size"
	}
	return ""
}

// inUse says why a run must stay, or returns "".
func (p *pass) inUse(r *journal.Run) string {
	if !r.Over() {
		return "it is unfinished"
	}
	return p.needed[r.ID]
}

// A usage is the size of some files, and when the last of them was written.
type usage struct {
	bytes   int64
	written time.Time
}

// measure passes over what it cannot read, which may be gone by now.
func measure(paths ...string) (u usage) {
	for _, path := range paths {
		_ = filepath.WalkDir(path, func(_ string, e fs.DirEntry, err error) error {
			if err != nil || e.IsDir() {
				return nil
			}
			if info, err := e.Info(); err == nil {
				if u.bytes += info.Size(); info.ModTime().After(u.written) {
					u.written = info.ModTime()
				}
			}
			return nil
		})
	}
	return u
}
