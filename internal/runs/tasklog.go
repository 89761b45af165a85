package runs

import (
	"fmt"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/internal/ops/tasklog"
)

// LogTask copies the journal's record of a dispatched task to log.jsonl.
func (h *Host) LogTask(run string) error {
	store, err := h.Store()
	if err != nil {
		return err
	}
	turn := flock.New(filepath.Join(h.Config.Home, "log.lock"))
	if err := turn.Lock(); err != nil {
		return err
	}
	defer turn.Close()
	work, err := store.WorkOf(run)
	if err != nil || len(work) == 0 {
		return err
	}
	if err := tasklog.Put(h.Config.Ops.Log, tasklog.EntryOf(work[0])); err != nil {
		return fmt.Errorf("the task is in `fleet log`, but the log file could not be written: %w", err)
	}
	return nil
}
