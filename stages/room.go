package stages

import (
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
)

// leastRoom is what a disk must have for an error not to be put down to it.
const leastRoom = 1 << 20

// abortIfFull returns an engine.Abort if a full disk explains an error, so that the run can be resumed.
// Git gives only words, and not always these; so the run's own disk is tried as well.
func (x *Executor) abortIfFull(message string) error {
	said := slices.ContainsFunc([]string{"no space left on device", "out of diskspace", "disk quota exceeded"}, func(words string) bool {
		return strings.Contains(strings.ToLower(message), words)
	})
	if !said && x.hasRoom() {
		return nil
	}
	return engine.Abort(message + "\n  a disk is full; `fleet resume` goes on once there is room")
}

func (x *Executor) hasRoom() bool {
	probe, err := os.CreateTemp(x.StateDir, ".room-")
	if err == nil {
		_, err = probe.Write(make([]byte, leastRoom))
		err = errors.Join(err, probe.Close(), os.Remove(probe.Name()))
	}
	return !errors.Is(err, syscall.ENOSPC)
}

// withRoom leaves alone any outcome but an error on a full disk.
func (x *Executor) withRoom(t *engine.Task, outcome engine.Outcome) engine.Outcome {
	if outcome.Reason == machine.ReasonError && outcome.Hold == "" {
		outcome.Abort = x.abortIfFull(t.At.String() + ": " + outcome.Message)
	}
	return outcome
}
