// Package schedule starts runs at set times, and wakes those that a daemon
// started. All of its state is in the journal, so a daemon may die at any instant.
package schedule

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// lockFile is held by the one daemon of a home that fires; any others stand by.
func lockFile(home string) string { return filepath.Join(home, "fleet.db.schedules.lock") }

// DaemonRunning reports whether a daemon is firing the schedules of a home.
func DaemonRunning(home string) bool {
	lock := flock.New(lockFile(home), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
