package workspace

import (
	"io/fs"
	"time"

	"github.com/fleet/fleet/internal/git"
)

// A stamp is what the file system says of a name, cut to what git's index holds.
// The kernel moves the change time at every write, and no program can set it.
type stamp struct {
	mode              string // git's, or "" for what it cannot record
	changed, modified int64  // nanoseconds
	inode, size       uint32
}

// How far a file system's times may lag: by a tick of the kernel's clock, or,
// where they are rounded to seconds or come from another machine, by more.
const (
	tick      = 30 * time.Millisecond
	coarseLag = 2*time.Second + tick
)

// settled returns the stamp to remember from a look that began at some time.
// If a later write could yet get the same times, it is one that matches nothing.
func (s stamp) settled(began time.Time, exact bool) stamp {
	lag := tick
	if !exact || s.changed%int64(time.Second) == 0 {
		lag = coarseLag
	}
	if max(s.changed, s.modified) > began.Add(-lag).UnixNano() {
		return stamp{mode: s.mode, changed: -1, modified: -1}
	}
	return s
}

// modeOf returns the mode that git would record, or "" for a device or a pipe.
func modeOf(mode fs.FileMode) string {
	switch {
	case mode&fs.ModeSymlink != 0:
		return git.ModeLink
	case mode.IsDir():
		return git.ModeTree
	case !mode.IsRegular():
		return ""
	case mode&0o100 != 0:
		return git.ModeExecutable
	}
	return git.ModeFile
}
