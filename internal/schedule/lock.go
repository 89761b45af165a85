// Package schedule starts runs at set times, and wakes those that a daemon
// started. All of its state is in the journal, so a daemon may die at any instant.
package schedule

import (
	"path/filepath"

	"github.com/fleet/fleet/internal/files"
)

// lockFile is held by the one daemon of a home that fires; any others stand by.
func lockFile(home string) string { return filepath.Join(home, "fleet.db.schedules.lock") }

// DaemonRunning reports whether a daemon is firing the schedules of a home.
func DaemonRunning(home string) bool { return files.Locked(lockFile(home)) }
